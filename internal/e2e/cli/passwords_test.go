package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestEachNewConnectionTakesTheCurrentPassword(t *testing.T) {
	t.Parallel()
	const stale = "postgres://<user>:stale@<host>:<port>/<database>"
	for name, c := range map[string]struct{ variable, content, url string }{
		"pgpass":  {"PGPASSFILE=<file>", "*:<port>:<database>:<user>:<password>\n", withoutPassword},
		"file":    {"PGREADONLY_PASSWORD_FILE=<file>", "\uFEFF<password> \r\n\r\n", stale},
		"command": {`PGREADONLY_PASSWORD_COMMAND=sed -n "s/^$PGUSER $PGPORT //p" '<file>'`, "<user> <port> <password>", stale},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := pgtest.New(t)
			file := tempFile(t, fill(t, d.Reader, c.content))
			client := servertest.Program{Args: []string{fill(t, d.Reader, c.url)}, Env: []string{strings.Replace(c.variable, "<file>", file, 1)}}.HTTP(t)
			client.Server.AwaitLog(t, "msg=connected")

			d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" PASSWORD 'rotated-secret'")
			write(t, file, fill(t, d.As(d.Reader.Role, "rotated-secret"), c.content))
			d.Admin.Exec(t, "SELECT pg_terminate_backend(pid)"+backends(d))
			servertest.Eventually(t, "the old backends are gone", func() bool { return d.Admin.Value(t, "SELECT count(*)"+backends(d)) == "0" })
			client.SQL(t, "SELECT 7").WantRows(t, "[[7]]")
			servertest.WantNone(t, client.Server.Log(), d.Reader.Password, "rotated-secret")
		})
	}
}

func TestTheLogTellsARefusedPasswordFromAnOutage(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	client := servertest.With(d.As(d.Reader.Role, "stale").URL).HTTP(t)
	client.SQL(t, "SELECT 1").WantError(t, "28P01")
	client.Server.AwaitLog(t, "sqlstate=28P01")
}

func TestThePasswordCommandRunsOnceForABurstOfConnections(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	folder := t.TempDir()
	const command = "echo >> runs; sleep 2; cat password"
	write(t, filepath.Join(folder, "password"), d.Reader.Password)
	c := servertest.Program{Args: []string{fill(t, d.Reader, withoutPassword), "--password-command", command}, Dir: folder}.HTTP(t)
	var calls sync.WaitGroup
	for range 5 {
		calls.Go(func() {
			if reply, err := c.Try(t.Context(), "execute_readonly_sql", servertest.Args{"sql": "SELECT pg_sleep(0.2)"}); err != nil || reply.IsError {
				t.Error(reply.Text, err)
			}
		})
	}
	calls.Wait()
	// On a loaded machine the start-up check may be a burst of its own.
	if runs, err := os.ReadFile(filepath.Join(folder, "runs")); len(runs) == 0 || len(runs) > 2 {
		t.Errorf("runs = %q, %v", runs, err)
	}
}

func TestAFailedPasswordCommandIsReportedWithoutItsOutput(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	for command, cause := range map[string]string{
		"echo hunter2; echo hunter2 >&2; exit 3": "--password-command failed (exit status 3)",
		"echo Warning; echo hunter2":             "--password-command must give one line",
		"true hunter2":                           "--password-command gave no password",
		"yes hunter2":                            "--password-command gave more than 64 KiB",
		"echo hunter2":                           "28P01",
	} {
		exit := with(query("SELECT 1"), d.Reader.URL, "--log-level=debug", "--password-command", command).Run(t)
		exit.Want(t, 1, cause)
		servertest.WantNone(t, exit.Stdout+exit.Stderr, "hunter2")
	}
}

func TestAPasswordFileServesOnlyTheSourcesThatHaveNoPassword(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	file := tempFile(t, sourceYAML(t, "own", d.Owner, passwordLine)+sourceYAML(t, "lacking", d.Reader))
	c := servertest.With("--config", file, "--prebuilt", "postgres", "--password-file", tempFile(t, d.Reader.Password)).HTTP(t)
	for source, role := range map[string]string{"own": d.Owner.Role, "lacking": d.Reader.Role} {
		c.Call(t, "execute_readonly_sql", servertest.Args{"database": source, "sql": "SELECT current_user"}).Want(t, role)
	}
}
