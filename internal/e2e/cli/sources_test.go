package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// reload writes the server's config file, and waits until it is served.
func reload(t *testing.T, c *servertest.Client, path, content string) {
	t.Helper()
	reloads := func() int { return strings.Count(c.Server.Log(), "msg=reloaded") }
	before := reloads()
	write(t, path, content)
	servertest.Eventually(t, "the file is reloaded", func() bool { return reloads() > before })
}

func TestReadinessFailsOnlyWhenNoSourceCanServe(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	broken := sourceYAML(t, "broken", d.As(d.Reader.Role, "wrong"), passwordLine)
	file := tempFile(t, broken+sourceYAML(t, "busy", d.Reader, passwordLine))
	c := servertest.With("--config", file, "--prebuilt", "postgres", "--pool-size", "1", "--timeout", "10m").HTTP(t)
	wantStatus := func(want int) {
		t.Helper()
		if status := readiness(t, c); status != want {
			t.Errorf("/readyz = %d, want %d", status, want)
		}
	}
	ctx, abandon := context.WithCancel(t.Context())
	go func() {
		_, _ = c.Try(ctx, "execute_readonly_sql", servertest.Args{"database": "busy", "sql": "SELECT pg_sleep(600)"})
	}()
	servertest.Eventually(t, "the source is busy", func() bool {
		return d.Admin.Value(t, "SELECT count(*)"+backends(d)+" AND wait_event = 'PgSleep'") == "1"
	})
	wantStatus(http.StatusOK)
	abandon()
	reload(t, c, file, broken)
	wantStatus(http.StatusServiceUnavailable)
}

func TestAReloadKeepsAnUnchangedSourceAndClosesAChangedOne(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	version := func(n int) string {
		return sourceYAML(t, "kept", d.Owner, passwordLine) + sourceYAML(t, "changed", d.Reader, passwordLine, fmt.Sprint("connectTimeout: ", 30+n))
	}
	file := tempFile(t, version(0))
	// With this timeout, a source that was closed only after its longest possible call would outlast the test.
	c := servertest.With("--config", file, "--prebuilt", "postgres", "--pool-size", "1", "--timeout", "10m").HTTP(t)
	backend := func(source string) string {
		return string(c.Call(t, "execute_readonly_sql", servertest.Args{"database": source, "sql": "SELECT pg_backend_pid()"}).Page(t).Rows[0][0])
	}
	kept := backend("kept")
	for n := range 2 {
		backend("changed")
		reload(t, c, file, version(n+1))
	}
	current := backend("changed")
	servertest.Eventually(t, "only the current source has a backend", func() bool {
		return d.Admin.Value(t, "SELECT string_agg(pid::text, ',')"+backends(d)) == current
	})
	if again := backend("kept"); again != kept {
		t.Errorf("the unchanged source went from backend %s to %s", kept, again)
	}
}

func TestOtherSessionsSQLIsRefusedOnceCallersAreToldApart(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	const activity = "SELECT count(query) >= 0 FROM pg_stat_activity"
	for _, flag := range []string{"--allow-unauthenticated", "--diagnostics"} {
		servertest.With(d.Reader.URL, flag).HTTP(t).SQL(t, activity).WantError(t, "pg_stat_activity")
	}
	source := sourceYAML(t, "s", d.Reader, passwordLine)
	file := tempFile(t, source)
	c := servertest.With("--config", file, "--prebuilt", "postgres").HTTP(t)
	c.SQL(t, activity).WantRows(t, "[[true]]")
	reload(t, c, file, source+"---\nkind: authService\nname: staff\ntype: generic\naudience: db\nauthorizationServer: "+c.Server.URL+"\n")
	c.SQL(t, activity).WantError(t, "pg_stat_activity")
}
