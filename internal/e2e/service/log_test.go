package service

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

type line = map[string]any

func linesOf(t *testing.T, log, message string) (lines []line) {
	t.Helper()
	for text := range strings.Lines(log) {
		var l line
		if err := json.Unmarshal([]byte(text), &l); err != nil {
			t.Fatalf("%v in the log line %s", err, text)
		}
		if l["msg"] == message {
			lines = append(lines, l)
		}
	}
	return lines
}

func TestEachCallLogsOneLine(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	s := withKeys(d.Reader.URL, "--logging-format", "json", "--max-rows", "2", "--timeout", "2s").Serve(t)
	c := connect(t, s, bearer(annKey))
	var want []line
	expect := func(reply servertest.Reply, own line) {
		l := line{
			"level": "INFO", "msg": "call", "caller": "ann", "tool": "execute_readonly_sql",
			"rows": 0.0, "bytes": float64(len(reply.Text)), "truncated": false, "source": d.Name,
		}
		maps.Copy(l, own)
		maps.DeleteFunc(l, func(_ string, value any) bool { return value == nil })
		want = append(want, l)
	}
	expect(c.SQL(t, "SELECT id\n  FROM notes WHERE id = 1"), line{"outcome": "ok", "rows": 1.0, "sql": "SELECT id FROM notes WHERE id = ?"})
	expect(c.SQL(t, "SELECT id FROM notes"), line{"outcome": "ok", "rows": 2.0, "truncated": true, "sql": "SELECT id FROM notes"})
	expect(c.SQL(t, "DELETE FROM notes WHERE id = 1"), line{"outcome": "refused", "sql": "DELETE FROM notes WHERE id = ?"})
	expect(c.SQL(t, "SELECT 1/0"), line{"outcome": "sql_error", "sqlstate": "22012", "sql": "SELECT ?/?"})
	expect(c.SQL(t, "SELECT pg_sleep(60)"), line{"outcome": "timeout", "sql": "SELECT pg_sleep(?)"})
	expect(c.SQL(t, ""), line{"outcome": "bad_request"})
	expect(c.Call(t, "list_tables", nil), line{"outcome": "ok", "tool": "list_tables", "rows": 1.0})
	expect(c.Call(t, "sample_rows", servertest.Args{"table_name": "notes", "row_limit": 1}),
		line{"outcome": "ok", "tool": "sample_rows", "rows": 1.0, "truncated": true, "table": "public.notes"})
	unknown, _ := c.Try(t.Context(), "no_such_tool", nil)
	expect(unknown, line{"outcome": "refused", "tool": "(unknown)", "source": nil})

	got := linesOf(t, finalLog(t, s), "call")
	if len(got) != len(want) {
		t.Fatalf("%d lines for %d calls", len(got), len(want))
	}
	for i, l := range got {
		if _, isNumber := l["duration_ms"].(float64); !isNumber || l["time"] == nil {
			t.Errorf("no time or duration in %v", l)
		}
		delete(l, "duration_ms")
		delete(l, "time")
		if !maps.Equal(l, want[i]) {
			t.Errorf("logged %v\n  want %v", l, want[i])
		}
	}
}

func TestEachRequestThatIsRefusedLogsOneLine(t *testing.T) {
	t.Parallel()
	s := withKeys(noDatabase, "--logging-format", "json").Serve(t)
	checks := []string{"host", "origin", "credential"}
	for _, h := range []headers{{"Host": "other.example"}, {"Origin": "https://other.example"}, nil} {
		send(t, s, "POST", "/mcp?token=1", h)
	}
	got := linesOf(t, finalLog(t, s), "request refused")
	if len(got) != len(checks) {
		t.Fatalf("%d lines for %d requests", len(got), len(checks))
	}
	for i, l := range got {
		if l["outcome"] != checks[i] || l["path"] != "/mcp" || l["remote"] == nil || l["reason"] == nil {
			t.Errorf("for the %s check, logged %v", checks[i], l)
		}
	}
}

func TestDebugAddsALineForEachMessageStreamAndFetchOfKeys(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	for level, want := range map[string]func(testing.TB, string, ...string){"debug": servertest.WantAll, "info": servertest.WantNone} {
		s := withIssuer(issuer, noDatabase, "--sse", "--log-level", level).Serve(t)
		_, _ = s.ConnectSSE(t, "/mcp/sse", transport.WithHeaders(bearer(issuer.Token(nil)))).Try(t.Context(), "no_such_tool", nil)
		want(t, finalLog(t, s), `msg="fetched signing keys"`, `msg="stream opened"`, `msg="stream closed"`,
			`msg=initialized client="servertest 1" protocol=2025-06-18`, "msg=received method=tools/call tool=(unknown)", "code=-32602")
	}
}

func TestTheLogHoldsNoValueOrSecret(t *testing.T) {
	t.Parallel()
	issuer, source := authtest.NewIssuer(t), newSource(t)
	password := regexp.MustCompile(`password: "(\w+)"`).FindStringSubmatch(source)[1]
	config := newFile(t, source+authService("login", issuer, true)+whoami+
		tool("note", "SELECT body, 'private' AS mark FROM notes WHERE id = $1::text::int", "parameters: [{name: id, type: string, description: d}]"))
	for format, start := range map[string]string{"standard": "time=", "json": `{"time":`} {
		s := withKeys("--config", config, "--prebuilt", "postgres", "--log-level", "debug", "--logging-format", format).Serve(t)
		c := connect(t, s, bearer(issuer.Token(authtest.Claims{"sub": "ann\nforged line", "email": "private@example.com"})))
		for _, sql := range []string{
			`SELECT body, 'private', E'\'private', $a$private$a$, U&'private', 987654321.5, x'987654321' FROM notes /* private */ -- private`,
			"SELECT 'private'::int",
			"SELECT body::int FROM notes",
			"SELECT 'private",
			"SELECT $a$private",
			"SELECT 1 /* private",
			"SELECT 987654321abc",
			"SELECT 1; ALTER ROLE ann PASSWORD 'private'",
			"SELECT 1 AS \"a\nforged line\"",
			"SELECT '" + strings.Repeat("private ", 20_000) + "'",
		} {
			c.SQL(t, sql)
		}
		c.Call(t, "whoami", nil).Want(t, "private")
		c.Call(t, "note", servertest.Args{"id": "1"}).Want(t, "stored-value")
		c.Call(t, "note", servertest.Args{"id": "private"}).WantError(t, "private")
		c.Call(t, "sample_rows", servertest.Args{"table_name": "notes"}).Want(t, "stored-value")
		c.Call(t, "sample_rows", servertest.Args{"table_name": "notes", "row_limit": "private"}).WantError(t, "row_limit")
		c.Call(t, "describe_table", servertest.Args{"table_name": "private"}).WantError(t, "private")
		c.Call(t, "list_tables", servertest.Args{"search": "private"})
		_, _ = c.Try(t.Context(), "private", nil)
		send(t, s, "POST", "/mcp?key=private", bearer("private")).want(t, 401)
		send(t, s, "POST", "/mcp", bearer(issuer.Unsigned(authtest.Claims{"iss": "private"}))).want(t, 401)
		metrics := send(t, s, "GET", "/metrics", bearer(annKey)).want(t, 200).body

		log := finalLog(t, s)
		servertest.WantNone(t, log+metrics, "private", "stored-value", "987654321", "eyJ", annKey, password)
		servertest.WantAll(t, log, "SELECT body::int FROM notes", "ALTER ROLE ann PASSWORD ?", "SELECT body, ? AS mark")
		for text := range strings.Lines(log) {
			if !strings.HasPrefix(text, start) {
				t.Errorf("not a line of the %s format: %s", format, text)
			}
		}
	}
}
