package queries_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestErrorsPointIntoTheCallersText(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE FUNCTION complain() RETURNS int LANGUAGE plpgsql AS
		$$ BEGIN RAISE 'no' USING ERRCODE = 'P0042', DETAIL = 'because', HINT = 'try later'; END $$`)
	client := servertest.With(d.Reader.URL).HTTP(t)
	for sql, want := range map[string]string{
		"SELECT 'ééé',\n  'ü', nope FROM pg_class": "At line 2, column 8: nope FROM pg_class",
		"EXPLAIN SELECT nope":                      "At line 1, column 16: nope",
		"SELECT 1 FROM -- unfinished":              "syntax error at end of input (SQLSTATE 42601)",
		"SELECT 1 +;":                              "syntax error at end of input",
		"SELCT 1":                                  "syntax error",
		"WITH a AS (SELECT 1) SELCT 1":             `syntax error at or near "SELCT"`,
		"SELECT (1":                                "At line 1, column 8: (1",
		"SELECT complain()":                        "no (SQLSTATE P0042)\nDetail: because\nHint: try later",
		"SELECT $1":                                "Write the values into the SQL",
	} {
		reply := client.SQL(t, sql)
		reply.WantError(t, want)
		reply.WantNone(t, "read-only", "capped")
	}
	if reply := client.SQL(t, "SELECT repeat('x', 100000)::int"); !reply.IsError || len(reply.Text) > 2000 {
		t.Errorf("an error that quotes a long value has %d bytes", len(reply.Text))
	}
}

func TestErrorsNameWhatWasMeant(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TYPE status AS ENUM ('on hold', 'Shipped');
		CREATE TABLE orders (order_id int, "createdAt" date, status status); CREATE TABLE "LineItems" (); CREATE TABLE "order" ();
		CREATE TABLE visits (n int) PARTITION BY LIST (n); CREATE TABLE visits_1 PARTITION OF visits DEFAULT;
		CREATE SCHEMA sales; CREATE TABLE sales.invoices (); CREATE SCHEMA vault; CREATE TABLE vault.passwords ();
		CREATE TABLE salaries (); CREATE TABLE staff (name text, social_security text)`)
	d.Owner.Exec(t, strings.ReplaceAll(`REVOKE ALL ON salaries, staff FROM :r; GRANT SELECT (name) ON staff TO :r;
		REVOKE ALL ON SCHEMA vault FROM :r`, ":r", d.Reader.Role))
	client := servertest.With(d.Reader.URL).HTTP(t)
	for sql, want := range map[string]string{
		"SELECT * FROM ordres":                               "Did you mean orders",
		"SELECT * FROM invoices":                             "Did you mean sales.invoices?",
		"SELECT * FROM sale.invoice":                         "Did you mean sales.invoices?",
		"SELECT * FROM LineItems":                            `Did you mean "LineItems"?`,
		"SELECT * FROM visit":                                "Did you mean visits?",
		"SELECT 1 FROM orders JOIN orders o USING (orderid)": "Did you mean order_id",
		"SELECT * FROM staff":                                "This role can read staff (name).",
		"SELECT * FROM order":                                `write it in quotes: "order"`,
		"SELECT `name` FROM staff":                           "not backticks",
		"SELECT * FROM zzz":                                  "Use list_tables",
		"SELECT o.created_at FROM orders o":                  `Did you mean "createdAt" (in orders)?`,
		"SELECT zzz FROM orders":                             `orders has: order_id, "createdAt", status.`,
		"SELECT 1 FROM orders WHERE status = 'shipped'":      "Did you mean 'Shipped'? Its labels are 'on hold', 'Shipped'.",
		"SELECT nme FROM staff":                              `Hint: Perhaps you meant to reference the column "staff.name".`,
		"SELECT sale.f()":                                    "Did you mean sales?",
		"SELECT * FROM salaries":                             "describe_table show what this role can read",
	} {
		client.SQL(t, sql).WantError(t, want)
	}
	for _, sql := range []string{
		"SELECT * FROM salarie", "SELECT * FROM password", "SELECT vaul.f()", "SELECT social FROM staff", "SELECT social_securit FROM staff",
	} {
		reply := client.SQL(t, sql)
		reply.WantError(t)
		reply.WantNone(t, "salaries", "passwords", "vault", "social_security")
	}
}

func TestArgumentsAreReadLeniently(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t, "CREATE TABLE t AS SELECT generate_series(1, 600)").Reader.URL).Stdio(t)
	for limit, want := range map[any]int{nil: 20, "": 20, "3": 3, 3.0: 3, "3.0": 3, 0: 1, -5: 1, 501: 500, 1e30: 500} {
		page := client.Call(t, "sample_rows", servertest.Args{"table_name": "t", "row_limit": limit, "schema_name": nil, "profile": "", "other": 1}).Page(t)
		if page.RowCount != want || page.RowLimit != want || !page.Truncated {
			t.Errorf("row_limit %#v gave %d rows of %d", limit, page.RowCount, page.RowLimit)
		}
	}
	for name, values := range map[string][]any{
		"row_limit": {"many", 2.5, true, []int{1}, "NaN"}, "profile": {"maybe", 2}, "table_name": {nil, "", 7, "a\x00"}, "schema_name": {servertest.Args{}},
	} {
		for _, value := range values {
			args := servertest.Args{"table_name": "t"}
			args[name] = value
			client.Call(t, "sample_rows", args).WantError(t, "Argument "+name)
		}
	}
	client.Call(t, "list_tables", servertest.Args{"offset": -1}).WantError(t, "Argument offset")
	client.Call(t, "list_schemas", nil).Want(t, "public")
	client.Call(t, "list_schemas", []int{1}).WantError(t, "JSON object")
}

func TestAStrayQuoteLeaksNoValueToTheLog(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t).Reader.URL).HTTP(t)
	for _, sql := range []string{"SELECT 1 AS a, 'it's Secret Name'", "SELECT 'it's Secret Name's' AS b"} {
		client.SQL(t, sql).WantError(t, "syntax error")
	}
	client.Server.AwaitLog(t, "sqlstate=42601")
	servertest.WantNone(t, client.Server.Log(), "Secret")
}
