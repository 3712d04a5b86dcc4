package queries_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// advised runs a script as the owner, with :reader for the role that the server uses.
func advised(t *testing.T, script string, flags ...string) (*pgtest.Database, *servertest.Client) {
	t.Helper()
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "CREATE EXTENSION citext")
	d.Owner.Exec(t, strings.ReplaceAll(script, ":reader", d.Reader.Role))
	return d, servertest.With(append(flags, d.Reader.URL)...).HTTP(t)
}

func TestEachForeignIdiomGetsAFixThatRuns(t *testing.T) {
	_, client := advised(t, `CREATE TABLE t AS SELECT 1 AS a, 2 AS b, 0.5::float8 AS x, NULL::text AS s,
		timestamp '2024-01-31' AS d, timestamp '2024-03-01' AS e, NULL::jsonb AS j`)
	table, err := os.ReadFile("../../../tools/dialects.tsv")
	servertest.Check(t, err)
	statement := func(sql string) string {
		if strings.HasPrefix(sql, "SELECT ") {
			return sql
		}
		return "SELECT " + sql + " FROM t"
	}
	// Later releases of PostgreSQL have these.
	adopted := []string{"REGEXP_LIKE", "REGEXP_SUBSTR", "JSON_VALUE", "ANY_VALUE", "DATE_ADD"}
	for line := range strings.Lines(string(table)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) < 2 {
			continue
		}
		example, fix := fields[0], fields[1]
		function, _, _ := strings.Cut(example, "(")
		if reply := client.SQL(t, statement(example)); !strings.Contains(reply.Text, fix) && (reply.IsError || !slices.Contains(adopted, function)) {
			t.Errorf("%s gave: %s", example, reply.Text)
		}
		if !strings.HasSuffix(fix, ".") {
			client.SQL(t, statement(fix)).Want(t)
		}
	}
}

func TestErrorsNameTheFix(t *testing.T) {
	_, client := advised(t, `CREATE TABLE orders (id int, status text, total float8, placed date, top int, minus int);
		CREATE FUNCTION order_total(order_id int, taxed boolean DEFAULT true) RETURNS int LANGUAGE sql AS 'SELECT 1';
		CREATE FUNCTION nvl(int, int) RETURNS int LANGUAGE sql AS 'SELECT coalesce($1, $2)';
		CREATE SCHEMA billing; CREATE FUNCTION billing.tax(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
		CREATE FUNCTION closed_door(int) RETURNS int LANGUAGE sql AS 'SELECT 1'; REVOKE ALL ON FUNCTION closed_door FROM PUBLIC`)
	for sql, want := range map[string]string{
		"SELECT order_total('a'::text)":                         "Real signatures: order_total(order_id integer, taxed boolean DEFAULT true).",
		"SELECT tax(1)":                                         "Real signatures: billing.tax(integer).",
		"SELECT split_part('a,b', ',')":                         "split_part(text, text, integer).",
		"SELECT order_totl(1)":                                  "Did you mean order_total?",
		"SELECT lnegth('a')":                                    "Did you mean length",
		"SELECT round(avg(total), 1) FROM orders":               "write round(x::numeric, 2).",
		`SELECT * FROM orders WHERE status = "it's on"`:         `For a string, write 'it''s on'.`,
		`SELECT * FROM orders WHERE status IN ('a', "paid")`:    `For a string, write 'paid'.`,
		`SELECT to_char(placed, "YYYY") FROM orders`:            `For a string, write 'YYYY'.`,
		"```sql\nSELECT 1;\n```":                                "without a Markdown fence",
		"Here it is:\n```\nSELECT 1\n```":                       "without a Markdown fence",
		"`SELECT 1`":                                            "without a Markdown fence",
		`"SELECT * FROM orders"`:                                "without quotes round it",
		` 'select 'a' from orders;'`:                            "without quotes round it",
		"SET search_path TO billing, public; SELECT tax(1)":     "schema.table",
		"BEGIN; set local search_path = billing;\nSELECT 1":     "schema.table",
		"USE billing; SELECT 1":                                 "schema.table",
		`SELECT 'it\'s'`:                                        "Double it",
		"SELECT DATEDIFF(day, placed, placed) FROM orders":      "e::date - d::date",
		"SELECT 1 FROM orders WHERE placed > SYSDATE - 1":       "write now().",
		"SELECT date_sub(now(), interval 3 month) FROM orders ": "interval '7 days'",
	} {
		client.SQL(t, sql).WantError(t, want)
	}
	client.SQL(t, "SELECT TOP 5 ISNULL(id, 0), GETDATE() FROM [orders]").WantError(t, "LIMIT 10", "coalesce(a, b)", "now()")
	for sql, wrong := range map[string]string{
		"SELECT nvl(1, 2), nope FROM orders":          "Instead of",
		"SELECT top, minus, 'rownum', no FROM orders": "Instead of",
		`SELECT "Status" FROM orders`:                 "For a string",
		`SELECT o."zzz" FROM orders o`:                "For a string",
		"SELECT closed_door('a', 'b')":                "closed_door(integer",
		"SELECT closed_doo(1)":                        "closed_door",
		"SELECT getdate()":                            "Did you mean",
		"SELECT 1 FROM dual":                          "list_tables",
		"SET work_mem = 1; SELECT 'use x'":            "search path",
	} {
		reply := client.SQL(t, sql)
		reply.WantError(t)
		reply.WantNone(t, wrong)
	}
}

func TestCommonMistakesGetTheirOwnFixAndNoOther(t *testing.T) {
	_, client := advised(t, `CREATE TYPE "State" AS ENUM ('open'); CREATE TABLE tasks (id int, state "State", due timestamp, done boolean)`)
	const alias = "Repeat its expression"
	for _, test := range []struct{ sql, want, wrong string }{
		{"SELECT datediff(dd, due, now()) FROM tasks", "e::date - d::date", "mean"},
		{"SELECT datediff(stat, now()) FROM tasks", "Did you mean state", "unit"},
		{"WITH chain AS (SELECT 1 UNION SELECT 1 FROM chain) SELECT 1", "WITH RECURSIVE", "list_tables"},
		{"SELECT isnull(greatest(id, 1)) FROM tasks", "(a IS NULL)", "coalesce"},
		{"SELECT isnull(abs(max(id)), 0) FROM tasks", "coalesce(a, b)", "Did you mean"},
		{"SELECT isnull(stat, now()) FROM tasks", "Did you mean state", "IS NULL"},
		{"SELECT convert(varchar(10), max(due), 120) FROM tasks", "to_char", "CAST"},
		{"SELECT convert(varchar(10), round(id, 2)) FROM tasks", "CAST", "to_char"},
		{"SELECT convert(char(10), due, 23) FROM tasks", "to_char", "chr("},
		{"SELECT 1 FROM tasks WHERE state NOT ILIKE 'o%'", "d::text LIKE", "Did you mean"},
		{"SELECT lower(state) FROM tasks", "lower(a::text)", "Did you mean"},
		{"SELECT length(ARRAY[id]) FROM tasks", "Real signatures", "::text"},
		{"SELECT string_agg(state, ', ') FROM tasks", "string_agg(a::text", "Did you mean"},
		{"SELECT 1 FROM tasks t WHERE state = 'open' || t.id > 2", "AND and OR", "Did you mean"},
		{"SELECT 1 FROM tasks WHERE state = 'open' && due IS NULL", "AND and OR", "Did you mean"},
		{"SELECT id + 1 AS next FROM tasks WHERE next > 1", alias, "tasks has"},
		{`SELECT count(*) "N" FROM tasks GROUP BY state HAVING "N" > 1 ORDER BY 1`, alias, "For a string"},
		{"SELECT count(*) n FROM tasks GROUP BY state ORDER BY n * 2", alias, "tasks has"},
		{"SELECT count(*) AS n FROM tasks HAVING stat > 1", "Did you mean state", alias},
		{"SELECT max(stat) AS stat FROM tasks", "Did you mean state", alias},
		{"SELECT 1 FROM (SELECT id AS n FROM tasks) a, LATERAL (SELECT a.m) b", "does not exist", alias},
	} {
		reply := client.SQL(t, test.sql)
		reply.WantError(t, test.want)
		reply.WantNone(t, test.wrong)
	}
}

func TestAReservedWordForANameGetsItsRealSpelling(t *testing.T) {
	_, client := advised(t, `CREATE TABLE "User" (id int, "user" text, "Group" int, "desc" text); INSERT INTO "User" VALUES (1), (2);
		CREATE TABLE "Order" (id int); CREATE TABLE grants (); CREATE TABLE here ()`)
	for sql, want := range map[string]string{
		`SELECT count(*) FROM User`:                           `Did you mean "User"?`,
		`SELECT u.id FROM "Order" o JOIN user u ON true`:      `Did you mean "User"?`,
		`SELECT * FROM Order`:                                 `in quotes: "Order".`,
		`SELECT Order.id FROM Order`:                          `in quotes: "Order".`,
		`SELECT 1 FROM "User" JOIN order o ON true`:           `in quotes: "Order".`,
		`SELECT group FROM "User"`:                            `in quotes: "Group".`,
		`SELECT group, id FROM "User"`:                        `in quotes: "Group".`,
		`SELECT id FROM "User" WHERE id = 1 AND desc IS NULL`: `in quotes: "desc".`,
		`SELECT * FROM Grant`:                                 `Did you mean grants?`,
	} {
		client.SQL(t, sql).WantError(t, want)
	}
	for _, sql := range []string{`SELECT 1 FROM "Order" WHERE ORDER BY 1`, `SELECT 1 FROM "Order" ORDER id`, `SELECT id, FROM "Order"`, `SELECT 1 FROM WHERE true`} {
		reply := client.SQL(t, sql)
		reply.WantError(t, "syntax error")
		reply.WantNone(t, "in quotes", "Did you mean")
	}
	wantNotes(t, client, map[string]string{
		`SELECT user FROM "User"`: `write "user"`,
		`SELECT user`:             "",
		`SELECT id FROM "User" WHERE 'x' IS DISTINCT FROM user`: "",
		`SELECT '{"a": 1}'::json->>'$.a'`:                       "one key, not a path",
	})
}

func TestAClosedColumnsErrorGivesTheReadableOnes(t *testing.T) {
	_, client := advised(t, `CREATE TABLE staff (id int, "Full Name" text, salary int); CREATE TABLE teams (id int);
		REVOKE ALL ON staff FROM :reader; GRANT SELECT (id, "Full Name") ON staff TO :reader`)
	for _, sql := range []string{"SELECT * FROM staff", "SELECT s.* FROM teams JOIN public.staff s USING (id)", "SELECT to_json(staff) FROM staff"} {
		reply := client.SQL(t, sql)
		reply.WantError(t, "42501", `This role can read staff (id, "Full Name"). Name only those columns`)
		reply.WantNone(t, "salary")
	}
}

func TestAnErrorsExcerptIsMarkedWhereItIsCut(t *testing.T) {
	_, client := advised(t, "")
	client.SQL(t, "SELECT nope, '"+strings.Repeat("é", 50)+"'").WantError(t, "column 8: nope, '"+strings.Repeat("é", 33)+"…[cut]\n")
	client.SQL(t, "SELECT nope, 1").WantError(t, "column 8: nope, 1\n")
}
