package explore_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

var oddNames = []string{
	"Order Items", "order items", "a.b", `say "hi"`, `"quoted"`, "quoted", "MixedCase", "mixedcase", "select", "a,b", "x, y", " padded ",
	"顧客", "Größe", "it's", "semi;colon", "--dash", `back\slash`, "$1", "{brace}", "NULL", "t2", ":leaves", "100%s", "new\nline",
	strings.Repeat("é", 31),
}

func TestEveryListedNameWorksWhenPassedBackAndEveryJoinRuns(t *testing.T) {
	var script strings.Builder
	script.WriteString(`CREATE SCHEMA "Odd, ""one"".x"; CREATE TABLE hub ("the id" int PRIMARY KEY); INSERT INTO hub VALUES (1);`)
	for _, schema := range []string{"public", `Odd, "one".x`} {
		for _, name := range oddNames {
			fmt.Fprintf(&script, "CREATE TABLE %[1]s (%[2]s int REFERENCES hub); INSERT INTO %[1]s VALUES (1);",
				pgx.Identifier{schema, name}.Sanitize(), pgx.Identifier{name}.Sanitize())
		}
	}
	_, client := serve(t, script.String())
	rows := client.Call(t, "list_tables", nil).Page(t).Rows
	if len(rows) != 2*len(oddNames)+1 {
		t.Fatalf("%d tables are listed", len(rows))
	}
	for _, row := range rows {
		var schema, name string
		if json.Unmarshal(row[0], &schema) != nil || json.Unmarshal(row[1], &name) != nil {
			t.Fatal(row)
		}
		quoted := pgx.Identifier{schema, name}.Sanitize()
		spellings := []servertest.Args{{"schema_name": schema, "table_name": name}, table(quoted)}
		if name != `"quoted"` { // After a dot, SQL's reading of quotes wins.
			spellings = append(spellings, table(schema+"."+name))
		}
		for _, args := range spellings {
			var d description
			if client.Call(t, "describe_table", args).Decode(t, &d); len(d.Tables) != 1 || d.Tables[0].SchemaName != schema || d.Tables[0].TableName != name {
				t.Errorf("%q gave %+v", args, d.Tables)
			}
			args["profile"] = true
			client.Call(t, "sample_rows", args).WantRows(t, "[[1]]")
		}
		if name == "hub" {
			continue
		}
		// The second table has a namesake in the other schema, or is the first one itself.
		joins := describe(t, client, quoted+", hub, "+pgx.Identifier{"public", name}.Sanitize()).Joins
		if len(joins[0].Paths) != 1 || len(joins[1].Paths) != 1 && schema != "public" {
			t.Errorf("joins from %s: %+v", quoted, joins)
		}
		for _, path := range append(joins[0].Paths, joins[1].Paths...) {
			client.SQL(t, "SELECT count(*) "+path.SQL).WantRows(t, "[[1]]")
		}
	}
}

func TestNamesResolveInTheContractsOrder(t *testing.T) {
	_, client := serve(t, `CREATE SCHEMA one; CREATE SCHEMA two;
		CREATE TABLE film (); CREATE TABLE one.film (); CREATE TABLE one."Film" (); CREATE TABLE one.twin (); CREATE TABLE two.twin ();
		CREATE TABLE two."Order Items" (); CREATE TABLE a (); CREATE TABLE b (); CREATE TABLE "a,b" ()`)
	for names, want := range map[string]string{
		"film": "public.film", "Film": "one.Film", "FILM": "public.film", "ONE.Twin": "one.twin", " one . film ": "one.film",
		"Order Items": "two.Order Items", `"Order Items"`: "two.Order Items", "order items": "two.Order Items",
		"a,b": "public.a,b", "a, b": "public.a public.b", "film, a,b,": "public.film public.a,b", "pg_class": "pg_catalog.pg_class",
	} {
		var got []string
		for _, described := range describe(t, client, names).Tables {
			got = append(got, described.SchemaName+"."+described.TableName)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, want %s", names, got, want)
		}
	}
	for names, want := range map[string]string{
		"twin":                      "ambiguous. Use one of: one.twin, two.twin.",
		"a, flim":                   `Table "flim" does not exist or is closed to this role. Did you mean`,
		"public.order_item":         `Did you mean two."Order Items"?`,
		"film; DROP TABLE film":     "does not exist",
		",":                         "table_name takes 1 to 10",
		strings.Repeat("film,", 11): "table_name takes 1 to 10",
	} {
		client.Call(t, "describe_table", table(names)).WantError(t, want)
	}
	client.Call(t, "describe_table", servertest.Args{"table_name": "film", "schema_name": "two"}).WantError(t, "in schema two", "Did you mean")
	client.Call(t, "describe_table", servertest.Args{"table_name": "film", "schema_name": "onee"}).WantError(t, "Did you mean one?")
	client.Call(t, "sample_rows", table("a, b")).WantError(t, "one table")
}

func TestAbsurdNamesAreRefused(t *testing.T) {
	_, client := serve(t, "CREATE TABLE a ()")
	for names, want := range map[string]string{
		strings.Repeat(strings.Repeat("a.", 36)+",", 40): "table_name takes 1 to 10",
		strings.Repeat(strings.Repeat("a.", 140)+",", 9): "does not exist",
		strings.Repeat(".,", 1500):                       "table_name takes 1 to 10",
		strings.Repeat("a.", 1400):                       "does not exist",
	} {
		client.Call(t, "describe_table", table(names)).WantError(t, want)
	}
}
