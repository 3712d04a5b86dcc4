package setup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

const shop = `CREATE TABLE item (id serial PRIMARY KEY, name text); INSERT INTO item (name) VALUES ('pen');
	CREATE VIEW names AS SELECT name FROM item; CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM item;
	CREATE TABLE sale (day date) PARTITION BY RANGE (day);
	CREATE SCHEMA hr; CREATE TABLE hr.pay (amount int)`

func TestRoleReadsAndCannotWrite(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	wantText(t, apply(t, d, d.Admin), "Made role", "Schemas left closed: hr.")
	d.Owner.Exec(t, "CREATE TABLE later (id int)")

	role := readonly(d)
	role.Exec(t, "TABLE item", "TABLE names", "TABLE totals", "TABLE sale", "TABLE later")
	wantDenied(t, role, "TABLE hr.pay", "DELETE FROM item", "INSERT INTO later VALUES (1)", "SELECT nextval('item_id_seq')",
		"CREATE TABLE mine ()", "CREATE SCHEMA mine")
	defaults := role.Value(t, `SELECT concat_ws(' ', current_setting('transaction_read_only'),
		current_setting('statement_timeout'), current_setting('idle_in_transaction_session_timeout'))`)
	if defaults != "on 15s 30s" {
		t.Errorf("role defaults are %s", defaults)
	}
	if n := role.Value(t, "SELECT count(*) FROM pg_proc WHERE oid >= 16384"); n != "0" {
		t.Errorf("%s functions were installed", n)
	}
}

func TestFileWithDefaultRoleKeepsPasswordOutOfOutputAndLog(t *testing.T) {
	t.Parallel()
	server := pgtest.OwnCluster(t, "log_statement=all", "log_min_duration_statement=0")
	d := pgtest.NewOn(t, server, shop)
	d.Admin.Exec(t, "ALTER DATABASE "+d.Name+" SET password_encryption = md5")
	var seen []string
	for _, role := range [][]string{nil, {"-v", "readonly_role=pg_reserved"}} {
		output, err := d.Admin.Run(t, "psql", append(role, "-X", "--echo-all", "-v", "VERBOSITY=verbose", "-v", "SHOW_CONTEXT=always",
			"-v", "readonly_password="+password, "-f", pgtest.Root()+"/setup/readonly-setup.sql")...)
		if (err == nil) != (role == nil) {
			t.Fatalf("%v: %v\n%s", role, err, output)
		}
		seen = append(seen, output)
	}
	d.As("xpert_readonly", password).Exec(t, "TABLE item")
	log, err := os.ReadFile(filepath.Join(server.Folder, "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	if all := strings.Join(seen, "") + string(log); strings.Contains(all, password) {
		t.Errorf("the password is in:\n%s", all)
	}
}

func TestVariablesSetOnStandardInput(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	role := readonly(d)
	if output, err := pipe(t, d.Admin, `\set readonly_password `+password+"\n\\set readonly_role "+role.Role+"\n"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	role.Exec(t, "TABLE item")
}

func TestBadInputStops(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	for variable, want := range map[string]string{
		"readonly_password=":                                "-v readonly_password=",
		"readonly_password=md5" + strings.Repeat("a", 32):   "for a hash",
		"readonly_role=":                                    "1 to 63 bytes",
		"readonly_role=" + d.Name + strings.Repeat("é", 30): "1 to 63 bytes",
		"readonly_role=public":                              "reserved",
		"readonly_role=" + d.Owner.Role:                     "-v readonly_role=NAME",
		"schemas=public,HR":                                 "no schema \"HR\" to open. Nothing was changed.\nHINT:  Set -v schemas=a,b from these: hr, public.",
		"schemas=pg_catalog":                                `no schema "pg_catalog"`,
		"schemas=":                                          `no schema ""`,
	} {
		wantText(t, stop(t, d, d.Admin, variable), want)
	}
	wantText(t, stop(t, d, d.Owner), "CREATEROLE")

	output, err := pipe(t, d.Admin, "")
	if err == nil {
		t.Error("the script ran with no password")
	}
	wantText(t, output, "needs a password")
}

func TestOddNamesStayText(t *testing.T) {
	t.Parallel()
	const odd = `'; "É" $$ $setup$ \q :x %s --`
	schema := pgx.Identifier{odd}.Sanitize()
	d := isolated(t, shop, strings.ReplaceAll(`CREATE SCHEMA @; CREATE TABLE @.@ (@ int);
		GRANT CREATE ON SCHEMA @ TO PUBLIC; GRANT UPDATE (@) ON @.@ TO PUBLIC;
		ALTER DEFAULT PRIVILEGES IN SCHEMA @ GRANT INSERT ON TABLES TO PUBLIC`, "@", schema))
	d.Admin.Exec(t, "CREATE ROLE "+pgx.Identifier{"other" + odd}.Sanitize())
	secret := " " + odd + "\n`id`\\"
	for range 2 {
		apply(t, d, d.Admin, "readonly_role="+odd, "readonly_password="+secret, "schemas= hr ,  "+odd)
	}
	role := d.As(odd, secret)
	role.Exec(t, "TABLE hr.pay", "TABLE "+schema+"."+schema)
	wantDenied(t, role, "TABLE item", "UPDATE "+schema+"."+schema+" SET "+schema+" = 1")
}

func TestSecondRunSetsPasswordAndNothingElse(t *testing.T) {
	t.Parallel()
	d := isolated(t, shop, "GRANT ALL ON item TO PUBLIC")
	apply(t, d, d.Admin, "schemas=public,hr")
	before := grants(t, d)
	output := apply(t, d, d.Admin, "readonly_password=second")
	if grants(t, d) != before || strings.Contains(output, "Undo") {
		t.Errorf("the second run changed grants:\n%s", output)
	}
	wantText(t, output, "where it can read: hr, public.")
	d.As(readonly(d).Role, "second").Exec(t, "TABLE item")
	if _, err := readonly(d).Try("SELECT 1"); err == nil {
		t.Error("the old password still works")
	}
}

func TestSecondDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.OwnCluster(t)
	first, second := pgtest.NewOn(t, server, shop), pgtest.NewOn(t, server, shop, "GRANT ALL ON item TO PUBLIC")
	wantText(t, apply(t, first, first.Admin), "not checked: postgres, "+second.Name)
	role := second.As(readonly(first).Role, password)

	apply(t, second, second.Admin)
	wantDenied(t, role, "DELETE FROM item")

	wantText(t, apply(t, first, second.Admin), "the same in every database")
	role.Exec(t, "TABLE names")
	readonly(first).Exec(t, "TABLE names")
}

func TestExistingRoleIsAdoptedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	role := d.NewRole(t, "ro", "")
	d.Owner.Exec(t, "GRANT ALL ON item TO "+role.Role)
	d.Admin.Exec(t, printed(t, stop(t, d, d.Admin), "HINT: .* first run: ")...)
	apply(t, d, d.Admin)
	wantDenied(t, readonly(d), "DELETE FROM item")
}

func TestOwnerWithCreateRoleListsWhatItCannotGrant(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	d.Admin.Exec(t, "ALTER ROLE "+d.Owner.Role+" CREATEROLE", "REVOKE ALL ON DATABASE "+d.Name+" FROM PUBLIC",
		"CREATE TABLE theirs (); CREATE SCHEMA vault; CREATE TABLE vault.gold ()")
	output := apply(t, d, d.Owner)
	wantText(t, stop(t, d, d.Owner, "schemas=public,vault"), "nothing new in schema vault", "Run this as a superuser")
	d.Owner.Exec(t, "CREATE TABLE later ()")
	role := readonly(d)
	role.Exec(t, "TABLE item", "TABLE later")
	wantDenied(t, role, "TABLE theirs", "TABLE vault.gold")

	d.Admin.Exec(t, printed(t, output, "  ")...)
	d.Admin.Exec(t, "CREATE TABLE theirs_later ()")
	role.Exec(t, "TABLE theirs", "TABLE theirs_later")
}

func TestEmptyDatabaseOpensLaterTables(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	apply(t, d, d.Admin)
	d.Owner.Exec(t, shop)
	readonly(d).Exec(t, "TABLE item")
}
