package service

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestProbesNeedNoCredentialAndTellOnlyWhetherTheDatabaseAnswers(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	s := withKeys(d.Reader.URL).Serve(t)
	probe := func(path string, status int, text string) {
		t.Helper()
		if a := send(t, s, "GET", path, nil).want(t, status); a.body != text+"\n" {
			t.Errorf("%s says %q", path, a.body)
		}
	}
	probe("/", 200, "pgreadonly serves MCP at /mcp")
	probe("/readyz", 200, "ok")

	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" NOLOGIN")
	servertest.Eventually(t, "the role has no connection", func() bool {
		return d.Admin.Value(t, "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = '"+d.Reader.Role+"'") == "0"
	})
	probe("/healthz", 200, "ok")
	probe("/readyz", 503, "the database is unavailable")
	s.AwaitLog(t, "not ready")

	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" LOGIN")
	probe("/readyz", 200, "ok")
	servertest.WantNone(t, finalLog(t, s), d.Reader.Password)
}

func TestAFullPoolShowsInTheMetricsAndIsStillReady(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	s := servertest.With(d.Reader.URL, "--pool-size", "1", "--timeout", "1m").Serve(t)
	c := connect(t, s, nil)
	ctx, cancel := context.WithCancel(t.Context())
	var call sync.WaitGroup
	defer call.Wait()
	defer cancel()
	call.Go(func() { _, _ = c.Try(ctx, "execute_readonly_sql", servertest.Args{"sql": "SELECT pg_sleep(60)"}) })
	servertest.Eventually(t, "the call runs", func() bool {
		return d.Admin.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") == "1"
	})
	send(t, s, "GET", "/metrics", nil).want(t, 200, `{state="busy"} 1`+"\n", `{state="open"} 1`+"\n", `{state="limit"} 1`+"\n")
	send(t, s, "GET", "/readyz", nil).want(t, 200)
}

func TestMetricsCountCallsRefusalsAndTruncations(t *testing.T) {
	t.Parallel()
	s := withKeys(newDatabase(t).Reader.URL, "--max-rows", "2").Serve(t)
	c := connect(t, s, bearer(annKey))
	for _, sql := range []string{"SELECT 1", "SELECT * FROM notes", "DROP TABLE notes", "SELECT 1/0"} {
		c.SQL(t, sql)
	}
	c.Call(t, "list_schemas", nil).Want(t, "public")
	_, _ = c.Try(t.Context(), `no "such" tool`, nil)
	send(t, s, "GET", "/metrics", nil).want(t, 401)
	send(t, s, "GET", "/metrics", headers{"Host": "other.example"}).want(t, 403)

	a := send(t, s, "GET", "/metrics", bearer(bobKey))
	a.wantHeader(t, "Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, sample := range []string{
		`calls_total{tool="execute_readonly_sql",outcome="ok"} 2`,
		`calls_total{tool="execute_readonly_sql",outcome="refused"} 1`,
		`calls_total{tool="execute_readonly_sql",outcome="sql_error"} 1`,
		`calls_total{tool="list_schemas",outcome="ok"} 1`,
		`calls_total{tool="(unknown)",outcome="refused"} 1`,
		`call_duration_seconds_bucket{tool="execute_readonly_sql",le="+Inf"} 4`,
		`call_duration_seconds_count{tool="execute_readonly_sql"} 4`,
		`truncations_total{tool="execute_readonly_sql"} 1`,
		`refusals_total{reason="refused"} 2`,
		`refusals_total{reason="credential"} 1`,
		`refusals_total{reason="host"} 1`,
		// Prometheus sees no increase in a counter that first appears with the value 1.
		`refusals_total{reason="origin"} 0`,
		`refusals_total{reason="unauthorized"} 0`,
		`pool_connections{state="limit"} 8`,
		`log_lines_dropped_total 0`,
	} {
		a.want(t, 200, "\npgreadonly_"+sample+"\n")
	}
	wantPrometheusText(t, a.body)
}

var (
	helpLine   = regexp.MustCompile(`^# HELP \w+ \S`)
	typeLine   = regexp.MustCompile(`^# TYPE (\w+) (counter|gauge|histogram)\n$`)
	sampleLine = regexp.MustCompile(`^((\w+?)(?:_bucket|_sum|_count)?(?:\{\w+="[^"\\]*"(?:,\w+="[^"\\]*")*\})?) [\d.e+-]+\n$`)
)

// wantPrometheusText checks that each family is declared once, ahead of its samples, and that no series repeats.
func wantPrometheusText(t *testing.T, text string) {
	t.Helper()
	family, seen := "", map[string]bool{}
	for l := range strings.Lines(text) {
		declared, sample := typeLine.FindStringSubmatch(l), sampleLine.FindStringSubmatch(l)
		switch {
		case helpLine.MatchString(l):
		case declared != nil && !seen[l]:
			family, seen[l] = declared[1], true
		case sample != nil && sample[2] == family && !seen[sample[1]]:
			seen[sample[1]] = true
		default:
			t.Errorf("incomplete, repeated or out of place: %q", l)
		}
	}
}
