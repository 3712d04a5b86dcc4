package explore_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestDescribeIsCompleteInOneCall(t *testing.T) {
	_, client := serve(t, `CREATE TYPE size AS ENUM ('S', 'L'); ALTER TYPE size ADD VALUE 'M' BEFORE 'L'`, `
		CREATE DOMAIN code AS varchar(8) NOT NULL DEFAULT 'x' CHECK (VALUE <> ''); CREATE DOMAIN sku AS code;
		CREATE TABLE shelf (aisle int, level int, PRIMARY KEY (level, aisle));
		CREATE TABLE item (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, gone int, sku sku UNIQUE, sizes size[], price numeric(6,2) DEFAULT 1 CHECK (price > 0),
			doubled numeric GENERATED ALWAYS AS (price * 2) STORED, a int, l int, FOREIGN KEY (l, a) REFERENCES shelf (level, aisle));
		ALTER TABLE item DROP gone, ENABLE ROW LEVEL SECURITY; CREATE INDEX cheap ON item (lower(sku)) WHERE price < 5;
		COMMENT ON TABLE item IS 'Things'; COMMENT ON COLUMN item.price IS 'In euros';
		CREATE TABLE sale (day date, item_id int) PARTITION BY RANGE (day);
		CREATE TABLE sale_1 PARTITION OF sale FOR VALUES FROM ('2030-01-01') TO ('2031-01-01');
		CREATE TABLE sale_2 (item_id int REFERENCES item, day date); ALTER TABLE sale ATTACH PARTITION sale_2 DEFAULT;
		ALTER TABLE sale_1 ADD FOREIGN KEY (item_id) REFERENCES item;
		CREATE VIEW dear AS SELECT 'two  spaces' AS note`)
	want := strings.NewReplacer("\n", "", "\t", "").Replace(`{"tables":[{"schemaName":"public","tableName":"item","relationKind":"table",
		"comment":"Things","rowSecurity":true,"columns":[
		{"name":"id","type":"integer","nullable":false,"identity":"always"},
		{"name":"sku","type":"sku","baseType":"character varying(8)","checks":["CHECK (VALUE::text <> ''::text)"],"nullable":false,"default":"'x'::character varying"},
		{"name":"sizes","type":"size[]","enum":["S","M","L"],"nullable":true},
		{"name":"price","type":"numeric(6,2)","nullable":true,"default":"1","comment":"In euros"},
		{"name":"doubled","type":"numeric","nullable":true,"generated":"price * 2::numeric"},
		{"name":"a","type":"integer","nullable":true},{"name":"l","type":"integer","nullable":true}],
		"primaryKey":["id"],
		"constraints":[{"name":"item_price_check","definition":"CHECK (price > 0::numeric)"},{"name":"item_sku_key","definition":"UNIQUE (sku)"}],
		"indexes":[{"name":"cheap","definition":"btree (lower((sku)::text)) WHERE (price < (5)::numeric)"},
		{"name":"item_pkey","definition":"btree (id)","unique":true},{"name":"item_sku_key","definition":"btree (sku)","unique":true}],
		"foreignKeys":[{"table":"shelf","columns":["l","a"],"referencedColumns":["level","aisle"]}],
		"referencedBy":[{"table":"sale","columns":["item_id"],"referencedColumns":["id"]}]}]}`)
	client.Call(t, "describe_table", table("item")).Want(t, want)
	const toItem = `"foreignKeys":[{"table":"item","columns":["item_id"],"referencedColumns":["id"]}]`
	client.Call(t, "describe_table", table("shelf")).Want(t, `"primaryKey":["level","aisle"]`)
	client.Call(t, "describe_table", table("sale")).Want(t, `"partitionKey":"RANGE (day)","partitionCount":2`, toItem)
	client.Call(t, "describe_table", table("sale_2")).Want(t, `"partitionOf":"sale","partitionBound":"DEFAULT"`, toItem)
	client.Call(t, "describe_table", table("dear")).Want(t, `"definition":"SELECT 'two  spaces'::text AS note;"`)
}

func TestKeysBetweenPartitionedTablesShowOnce(t *testing.T) {
	_, client := serve(t, `CREATE TABLE parent (id int PRIMARY KEY) PARTITION BY LIST (id);
		CREATE TABLE parent_1 PARTITION OF parent FOR VALUES IN (1); CREATE TABLE parent_2 PARTITION OF parent DEFAULT;
		CREATE TABLE child (id int REFERENCES parent) PARTITION BY LIST (id);
		CREATE TABLE child_1 PARTITION OF child FOR VALUES IN (1); CREATE TABLE child_2 PARTITION OF child DEFAULT`)
	for _, name := range []string{"child", "child_1"} {
		client.Call(t, "describe_table", table(name)).Want(t, `"foreignKeys":[{"table":"parent","columns":["id"],"referencedColumns":["id"]}]}`)
	}
	client.Call(t, "describe_table", table("parent")).Want(t, `"referencedBy":[{"table":"child","columns":["id"],"referencedColumns":["id"]}]}`)
}

func TestDescribeShowsNothingThatTheRoleCannotRead(t *testing.T) {
	_, client := serve(t, `CREATE TABLE secret_table (id int PRIMARY KEY); CREATE TABLE team (id int PRIMARY KEY);
		CREATE TABLE staff (id int UNIQUE, other_id int REFERENCES secret_table, secret_team int REFERENCES team,
			secret_pay int PRIMARY KEY CHECK (secret_pay > id), band int GENERATED ALWAYS AS (secret_pay / 1000) STORED);
		CREATE INDEX by_expression ON staff (abs(secret_pay)); CREATE INDEX partial ON staff (id) WHERE secret_pay > 0;
		CREATE TABLE secret_child (id int REFERENCES staff (id)); CREATE VIEW v AS SELECT id, secret_pay FROM staff;
		REVOKE ALL ON secret_table, secret_child, staff, v FROM :reader; GRANT SELECT (id, other_id, band) ON staff TO :reader;
		GRANT SELECT (id) ON v TO :reader`)
	reply := client.Call(t, "describe_table", table("staff, team, v"))
	reply.Want(t, `"name":"band"`, "UNIQUE (id)", "No foreign-key path")
	reply.WantNone(t, "secret")
	client.Call(t, "describe_table", table("secret_table")).WantError(t, "does not exist or is closed")
}

func TestLongListsAreCappedAndSaySo(t *testing.T) {
	_, client := serve(t, `DO $$ BEGIN
		EXECUTE format('CREATE TABLE wide (%s)', (SELECT string_agg(format('a_rather_long_column_name_%s int', n), ',') FROM generate_series(1, 1600) n));
		EXECUTE format('CREATE TYPE many AS ENUM (%s)', (SELECT string_agg(quote_literal(n), ',') FROM generate_series(1, 1000) n));
		CREATE TABLE labelled (label many);
		EXECUTE format('COMMENT ON TABLE labelled IS %L', repeat('long ', 20000));
		END $$`)
	for name, want := range map[string]string{"wide": `"columnCount":1600`, "labelled": "Cut to fit: comment, enum."} {
		reply := client.Call(t, "describe_table", table(name))
		if reply.Want(t, `"truncated":true`, want); len(reply.Text) > 30_000 {
			t.Errorf("%s takes %d bytes", name, len(reply.Text))
		}
	}
	client.Call(t, "list_tables", nil).Want(t, `"truncated":true`, "…[cut]")
}

func TestLongTextOfEveryKindIsCutAndMarked(t *testing.T) {
	_, client := serve(t, `DO $$ DECLARE long text := quote_literal(repeat('x', 5000000)); BEGIN
		EXECUTE format('CREATE TABLE with_default (a text DEFAULT %s)', long);
		EXECUTE format('CREATE TABLE with_check (a text CHECK (a <> %s))', long);
		EXECUTE format('CREATE TABLE with_generated (a text GENERATED ALWAYS AS (%s) STORED)', long);
		EXECUTE format('CREATE DOMAIN wordy AS text DEFAULT %s CHECK (VALUE <> %1$s); CREATE TABLE with_domain (a wordy)', long);
		EXECUTE format('CREATE TABLE with_index (a text); CREATE INDEX ON with_index (a) WHERE a <> %L', repeat('x', 50000));
		EXECUTE format('CREATE VIEW with_literal AS SELECT 1 AS id, %L AS body', repeat('x', 101000));
		EXECUTE format('CREATE VIEW with_blanks AS SELECT 1 AS id, %L AS body', repeat(' ', 101000));
		END $$`)
	for name, want := range map[string]string{
		"with_default": "default", "with_check": "constraints", "with_generated": "generated", "with_domain": "checks, default",
		"with_index": "indexes", "with_literal": "definition", "with_blanks": "definition",
	} {
		client.Call(t, "describe_table", table(name)).Want(t, `"truncated":true`, "…[cut]", "Cut to fit: "+want+".")
	}
	client.Call(t, "describe_table", table("with_literal")).Want(t, `"definition":"SELECT 1 AS id, 'xxx`)
}

func TestSeveralTablesComeWithoutIndexesChecksAndOthersKeys(t *testing.T) {
	_, client := serve(t, `CREATE TABLE shelf (id int PRIMARY KEY, label text UNIQUE, width int CHECK (width > 0));
		CREATE TABLE book (shelf int REFERENCES shelf); CREATE TABLE plant (shelf int REFERENCES shelf)`)
	client.Call(t, "describe_table", table("shelf")).Want(t, `"indexes"`, "CHECK", "plant")
	reply := client.Call(t, "describe_table", table("shelf, book"))
	reply.Want(t, `"primaryKey":["id"]`, "UNIQUE (label)", `"referencedBy":[{"table":"book"`, "Indexes, checks and keys from other tables are left out")
	reply.WantNone(t, `"indexes"`, "CHECK", "plant", "truncated")
}

func TestAFunctionGivesItsSignaturesAndComment(t *testing.T) {
	_, client := serve(t, `CREATE SCHEMA billing; CREATE TABLE users (id int);
		CREATE FUNCTION billing."Balance"(account int, day date DEFAULT current_date) RETURNS numeric LANGUAGE sql AS 'SELECT 1.0';
		CREATE FUNCTION billing."Balance"(text) RETURNS TABLE (amount int) LANGUAGE sql AS 'SELECT 1';
		COMMENT ON FUNCTION billing."Balance"(text) IS 'By name';
		CREATE FUNCTION closed() RETURNS int LANGUAGE sql AS 'SELECT 1'; REVOKE ALL ON FUNCTION closed FROM PUBLIC;
		CREATE FUNCTION users() RETURNS int LANGUAGE sql AS 'SELECT 1'`)
	for _, name := range []string{"balance", `billing."Balance"`, "users, Balance"} {
		client.Call(t, "describe_table", table(name)).Want(t,
			`"functions":[{"name":"billing.\"Balance\"","arguments":"text","returns":"TABLE(amount integer)","comment":"By name"},`,
			`"arguments":"account integer, day date DEFAULT CURRENT_DATE","returns":"numeric"}`)
	}
	client.Call(t, "describe_table", table("users")).WantNone(t, "functions")
	client.Call(t, "describe_table", table("pg_catalog.date_trunc")).Want(t, `"returns":"interval"`)
	for _, name := range []string{"closed", "log", "public.balance"} {
		client.Call(t, "describe_table", table(name)).WantError(t, "does not exist or is closed")
	}
}

func TestTheLogNamesTheDescribedTable(t *testing.T) {
	t.Parallel()
	server := servertest.With(pgtest.New(t, `CREATE TABLE "Ledger" ()`).Reader.URL).Serve(t)
	server.Connect(t, "/mcp").Call(t, "describe_table", table("ledger")).Want(t, "Ledger")
	server.AwaitLog(t, `public.\"Ledger\"`)
}
