package faults_test

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheTimeoutIsSetInsideEveryTransactionWhateverTheRoleHas(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" SET statement_timeout = 0")
	connected(t, d.Reader.URL).SQL(t, "SELECT current_setting('statement_timeout')").WantRows(t, `[["15s"]]`)

	c := connected(t, d.Reader.URL, "--timeout=1s", "--pool-size=1")
	c.SQL(t, endless).WantError(t, "Timeout", "1s", "57014")
	if left := d.Admin.Value(t, "SELECT count(*)"+waiting); left != "0" {
		t.Error("the backend is still running")
	}
	wantWorking(t, c)
}

func TestRowsStopAtTheLimit(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	for limit, flags := range map[int][]string{500: nil, 3: {"--max-rows=3"}} {
		c := connected(t, append(flags, d.Reader.URL)...)
		for _, rows := range []int{limit, limit + 1} {
			page := c.SQL(t, fmt.Sprintf("SELECT generate_series(1, %d)", rows)).Page(t)
			if own := c.SQL(t, fmt.Sprintf("SELECT generate_series(1, 9999) LIMIT %d", rows)).Page(t); !reflect.DeepEqual(own, page) {
				t.Errorf("a LIMIT of %d gave %d rows, truncated %v", rows, len(own.Rows), own.Truncated)
			}
			if len(page.Rows) != limit || page.RowLimit != limit || page.Truncated != (rows > limit) || page.Truncated != (page.Note != "") {
				t.Errorf("%d rows gave %d of at most %d, truncated %v, note %q", rows, len(page.Rows), page.RowLimit, page.Truncated, page.Note)
			}
		}
	}
}

func TestResultTextStopsAtAWholeRow(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TYPE pair AS (n int, word text)")
	for limit, flags := range map[int][]string{256 << 10: nil, 20_000: {"--max-bytes=20000"}} {
		c := connected(t, append(flags, d.Reader.URL)...)
		// The composite comes twice, since rows of a type that is not yet known take another path.
		for _, value := range []string{"repeat('é', %d)", "(1, repeat('é', %d))::pair", "(1, repeat('é', %d))::pair"} {
			reply := c.SQL(t, fmt.Sprintf("SELECT "+value+" FROM generate_series(1, 400)", 2000))
			if page := reply.Page(t); len(reply.Text) > limit || len(reply.Text) < limit-5000 || !page.Truncated {
				t.Errorf("%s gave %d bytes under a limit of %d, truncated %v", value, len(reply.Text), limit, page.Truncated)
			}
			reply.Want(t, fmt.Sprint(limit, " bytes"))
			reply.WantNone(t, db.CutMark)
		}
	}
}

func TestAFirstRowThatIsTooLargeHasItsLongValuesCut(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TYPE pair AS (n int, word text)")
	c := connected(t, d.Reader.URL)
	for _, value := range []string{"repeat('é', 1e6::int)", "ARRAY[(1, repeat('é', 1e6::int))::pair]", "(1, repeat('é', 1e6::int))::pair"} {
		reply := c.SQL(t, "SELECT 'short', "+value+" FROM generate_series(1, 2)")
		if page := reply.Page(t); len(reply.Text) > 256<<10 || len(reply.Text) < 250<<10 || len(page.Rows) != 1 || !page.Truncated {
			t.Errorf("%s gave %d rows in %d bytes, truncated %v", value, len(page.Rows), len(reply.Text), page.Truncated)
		}
		reply.Want(t, `[["short","`, "é"+db.CutMark+`"]]`, "Stopped after 1 ")
	}
}

func TestSampleRowsCutsAValueAfterAThousandCharacters(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE note AS SELECT repeat('é', n) AS body FROM generate_series(1000, 1001) n")
	reply := connected(t, d.Reader.URL).Call(t, "sample_rows", servertest.Args{"table_name": "note"})
	reply.WantRows(t, fmt.Sprintf(`[["%s"],["%[1]s%s"]]`, strings.Repeat("é", 1000), db.CutMark))
	reply.Want(t, `"truncated":true`)
}

func TestARowOverFourMiBIsAnErrorThatSuggestsAFix(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	c := connected(t, d.Reader.URL, noTimeout, "--pool-size=1")
	c.SQL(t, "SELECT repeat('x', (4 << 20) - 100)").Want(t, db.CutMark)
	c.SQL(t, "SELECT repeat('x', (4 << 20) + 100) UNION ALL SELECT pg_sleep(600)::text").WantError(t, "4 MiB", "left(", "fewer columns")
	awaitIdle(t, d)
	wantWorking(t, c)
}

func TestLongSQLIsRefusedBeforeAConnectionIsTaken(t *testing.T) {
	t.Parallel()
	r, through := relayed(t, pgtest.New(t).Reader.URL)
	c := connected(t, through)
	longest := "SELECT 1 --" + strings.Repeat("x", 100_000-len("SELECT 1 --"))
	before := r.RoundTrips()
	c.SQL(t, longest+"x").WantError(t, "100", "bytes")
	if r.RoundTrips() != before {
		t.Error("the database was asked")
	}
	c.SQL(t, longest).WantRows(t, "[[1]]")
}

func TestABodyOverFourMiBIsRefusedAndTheServerKeepsRunning(t *testing.T) {
	t.Parallel()
	s := servertest.With(pgtest.New(t).Reader.URL, "--sse").Serve(t)
	plain, stream := withoutSession(t, s), openSSE(t, s)
	for _, p := range []peer{plain, stream.peer} {
		if answer := p.post(t.Context(), messageOfSize(1, maxMessage+1)); answer.status != http.StatusRequestEntityTooLarge {
			t.Errorf("%s answered %d: %.200s", p.url, answer.status, answer.body)
		}
	}
	servertest.WantAll(t, plain.post(t.Context(), messageOfSize(2, maxMessage)).body, "[[1]]")
	stream.post(t.Context(), messageOfSize(2, maxMessage))
	servertest.WantAll(t, stream.next(), "[[1]]")
}

func TestCallsWaitForAConnectionAndThenFailAsBusy(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate)
	c := connected(t, d.Reader.URL, noTimeout)
	var replies []func() servertest.Reply
	for range 8 {
		replies = append(replies, inBackground(t.Context(), c, gated))
	}
	awaitWaiting(t, d, 8)
	ninth := inBackground(t.Context(), c, "SELECT 1")
	c.Call(t, "list_tables", nil).WantError(t, "busy", "all 8")
	ninth().WantError(t, "busy", "all 8")

	replies = append(replies, inBackground(t.Context(), c, gated))
	openGate(t, d)
	for _, reply := range replies {
		reply().Want(t, "passed")
	}
	awaitConnections(t, d, 8)
}

func awaitConnections(t *testing.T, d *pgtest.Database, want int) {
	t.Helper()
	servertest.Eventually(t, fmt.Sprint(want, " connections are open"), func() bool {
		return d.Admin.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE usename = '"+d.Reader.Role+"'") == fmt.Sprint(want)
	})
}

func TestARolesLowerTimeoutWinsUnlessOneIsGiven(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	const setting = "SELECT current_setting('statement_timeout')"
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" SET statement_timeout = '1s'")
	connected(t, d.Reader.URL).SQL(t, endless).WantError(t, "Timeout", "limit of 1s")
	connected(t, d.Reader.URL, "--timeout=15s").SQL(t, setting).WantRows(t, `[["15s"]]`)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" SET statement_timeout = '2h'")
	connected(t, d.Reader.URL).SQL(t, setting).WantRows(t, `[["15s"]]`)
}
