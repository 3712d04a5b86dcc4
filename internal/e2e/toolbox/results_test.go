package toolbox_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestEachRowIsOneBlockWithAnObject(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t, pages).Reader, source("db")+
		query("pages", "SELECT team, id FROM pages WHERE team = $1 ORDER BY id", "name: team, type: string")+
		query("values", `SELECT 2.50 AS a, 9007199254740993 AS a, NULL AS "b""", date '2026-01-02' AS d, ARRAY[1, NULL] AS e, '{"k":1}'::json AS j`)+
		query("broken", "SELECT 1 / 0")).HTTP(t)
	wantBlocks(t, c.Call(t, "pages", args{"team": "billing"}), `{"team":"billing","id":1}`, `{"team":"billing","id":2}`)
	wantBlocks(t, c.Call(t, "pages", args{"team": "nobody"}))
	wantBlocks(t, c.Call(t, "values", nil), `{"a":2.50,"a_2":"9007199254740993","b\"":null,"d":"2026-01-02","e":[1,null],"j":{"k":1}}`)
	c.Call(t, "broken", nil).WantError(t, "division by zero", "22012")
}

func TestALastBlockSaysWhenRowsWereCut(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t).Reader, source("db")+
		query("q", "SELECT repeat('x', $2) AS v FROM generate_series(1, $1::int)", "name: rows, type: integer", "name: width, type: integer"),
		"--max-rows", "3", "--max-bytes", "2000").HTTP(t)
	const row = `{"v":"x"}`
	wantBlocks(t, c.Call(t, "q", args{"rows": 3, "width": 1}), row, row, row)
	for _, cut := range []struct {
		rows, width, kept int
		note              string
	}{{4, 1, 3, "first 3 rows"}, {3, 1100, 1, "2000 bytes"}, {1, 5000, 1, "incomplete"}} {
		reply := c.Call(t, "q", args{"rows": cut.rows, "width": cut.width})
		if len(reply.Blocks) != cut.kept+1 || len(strings.Join(reply.Blocks, "")) > 2000 {
			t.Fatalf("%+v gave %d bytes in %d blocks", cut, len(reply.Text), len(reply.Blocks))
		}
		last := servertest.Reply{Text: reply.Blocks[cut.kept]}.Page(t)
		if !last.Truncated || last.RowCount != cut.kept || !strings.Contains(last.Note, cut.note) {
			t.Errorf("%+v ended with %+v", cut, last)
		}
	}
}

func TestANamedQueryHasTheTimeout(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t).Reader, source("db")+query("slow", "SELECT count(*) FROM generate_series(1, 1e5) a, generate_series(1, 1e5) b"),
		"--timeout", "300ms").HTTP(t)
	c.Call(t, "slow", nil).WantError(t, "300")
}

func TestAToolThatWritesLoadsAndRefusesEveryCall(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, pages, "CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM pages'", "CREATE VIEW wiped AS SELECT wipe()::text")
	c := configured(t, d.Owner, source("db")+
		query("insert", "INSERT INTO pages VALUES ($1, 'x') RETURNING id", "name: id, type: integer")+
		query("with", "WITH gone AS (DELETE FROM pages RETURNING id) SELECT * FROM gone")+
		query("two", "SELECT 1; DROP TABLE pages")+
		query("function", "SELECT wipe()")+
		query("view", "SELECT * FROM wiped")+
		query("count", "SELECT count(*), current_setting('transaction_read_only') AS read_only FROM pages")).HTTP(t)
	for _, tool := range []string{"insert", "with", "two", "function", "view"} {
		c.Call(t, tool, args{"id": 4}).WantError(t, "read-only")
	}
	c.Server.AwaitLog(t, `WARN msg="this tool will refuse every call" tool=insert line=16`)
	wantBlocks(t, c.Call(t, "count", nil), `{"count":3,"read_only":"on"}`)
}
