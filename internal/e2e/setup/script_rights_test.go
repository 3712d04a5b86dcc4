package setup_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

// named fills the test's names into SQL.
func named(d *pgtest.Database, sql string) string {
	return strings.NewReplacer("$db", d.Name, "$role", readonly(d).Role, "$owner", d.Owner.Role, "$reader", d.Reader.Role).Replace(sql)
}

const publicMayWrite = `GRANT CREATE ON DATABASE $db TO PUBLIC; GRANT ALL ON SCHEMA public, hr TO PUBLIC;
	GRANT ALL ON item, names, item_id_seq TO PUBLIC; GRANT UPDATE (name) ON item TO PUBLIC;
	GRANT INSERT (amount), UPDATE (amount) ON hr.pay TO PUBLIC;
	CREATE SCHEMA shut; CREATE TABLE shut.log (); GRANT TRUNCATE ON shut.log TO PUBLIC;
	GRANT INSERT ON item TO $reader; GRANT DELETE ON sale, shut.log TO $reader WITH GRANT OPTION;
	ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC; ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO PUBLIC;
	ALTER DEFAULT PRIVILEGES IN SCHEMA hr GRANT USAGE ON SEQUENCES TO PUBLIC`

func openToPublic(t *testing.T) *pgtest.Database {
	t.Helper()
	d := isolated(t, shop)
	d.Owner.Exec(t, named(d, publicMayWrite))
	d.Reader.Exec(t, "GRANT DELETE ON sale, shut.log TO PUBLIC")
	d.Owner.Exec(t, named(d, "REVOKE USAGE ON SCHEMA shut FROM $reader"))
	return d
}

func TestPublicRightsMoveToOtherRoles(t *testing.T) {
	t.Parallel()
	d := openToPublic(t)
	app := d.NewRole(t, "app", "")
	output := apply(t, d, d.Admin)
	wantText(t, output, "Roles made later need a GRANT.")
	d.Owner.Exec(t, "CREATE TABLE hr.later (id serial); CREATE SCHEMA later")

	writes := []string{
		"CREATE SCHEMA mine", "CREATE TABLE mine ()", "CREATE TABLE hr.mine ()", "CREATE TABLE later.mine ()",
		"INSERT INTO item VALUES (7)", "UPDATE item SET name = ''", "DELETE FROM names", "TRUNCATE item", "DELETE FROM sale",
		"CREATE TRIGGER t BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
		"SELECT nextval('item_id_seq')", "SELECT setval('item_id_seq', 9)",
		"INSERT INTO hr.pay VALUES (1)", "UPDATE hr.pay SET amount = 2", "INSERT INTO hr.later VALUES (1)", "SELECT nextval('hr.later_id_seq')",
	}
	wantDenied(t, readonly(d), writes...)
	app.Exec(t, writes...)

	left := d.Admin.Value(t, `SELECT string_agg(relname || ' ' || privilege_type, ', ') FROM pg_class, aclexplode(relacl)
		WHERE grantee = 0 AND privilege_type <> 'SELECT'`)
	if left != "pg_settings UPDATE" {
		t.Errorf("PUBLIC is left with %s", left)
	}
}

func TestUndoRestoresEveryGrant(t *testing.T) {
	t.Parallel()
	d := openToPublic(t)
	before := grants(t, d)
	d.Admin.Exec(t, printed(t, apply(t, d, d.Admin), "  Undo: ")...)
	d.Admin.Exec(t, named(d, "DROP OWNED BY $role; DROP ROLE $role"))
	if after := grants(t, d); after != before {
		t.Errorf("grants were\n%s\nand are now\n%s", before, after)
	}
}

func TestSurvivingRightRollsBackAndNamesTheCommand(t *testing.T) {
	t.Parallel()
	d := isolated(t, shop)
	d.Admin.Exec(t, named(d, "ALTER ROLE $owner CREATEROLE"))
	for name, c := range map[string]struct{ grant, write string }{
		"revoke only warns":    {"CREATE SCHEMA a; GRANT ALL ON SCHEMA a TO PUBLIC", "CREATE TABLE a.t ()"},
		"revoke fails":         {"CREATE SCHEMA b; CREATE TABLE b.t (); GRANT DELETE ON b.t TO PUBLIC; GRANT USAGE ON SCHEMA b TO $reader", "DELETE FROM b.t"},
		"revoke does nothing":  {"CREATE TABLE c (); GRANT DELETE ON c TO PUBLIC; GRANT ALL ON c TO $owner WITH GRANT OPTION", "DELETE FROM c"},
		"another role granted": {"GRANT DELETE ON sale TO $reader WITH GRANT OPTION; SET ROLE $reader; GRANT DELETE ON sale TO PUBLIC", "DELETE FROM sale"},
	} {
		t.Run(name, func(t *testing.T) {
			d.Admin.Exec(t, named(d, c.grant))
			d.Admin.Exec(t, printed(t, stop(t, d, d.Owner), "  ")...)
			apply(t, d, d.Owner)
			wantDenied(t, readonly(d), c.write)
			d.Reader.Exec(t, c.write)
		})
	}
}

func TestRoleThatGainedPowerStops(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	apply(t, d, d.Admin)
	for _, gain := range []string{
		"ALTER ROLE $role SUPERUSER",
		"ALTER ROLE $role CREATEROLE",
		"ALTER TABLE sale OWNER TO $role",
		"GRANT pg_signal_backend TO $role",
		"GRANT UPDATE (name) ON item TO $reader; CREATE ROLE $db_team IN ROLE $reader ROLE $role",
		"CREATE TABLE login (pwd text); CREATE ROLE $db_spy ROLE $role; GRANT SELECT ON login TO $db_spy",
		"ALTER ROLE $role NOINHERIT; GRANT $owner TO $role",
	} {
		d.Admin.Exec(t, named(d, gain))
		d.Admin.Exec(t, printed(t, stop(t, d, d.Admin), "  ")...)
		apply(t, d, d.Admin)
	}
	d.Admin.Exec(t, named(d, "GRANT pg_read_all_stats, $reader TO $role"))
	wantText(t, apply(t, d, d.Admin), "With SET ROLE it can write, or read what is closed, as: "+d.Reader.Role)
}

func TestPagila(t *testing.T) {
	t.Parallel()
	d := pgtest.Pagila(t)
	if got := codes(audit(t, d.Reader)); !strings.HasPrefix(got, "can-create! ") {
		t.Errorf("before the script, the audit gives %q", got)
	}
	wantText(t, apply(t, d, d.Admin), "REVOKE CREATE ON SCHEMA public FROM PUBLIC;")
	if n := readonly(d).Value(t, "SELECT count(*) FROM film"); n != "1000" {
		t.Errorf("%s films", n)
	}
	wantDenied(t, readonly(d), "CREATE TABLE mine ()", "UPDATE film SET title = ''")
	if got := codes(audit(t, readonly(d))); got != "security-definer-functions dynamic-sql-functions" {
		t.Errorf("after the script, the audit gives %q", got)
	}
	d.Reader.Exec(t, "CREATE TABLE mine ()")
}
