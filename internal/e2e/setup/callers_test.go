package setup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/service"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// withCaller gives the script's role one role to become, $db_ann, which may read item.
func withCaller(t *testing.T) (_ *pgtest.Database, mapping string) {
	t.Helper()
	d := prepared(t)
	d.Admin.Exec(t, named(d, `ALTER ROLE $role NOINHERIT; CREATE ROLE $db_ann ROLE $role; GRANT SELECT ON item TO $db_ann;
		CREATE SCHEMA lib; CREATE FUNCTION lib.switch() RETURNS boolean LANGUAGE plpgsql AS 'BEGIN SET LOCAL ROLE NONE; RETURN true; END';
		CREATE FUNCTION lib.deep(int) RETURNS boolean LANGUAGE sql AS 'SELECT lib.switch()';
		CREATE FUNCTION lib.step(boolean, int) RETURNS boolean LANGUAGE sql AS 'SELECT lib.deep($2)';
		CREATE FUNCTION lib.uid() RETURNS text LANGUAGE sql AS $$SELECT current_setting('request.jwt.claims', true) -- not set_config()$$`))
	return d, "--caller-roles=ann=" + d.Name + "_ann"
}

func TestDoctorAuditsCallersRoles(t *testing.T) {
	t.Parallel()
	const policy = "ALTER TABLE item ENABLE ROW LEVEL SECURITY; ALTER DEFAULT PRIVILEGES FOR ROLE $owner IN SCHEMA public REVOKE ALL ON TABLES FROM $role; " +
		"REVOKE ALL ON names, totals FROM $role; CREATE POLICY p ON item "
	for name, c := range map[string]struct{ change, codes, text string }{
		"sound":             {policy + "USING (name = lib.uid())", "", ""},
		"out of reach":      {policy + "TO $reader USING (lib.deep(id)); CREATE VIEW v AS SELECT lib.deep(1)", "", ""},
		"writes":            {"GRANT ALL ON item, item_id_seq TO $db_ann", "can-write-tables can-write-sequences", "Caller role $db_ann has more"},
		"inherited":         {"REVOKE $db_ann FROM $role; ALTER ROLE $role INHERIT; GRANT $db_ann TO $role", "inherits-caller-roles", "$db_ann"},
		"reads secrets":     {"ALTER TABLE hr.pay ADD iban text; REVOKE ALL ON hr.pay FROM $role; GRANT USAGE ON SCHEMA hr TO $db_ann; GRANT SELECT ON hr.pay TO $db_ann", "secret-columns", "hr.pay.iban"},
		"bypasses":          {"ALTER ROLE $db_ann BYPASSRLS", "privileged-caller-role!", "$db_ann"},
		"creates databases": {"ALTER ROLE $db_ann CREATEDB", "privileged-membership! privileged-caller-role!", "$db_ann"},
		"view": {"CREATE VIEW lib.v AS SELECT set_config('request.jwt.claims', '', true); CREATE VIEW v AS TABLE lib.v; GRANT SELECT ON v TO $db_ann",
			"can-change-identity!", "view public.v ("},
		"policy":   {policy + "USING (lib.deep(id))", "can-change-identity!", "policy p on public.item (deep > switch)"},
		"operator": {"CREATE OPERATOR public.@@ (RIGHTARG = int, FUNCTION = lib.deep)", "can-change-identity!", "operator public.@@"},
		"cast": {"CREATE TYPE lib.t AS (a int); CREATE FUNCTION lib.to_t(int) RETURNS lib.t LANGUAGE sql AS 'SELECT lib.deep(1)::int';" +
			"CREATE CAST (int AS lib.t) WITH FUNCTION lib.to_t", "can-change-identity!", "cast from integer to lib.t"},
		"domain":    {"CREATE DOMAIN d AS text CHECK (set_config('role', VALUE, true) <> '')", "can-change-identity!", "domain public.d"},
		"aggregate": {"CREATE AGGREGATE a (int) (sfunc = lib.step, stype = boolean)", "can-change-identity!", "aggregate public.a(integer)"},
		"dynamic": {"CREATE FUNCTION lib.run(text) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; RETURN 1; END';" +
			"CREATE OPERATOR public.@@ (RIGHTARG = text, FUNCTION = lib.run)", "can-change-identity!", "(run)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, mapping := withCaller(t)
			d.Admin.Exec(t, named(d, c.change))
			for _, flag := range []string{mapping, "--role-claim=role"} {
				findings := audit(t, readonly(d), flag)
				if got := codes(findings); got != c.codes {
					t.Fatalf("with %s: got %q: %+v", flag, got, findings)
				}
				wantText(t, fmt.Sprint(findings), named(d, c.text))
			}
		})
	}
}

func TestDoctorFailsOnRolesThatDoNotMatchTheMapping(t *testing.T) {
	t.Parallel()
	d, mapping := withCaller(t)
	mapping += named(d, ",bob=$reader,eve=$db_eve")
	findings := audit(t, readonly(d), mapping)
	if got := codes(findings); got != "cannot-become-role!" {
		t.Fatalf("got %q", got)
	}
	d.Admin.Exec(t, findings[0].Fix)
	if got := codes(audit(t, readonly(d), mapping)); strings.Contains(got, "!") {
		t.Errorf("after the fix: %q", got)
	}

	d.Admin.Exec(t, named(d, "CREATE ROLE $db_unmapped ROLE $role; GRANT DELETE ON item TO $db_unmapped"))
	wantText(t, codes(audit(t, readonly(d), mapping)), "can-write-tables!")
	wantText(t, codes(audit(t, d.Reader, "--role-claim=role")), "cannot-become-role!")
}

func TestServerWarnsOfEachRoleAtStart(t *testing.T) {
	t.Parallel()
	d, mapping := withCaller(t)
	d.Admin.Exec(t, named(d, "GRANT DELETE ON item TO $db_ann; ALTER ROLE $role BYPASSRLS"))
	server := servertest.Program{
		Args: []string{readonly(d).URL, mapping}, Env: []string{service.AccessKeysVariable + "=ann:" + strings.Repeat("k", 32)},
	}.Serve(t)
	server.AwaitLog(t, "bypasses-row-security")
	server.AwaitLog(t, named(d, "Caller role $db_ann has more than SELECT on public.item"))
}

func TestSetupAuditsALoginsCallerRolesAsSuch(t *testing.T) {
	t.Parallel()
	d, _ := withCaller(t)
	d.Admin.Exec(t, named(d, "GRANT DELETE ON item TO $db_ann"))
	newUser(t).withPassword(password).setup(t, d, d.Admin).
		Want(t, 0, named(d, "WARN can-write-tables: Caller role $db_ann"), "Failures: 0.", "claude mcp add")
}
