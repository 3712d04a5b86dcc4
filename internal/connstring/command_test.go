//go:build unix

package connstring

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestACommandThatHangsIsStopped(t *testing.T) {
	a := parse(t, plain).withCommand(&passwordCommand{line: "echo hunter2; sleep 60 | cat", timeout: 50 * time.Millisecond})
	err := a.Pool.BeforeConnect(t.Context(), a.Pool.ConnConfig.Copy())
	if err == nil || err.Error() != "--password-command did not finish within 50ms" {
		t.Errorf("got %v", err)
	}
}

func TestACommandRunsOnceForAllDatabasesUntilALoginIsRefused(t *testing.T) {
	runs := filepath.Join(t.TempDir(), "runs")
	a := parse(t, plain).withCommand(&passwordCommand{line: "echo $PGUSER@$PGHOST | tee -a " + runs, timeout: time.Minute, reuseFor: time.Hour})
	connectAndWantRuns := func(want int) {
		t.Helper()
		var connections sync.WaitGroup
		for database := range strings.FieldsSeq("a b c d e f g h") {
			connections.Go(func() {
				pool := a.WithDatabase(database).Pool
				if err := pool.BeforeConnect(t.Context(), pool.ConnConfig); err != nil || pool.ConnConfig.Password != "ann@db.test" {
					t.Errorf("got %q, %v", pool.ConnConfig.Password, err)
				}
			})
		}
		connections.Wait()
		if content, _ := os.ReadFile(runs); strings.Count(string(content), "\n") != want {
			t.Errorf("runs = %q, want %d", content, want)
		}
	}
	connectAndWantRuns(1)
	a.Pool.ConnConfig.OnPgError(nil, &pgconn.PgError{Severity: "FATAL", Code: "28P01"})
	connectAndWantRuns(2)
}
