package explore_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func find(t *testing.T, client *servertest.Client, question string) servertest.Reply {
	t.Helper()
	return client.Call(t, "list_tables", servertest.Args{"search": question})
}

// listed returns the names in a listing, in its order.
func listed(t *testing.T, reply servertest.Reply) (names []string) {
	t.Helper()
	for _, row := range reply.Page(t).Rows {
		var name string
		servertest.Check(t, json.Unmarshal(row[1], &name))
		names = append(names, name)
	}
	return names
}

func wantFound(t *testing.T, client *servertest.Client, question, want string) {
	t.Helper()
	if got := strings.Join(listed(t, find(t, client, question)), " "); got != want {
		t.Errorf("search %q finds %q, want %q", question, got, want)
	}
}

const clinic = `CREATE TABLE town (id int PRIMARY KEY, name varchar(40));
	CREATE TABLE patient (id int PRIMARY KEY, full_name text, town_id int REFERENCES town, blood text, seen_at timestamptz(0));
	CREATE TABLE drug (id int PRIMARY KEY, label text, maker text, price numeric(6,2));
	CREATE TABLE rx (who int REFERENCES patient, what int REFERENCES drug);
	CREATE TABLE visit (patient_id int, fee int); CREATE TABLE parking (bay int);
	INSERT INTO town VALUES (1, 'São Paulo'), (2, 'Zürich');
	INSERT INTO patient SELECT n, 'Person ' || n, 1 + n % 2, (ARRAY['+', '-'])[1 + n % 2] FROM generate_series(1, 30) n;
	INSERT INTO drug VALUES (1, 'ASPIRIN FORTE', 'McAllister Labs', 2), (2, 'Calmex', 'Northwind Pharma', 3);
	INSERT INTO rx VALUES (1, 1); INSERT INTO visit VALUES (1, 10), (2, 20)`

func TestAWholeQuestionGetsItsTablesJoinsAndValues(t *testing.T) {
	_, client := serve(t, clinic)
	reply := find(t, client, "Could you please tell me how many of the patients who live in sao paulo have ever been given "+
		"any drug that is made by Northwind, and what the total of their fees was?")
	reply.Want(t, `{"columns":["schema_name","table_name","relation_kind","estimated_rows","comment","table_columns","values"],`,
		`"id integer PK, full_name text, town_id integer, blood text, seen_at timestamptz(0)"`, `"id integer PK, name varchar(40)"`,
		`"rx.who = patient.id"`, `"rx.what = drug.id"`, `"patient.town_id = town.id"`, `"visit.patient_id = patient.id (inferred)"`,
		`"São Paulo"`, `"maker":["Northwind Pharma"]`, `"blood":["+","-"]`, `"truncated":false`)
	reply.WantNone(t, "parking", "Person 1", "Calmex")
	client.SQL(t, `SELECT count(*) FROM patient JOIN rx ON rx.who = patient.id JOIN drug ON rx.what = drug.id`).WantRows(t, "[[1]]")
}

func TestASmallDatabaseComesWholeAndALargerOneByName(t *testing.T) {
	d, client := serve(t, clinic)
	for range 2 {
		reply := client.Call(t, "list_tables", nil)
		reply.Want(t, `"bay integer"`, `"rx.who = patient.id"`, `"blood":["+","-"]`, `"truncated":false`)
		if got := listed(t, reply); !slices.Equal(got, []string{"drug", "parking", "patient", "rx", "town", "visit"}) {
			t.Errorf("listed %v", got)
		}
	}
	d.Owner.Exec(t, `DO $$ BEGIN FOR n IN 1..30 LOOP
		EXECUTE format('CREATE TABLE ward_%s (first_long_column_name int, second_long_column_name int, third_long_column_name int)', n);
		END LOOP; END $$`)
	for range 2 {
		reply := client.Call(t, "list_tables", nil)
		reply.Want(t, `"estimated_rows","comment"],"rowCount":36,`, `"truncated":false`)
		reply.WantNone(t, "joins")
	}
	d.Owner.Exec(t, `DO $$ BEGIN FOR n IN 1..30 LOOP EXECUTE format('DROP TABLE ward_%s', n); END LOOP; END $$`)
	client.Call(t, "list_tables", nil).Want(t, `"bay integer"`)
}

func TestSearchRanksByNamesColumnsAndComments(t *testing.T) {
	_, client := serve(t, `CREATE TABLE category_notes (); CREATE TABLE categories (); CREATE TABLE products ("categoryCode" int, price int);
		CREATE TABLE "OrderItem" (qty int); COMMENT ON COLUMN "OrderItem".qty IS 'Units bought';
		CREATE TABLE tbl_07 (); COMMENT ON TABLE tbl_07 IS 'Postal addresses'; CREATE TABLE statuses ("Größe" int, "顧客番号" int);
		CREATE TABLE "crèche" (); CREATE TABLE shipmentlineheader (); CREATE TABLE "订单" (); CREATE TABLE "社員マスター" ();
		CREATE TABLE staff (name text, salary int); COMMENT ON COLUMN staff.salary IS 'Wages';
		REVOKE ALL ON staff FROM :reader; GRANT SELECT (name) ON staff TO :reader`)
	for question, want := range map[string]string{
		"category":                    "categories category_notes products",
		"order items":                 "OrderItem",
		"order_item":                  "OrderItem",
		"orderitem":                   "OrderItem",
		"address":                     "tbl_07",
		"status":                      "statuses",
		"GRÖßE":                       "statuses",
		"grosse":                      "statuses",
		"creches":                     "crèche",
		"shipments":                   "shipmentlineheader",
		"顧客":                          "statuses",
		"上个月有多少订单？":                   "订单",
		"社員は何人いますか":                   "社員マスター",
		"salary":                      "",
		"wages":                       "",
		`price'); DROP TABLE x; -- [`: "products",
	} {
		wantFound(t, client, question, want)
	}
	find(t, client, "unit").Want(t, `"qty integer /* Units bought */"`)
	find(t, client, "staff").Want(t, `"name text",null]`)
	find(t, client, "%").WantError(t, "search takes words")
	find(t, client, strings.Repeat("a.b,", 5000)).WantError(t, "at most 4000 bytes")
}

func TestSearchKeepsToTheSchemaThatIsNamed(t *testing.T) {
	_, client := serve(t, `CREATE SCHEMA "Shop"; CREATE TABLE "Shop".class (); CREATE TABLE class_room ()`)
	for schema, want := range map[string]string{"": "class class_room", "shop": "class", "public": "class_room", "pg_catalog": "pg_class"} {
		got := strings.Join(listed(t, client.Call(t, "list_tables", servertest.Args{"search": "class", "schema_name": schema})), " ")
		if got != want && (schema != "pg_catalog" || !strings.HasPrefix(got, want)) {
			t.Errorf("schema %q has %q", schema, got)
		}
	}
	client.Call(t, "list_tables", servertest.Args{"search": "class", "schema_name": "shops"}).WantError(t, `Did you mean "Shop"?`)
}

func TestSearchFindsTheFunctionsThatTheRoleMayCall(t *testing.T) {
	_, client := serve(t, `CREATE FUNCTION net_price(gross numeric, rate numeric DEFAULT 0.2) RETURNS numeric LANGUAGE sql AS 'SELECT 1';
		COMMENT ON FUNCTION net_price IS 'Takes the tax off';
		CREATE FUNCTION price_floor() RETURNS int LANGUAGE sql AS 'SELECT 1'; REVOKE ALL ON FUNCTION price_floor FROM PUBLIC;
		CREATE FUNCTION price_changed() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN END'; CREATE PROCEDURE set_price() LANGUAGE sql AS ''`)
	for _, question := range []string{"prices", "tax"} {
		find(t, client, question).WantRows(t,
			`[["public","net_price","function",null,"Takes the tax off","(gross numeric, rate numeric DEFAULT 0.2) returns numeric",null]]`)
	}
}

func TestAWideTableKeepsTheColumnsThatMatter(t *testing.T) {
	var columns strings.Builder
	for n := range 400 {
		fmt.Fprintf(&columns, "filler_%d text, ", n)
	}
	_, client := serve(t, "CREATE TABLE survey ("+columns.String()+"humidity int, id int PRIMARY KEY)")
	reply := find(t, client, "What was the humidity in each survey?")
	reply.Want(t, "humidity integer, id integer PK, … ", `"truncated":true`, "Columns are left out of survey")
	if len(reply.Text) > 4000 {
		t.Errorf("the reply takes %d bytes", len(reply.Text))
	}
}

func TestAnInferredJoinThatTheRowsRefuteIsNotOffered(t *testing.T) {
	_, client := serve(t, `CREATE TABLE courier (id int PRIMARY KEY); INSERT INTO courier VALUES (1), (2);
		CREATE TABLE parcel AS SELECT 1 AS courier_id; CREATE TABLE letter AS SELECT generate_series(500, 520) AS courier_id`)
	for range 2 {
		reply := find(t, client, "parcels and letters for each courier")
		reply.Want(t, `"joins":["parcel.courier_id = courier.id (inferred)"]`, `"letter"`)
	}
}

func TestEveryChangeShowsInTheVeryNextSearch(t *testing.T) {
	d, client := serve(t, `CREATE SCHEMA farm; CREATE TABLE farm.barn (crop text, acres int, owner text)`)
	group := d.NewRole(t, "group", "").Role
	for _, step := range []struct{ change, question, want string }{
		{"SELECT 1", "silo", ""},
		{"CREATE TABLE farm.silo (); GRANT SELECT ON farm.silo TO :reader", "silo", "silo"},
		{"ALTER TABLE farm.silo RENAME TO tank", "silo", ""},
		{"ALTER TABLE farm.barn ADD height int", "height", "barn"},
		{"ALTER TABLE farm.barn RENAME height TO depth", "depth", "barn"},
		{"ALTER TABLE farm.barn DROP depth", "depth", ""},
		{"COMMENT ON COLUMN farm.barn.acres IS 'Surface'", "surface", "barn"},
		{"INSERT INTO farm.barn VALUES ('Quinoa')", "quinoa", "barn"},
		{"UPDATE farm.barn SET crop = 'Millet'", "is there any of that millet left?", "barn"},
		{"DELETE FROM farm.barn", "millet", ""},
		{"INSERT INTO farm.barn VALUES ('Spelt', 1, 'Greta')", "Greta", "barn"},
		{"REVOKE ALL ON farm.barn FROM :reader", "Greta", ""},
		{"GRANT SELECT (crop) ON farm.barn TO :reader", "Greta acres", ""},
		{"GRANT SELECT (acres) ON farm.barn TO :reader", "acres", "barn"},
		{"GRANT SELECT ON farm.barn TO :group", "Greta", ""},
		{"GRANT :group TO :reader", "Greta", "barn"},
		{"REVOKE :group FROM :reader", "Greta", ""},
		{"ALTER TABLE farm.barn ENABLE ROW LEVEL SECURITY", "spelt", ""},
		{"CREATE POLICY open ON farm.barn USING (true)", "spelt", "barn"},
		{"REVOKE USAGE ON SCHEMA farm FROM :reader", "barn", ""},
		{"GRANT USAGE ON SCHEMA farm TO :reader", "barn", "barn"},
		{"CREATE FUNCTION farm.harvest() RETURNS int LANGUAGE sql AS 'SELECT 1'", "harvest", "harvest"},
		{"REVOKE ALL ON FUNCTION farm.harvest FROM PUBLIC", "harvest", ""},
		{"DROP TABLE farm.barn", "barn", ""},
	} {
		find(t, client, step.question)
		d.Admin.Exec(t, strings.NewReplacer(":reader", d.Reader.Role, ":group", group).Replace(step.change))
		reply := find(t, client, step.question)
		if got := strings.Join(listed(t, reply), " "); got != step.want || reply.Page(t).Truncated {
			t.Errorf("after %s, %q gives %s", step.change, step.question, reply.Text)
		}
	}
}

func TestSearchSpansDatabasesAndNamesThoseThatFail(t *testing.T) {
	t.Parallel()
	open := "; GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC"
	shop := pgtest.New(t, "CREATE TABLE sale (till int, patient_discount int)"+open)
	hospital, closed := pgtest.New(t, clinic+open), pgtest.New(t)
	closed.Admin.Exec(t, "REVOKE CONNECT ON DATABASE "+closed.Name+" FROM PUBLIC")
	client := servertest.With(shop.Reader.URL, "--databases", shop.Name+","+closed.Name+","+hospital.Name).HTTP(t)

	reply := find(t, client, "patients in Zurich")
	reply.Want(t, `"comment","table_columns","values","database"]`, `"Zürich"]},"`+hospital.Name+`"]`,
		`"`+hospital.Name+`: patient.town_id = town.id"`, `null,"`+shop.Name+`"]`, "No answer from "+closed.Name, `"truncated":true`)
	if got := listed(t, reply); !slices.Contains(got[:2], "patient") || !slices.Contains(got[:2], "town") {
		t.Errorf("the order is %v", got)
	}
	client.Call(t, "list_tables", nil).Want(t, `"comment","database"]`, `"sale","table",null,null,"`+shop.Name, `"drug"`, "No answer from "+closed.Name)
	client.Call(t, "list_tables", servertest.Args{"search": "patient", "database": shop.Name}).WantNone(t, "town", `"database"`)
	client.Call(t, "list_tables", servertest.Args{"search": "patient", "offset": 5}).WantError(t, "offset needs database")
}

func TestChangesToColumnsShowAtOnceInALargeCatalog(t *testing.T) {
	d, client := serve(t, `CREATE TABLE barn AS SELECT 'Spelt'::text AS crop, 'Greta'::text AS owner;
		REVOKE ALL ON barn FROM :reader; GRANT SELECT (crop, owner) ON barn TO :reader`,
		`DO $$ BEGIN FOR n IN 1..1001 LOOP EXECUTE format('CREATE TABLE other_%s (n int)', n); COMMIT; END LOOP; END $$`)
	for _, step := range []struct{ change, question, want string }{
		{"CREATE TABLE silo (n int)", "silo", "silo"},
		{"ALTER TABLE barn RENAME crop TO grain", "grain", "barn"},
		{"REVOKE SELECT (owner) ON barn FROM :reader", "Greta", ""},
		{"ALTER TABLE silo ADD height int", "barn height", "barn silo"},
	} {
		find(t, client, step.question)
		d.Owner.Exec(t, strings.ReplaceAll(step.change, ":reader", d.Reader.Role))
		wantFound(t, client, step.question, step.want)
	}
}

func TestNoCommentFailsACallInASQLASCIIDatabase(t *testing.T) {
	t.Parallel()
	d := pgtest.NewWith(t, "ENCODING SQL_ASCII LOCALE 'C'", `CREATE TABLE menu (dish text); DO $$ BEGIN
		EXECUTE format('COMMENT ON TABLE menu IS %L', E'Caf\351 cr\303\250me');
		EXECUTE format('COMMENT ON COLUMN menu.dish IS %L', 'a' || repeat('é', 60000)); END $$`)
	client := servertest.With(d.Reader.URL).HTTP(t)
	find(t, client, "").Want(t, "Caf? crème")
	find(t, client, "menu dishes").Want(t, "Caf? crème", "éé…[cut]")
	client.Call(t, "describe_table", table("menu")).Want(t, "Caf? crème", "éé…[cut]")
}
