package explore_test

import (
	"encoding/json"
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
		client.Call(t, "list_tables", servertest.Args{"schema_name": schema}).WantRows(t, want)
	}
	client.Call(t, "list_tables", servertest.Args{"schema_name": "empty"}).WantRows(t, "[]")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "pg_catalog"}).Want(t, "pg_class")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "apps"}).WantError(t, "Did you mean app?")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "close"}).WantNone(t, "mean closed")

	d.Owner.Exec(t, "CREATE TABLE empty.added ()")
	client.Call(t, "list_tables", servertest.Args{"schema_name": "empty"}).Want(t, "added")
}

func searchResults(t *testing.T, client *servertest.Client, words string) string {
	t.Helper()
	var found []string
	for _, row := range client.Call(t, "list_tables", servertest.Args{"search": words}).Page(t).Rows {
		found = append(found, strings.ReplaceAll(string(row[1])+string(row[5]), `"`, ""))
	}
	return strings.Join(found, " ")
}

func TestSearchRanksByNamesColumnsAndComments(t *testing.T) {
	_, client := serve(t, `CREATE TABLE category_notes (); CREATE TABLE categories (); CREATE TABLE products ("categoryId" int, price int);
		CREATE TABLE "OrderItem" (qty int); COMMENT ON COLUMN "OrderItem".qty IS 'Units bought';
		CREATE TABLE tbl_07 (); COMMENT ON TABLE tbl_07 IS 'Postal addresses'; CREATE TABLE statuses ("Größe" int, "顧客番号" int);
		CREATE TABLE staff (name text, salary int); REVOKE ALL ON staff FROM :reader; GRANT SELECT (name) ON staff TO :reader`)
	for words, want := range map[string]string{
		"category":                    "categories[] category_notes[] products[categoryId]",
		"the prices per categories":   "categories[] category_notes[] products[categoryId,price]",
		"order items":                 "OrderItem[]",
		"order_item":                  "OrderItem[]",
		"orderitem":                   "OrderItem[]",
		"categorynotes categoryid":    "category_notes[] products[categoryId]",
		"unit":                        "OrderItem[qty]",
		"address":                     "tbl_07[]",
		"status":                      "statuses[]",
		"GRÖßE":                       "statuses[Größe]",
		"顧客":                          "statuses[顧客番号]",
		"salary":                      "",
		`price'); DROP TABLE x; -- [`: "products[price]",
	} {
		if got := searchResults(t, client, words); got != want {
			t.Errorf("search %q = %s, want %s", words, got, want)
		}
	}
	client.Call(t, "list_tables", servertest.Args{"search": "%"}).WantError(t, "search takes")
}

func TestEstimatesCoverEveryPartOrAreUnknown(t *testing.T) {
	_, client := serve(t, `CREATE TABLE cities AS SELECT 1 AS id; CREATE TABLE capitals () INHERITS (cities); INSERT INTO capitals VALUES (2), (3);
		CREATE TABLE p (a int) PARTITION BY LIST (a); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1); CREATE TABLE p2 PARTITION OF p DEFAULT;
		CREATE TABLE q (a int) PARTITION BY LIST (a); CREATE TABLE q1 PARTITION OF q FOR VALUES IN (1); CREATE TABLE q2 PARTITION OF q DEFAULT;
		INSERT INTO p VALUES (1), (2); INSERT INTO q VALUES (1); ANALYZE cities, capitals, p1, q1`)
	client.Call(t, "list_tables", nil).WantRows(t, `[["public","capitals","table",2,null],["public","cities","table",3,null],`+
		`["public","p","partitioned_table",null,null],["public","q","partitioned_table",1,null]]`)
}

func TestAHugeCommentIsCut(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t (a int); DO $$ BEGIN EXECUTE format(
		'COMMENT ON TABLE t IS %1$L; COMMENT ON COLUMN t.a IS %1$L; COMMENT ON SCHEMA public IS %1$L', repeat('word ', 1000000)); END $$`)
	for _, tool := range []string{"list_schemas", "list_tables", "describe_table"} {
		client.Call(t, tool, servertest.Args{"table_name": "t", "search": "word"}).Want(t, "…[cut]")
	}
}
