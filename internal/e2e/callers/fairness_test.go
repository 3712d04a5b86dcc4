package callers_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// flood keeps 70 calls that never end under way, and returns once so many of them are running.
func flood(t *testing.T, c *servertest.Client, d *pgtest.Database, running, database string) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range 70 {
		calls.Go(func() {
			_, _ = c.Try(ctx, "execute_readonly_sql", args{"sql": "SELECT pg_sleep(600)", "database": database})
		})
	}
	t.Cleanup(func() { stop(); calls.Wait() })
	servertest.Eventually(t, running+" calls run", func() bool {
		return d.Admin.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") == running
	})
}

func TestOneKeysFloodLeavesRoomForAnother(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	s := withKeys("ann bob", d.Reader.URL, "--timeout=10m").Serve(t)
	flood(t, connect(t, s, keyOf("ann")), d, "6", "")
	connect(t, s, keyOf("bob")).SQL(t, "SELECT 1").WantRows(t, "[[1]]")
	if name := d.Admin.Value(t, "SELECT DISTINCT application_name FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"); name != "pgreadonly ann" {
		t.Errorf("a DBA sees %q", name)
	}
}

func TestABusySourceHoldsUpNoOtherAndIsReady(t *testing.T) {
	t.Parallel()
	busy, idle := pgtest.New(t), pgtest.New(t)
	var content []byte
	for name, d := range map[string]*pgtest.Database{"busy": busy, "idle": idle} {
		address, err := url.Parse(d.Reader.URL)
		servertest.Check(t, err)
		content = fmt.Appendf(content, "---\n{kind: source, name: %s, type: postgres, host: %s, port: %s, database: %s, user: %s, password: %s}\n",
			name, address.Hostname(), address.Port(), d.Name, d.Reader.Role, d.Reader.Password)
	}
	file := filepath.Join(t.TempDir(), "tools.yaml")
	servertest.Check(t, os.WriteFile(file, content, 0o600))
	c := servertest.With("--config", file, "--prebuilt=postgres", "--timeout=10m").HTTP(t)
	flood(t, c, busy, "8", "busy")
	c.Call(t, "execute_readonly_sql", args{"sql": "SELECT 1", "database": "idle"}).WantRows(t, "[[1]]")

	idle.Admin.Exec(t, "ALTER ROLE "+idle.Reader.Role+" NOLOGIN", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '"+idle.Reader.Role+"'")
	answer, err := http.Get(c.Server.URL + "/readyz")
	servertest.Check(t, err)
	if answer.Body.Close(); answer.StatusCode != http.StatusOK {
		t.Error(answer.Status)
	}
}
