package explore_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheHandshakeOffersFiveSmallReadOnlyTools(t *testing.T) {
	_, client := serve(t)
	listed, err := client.ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		if a := tool.Annotations; !*a.ReadOnlyHint || *a.DestructiveHint || !*a.IdempotentHint || *a.OpenWorldHint {
			t.Errorf("%s is not annotated as read-only", tool.Name)
		}
	}
	if !slices.Equal(names, []string{"describe_table", "execute_readonly_sql", "list_schemas", "list_tables", "sample_rows"}) {
		t.Errorf("tools: %v", names)
	}
	text, _ := json.Marshal(listed)
	servertest.WantNone(t, string(text), "anyOf", "$ref", "outputSchema", `"type":[`)
	if len(text) > 3000 || !strings.Contains(client.Handshake.Instructions, "Read-only") {
		t.Errorf("tools/list has %d bytes; instructions: %q", len(text), client.Handshake.Instructions)
	}
}

func TestListingsShowEveryKindThatTheRoleCanRead(t *testing.T) {
	d, client := serve(t, `CREATE SCHEMA app; COMMENT ON SCHEMA app IS 'The app'; CREATE SCHEMA empty; CREATE SCHEMA inner_works;
		CREATE SCHEMA closed; CREATE TABLE closed.t (); REVOKE ALL ON SCHEMA closed FROM :reader; CREATE TABLE inner_works.t ();
		CREATE TABLE app.analysed AS SELECT generate_series(1, 7); COMMENT ON TABLE app.analysed IS 'a <b> & c';
		CREATE TABLE app.fresh (a int); CREATE TABLE app.hidden (); REVOKE ALL ON app.hidden FROM :reader;
		CREATE VIEW app.v AS SELECT 1; CREATE MATERIALIZED VIEW app.m AS SELECT 1;
		CREATE TABLE app.p (a int) PARTITION BY LIST (a); CREATE TABLE app.p1 PARTITION OF app.p FOR VALUES IN (1) PARTITION BY LIST (a);
		CREATE TABLE app.p11 PARTITION OF app.p1 DEFAULT; CREATE TABLE app.p2 PARTITION OF app.p DEFAULT; INSERT INTO app.p VALUES (1), (1), (2);
		CREATE TABLE app.q (a int) PARTITION BY LIST (a); CREATE TABLE app.q1 PARTITION OF app.q DEFAULT; REVOKE ALL ON app.q FROM :reader;
		CREATE TABLE app.secured AS SELECT 1; ALTER TABLE app.secured ENABLE ROW LEVEL SECURITY;
		ANALYZE app.analysed, app.p11, app.p2, app.secured`)
	d.Admin.Exec(t, `CREATE EXTENSION file_fdw; ALTER EXTENSION file_fdw ADD SCHEMA inner_works; CREATE FOREIGN DATA WRAPPER w;
		CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE FOREIGN TABLE app.f () SERVER s; GRANT SELECT ON app.f TO `+d.Reader.Role,
		"CREATE TEMP TABLE scratch ()")
	client.Call(t, "list_schemas", nil).Want(t, `{"columns":["schema_name","table_count","comment"],"rowCount":3,`,
		`"rows":[["app",8,"The app"],["empty",0,null],["public",0,"standard public schema"]]}`)
	const want = `[["app","analysed","table",7,"a <b> & c"],["app","f","foreign_table",null,null],["app","fresh","table",null,null],` +
		`["app","m","materialized_view",null,null],["app","p","partitioned_table",3,null],["app","q1","table",null,null],` +
		`["app","secured","table",null,null],["app","v","view",null,null]]`
	for _, schema := range []string{"", "app", "APP", `"app"`} {
		if got := summaries(t, client.Call(t, "list_tables", servertest.Args{"schema_name": schema})); got != want {
			t.Errorf("schema %q lists %s", schema, got)
		}
	}
	client.Call(t, "list_tables", servertest.Args{"schema_name": "empty"}).WantRows(t, "[]")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "pg_catalog"}).Want(t, "pg_class")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "apps"}).WantError(t, "Did you mean app?")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "close"}).WantNone(t, "mean closed")

	d.Owner.Exec(t, "CREATE TABLE empty.added ()")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "empty"}).Want(t, "added")
}

// summaries returns the first five columns of a listing.
func summaries(t *testing.T, reply servertest.Reply) string {
	t.Helper()
	var rows []string
	for _, row := range reply.Page(t).Rows {
		rows = append(rows, fmt.Sprintf("[%s,%s,%s,%s,%s]", row[0], row[1], row[2], row[3], row[4]))
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func TestEstimatesCoverEveryPartOrAreUnknown(t *testing.T) {
	_, client := serve(t, `CREATE TABLE cities AS SELECT 1 AS id; CREATE TABLE capitals () INHERITS (cities); INSERT INTO capitals VALUES (2), (3);
		CREATE TABLE p (a int) PARTITION BY LIST (a); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF p DEFAULT;
		CREATE TABLE q (a int) PARTITION BY LIST (a); CREATE TABLE q1 PARTITION OF q FOR VALUES IN (1); CREATE TABLE q2 PARTITION OF q DEFAULT;
		INSERT INTO p VALUES (1), (2); INSERT INTO q VALUES (1); ANALYZE cities, capitals, p1, q1`)
	servertest.Eventually(t, "the statistics count the row of p2", func() bool {
		return summaries(t, client.Call(t, "list_tables", nil)) == `[["public","capitals","table",2,null],["public","cities","table",3,null],`+
			`["public","p","partitioned_table",null,null],["public","q","partitioned_table",1,null]]`
	})
}

func TestAHugeCommentIsCut(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t (a int); DO $$ BEGIN EXECUTE format(
		'COMMENT ON TABLE t IS %1$L; COMMENT ON COLUMN t.a IS %1$L; COMMENT ON SCHEMA public IS %1$L', repeat('word ', 1000000)); END $$`)
	for _, tool := range []string{"list_schemas", "list_tables", "describe_table"} {
		client.Call(t, tool, servertest.Args{"table_name": "t", "search": "word"}).Want(t, "…[cut]")
	}
}
