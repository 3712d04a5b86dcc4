package setup_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/doctor"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

var findingLines = regexp.MustCompile(`(?m)^(FAIL|WARN) ([a-z-]+): (.*)(?:\n +Fix: (.*))?`)

// audit runs doctor and reads its findings back.
func audit(t *testing.T, login pgtest.Login, flags ...string) (findings []doctor.Finding) {
	t.Helper()
	exit := servertest.With(append([]string{"doctor", login.URL}, flags...)...).Run(t)
	status := 0
	for _, line := range findingLines.FindAllStringSubmatch(exit.Stdout, -1) {
		findings = append(findings, doctor.Finding{Code: line[2], Fatal: line[1] == "FAIL", Problem: line[3], Fix: line[4]})
		if line[1] == "FAIL" {
			status = 1
		}
	}
	exit.Want(t, status, "Failures: ")
	return findings
}

// codes lists the findings' codes, with "!" after the fatal ones.
func codes(findings []doctor.Finding) string {
	var list []string
	for _, f := range findings {
		if f.Fatal {
			f.Code += "!"
		}
		list = append(list, f.Code)
	}
	return strings.Join(list, " ")
}

// prepared makes a database whose schemas the script has opened.
func prepared(t *testing.T) *pgtest.Database {
	t.Helper()
	d := pgtest.New(t, shop)
	apply(t, d, d.Admin, "schemas=public,hr")
	return d
}

const (
	definer = "CREATE FUNCTION f() RETURNS int LANGUAGE sql SECURITY DEFINER AS 'SELECT 1'"
	// A member that does not inherit holds no right until it says SET ROLE.
	joinReader = "ALTER ROLE $role NOINHERIT; GRANT $reader TO $role; "
)

func TestAuditFindings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ change, codes, names string }{
		{"ALTER ROLE $role SUPERUSER", "superuser!", "$role"},
		{"ALTER ROLE $role CREATEDB CREATEROLE REPLICATION", "privileged-attribute!", "CREATEDB, CREATEROLE, REPLICATION"},
		{"CREATE ROLE $db_boss SUPERUSER ROLE $role", "privileged-membership!", ": $db_boss."},
		{joinReader + "GRANT pg_execute_server_program TO $reader", "privileged-membership!", "pg_execute_server_program"},
		{"GRANT pg_signal_backend TO $role", "privileged-membership!", "pg_signal_backend"},
		{"GRANT pg_write_all_data TO $role", "privileged-membership! can-write-tables! can-write-sequences!", "pg_write_all_data"},
		{"GRANT $owner TO $role", "owns-objects! can-write-tables! can-write-sequences! can-create!", "database $db"},
		{joinReader + "ALTER TABLE sale OWNER TO $reader; REVOKE ALL ON sale FROM $reader", "owns-objects!", "table public.sale"},
		{"GRANT TRUNCATE ON item TO PUBLIC", "can-write-tables!", "public.item"},
		{joinReader + "GRANT UPDATE (name) ON names TO $reader", "can-write-tables!", "public.names"},
		{"GRANT USAGE ON item_id_seq TO $role", "can-write-sequences!", "public.item_id_seq"},
		{"GRANT CREATE ON SCHEMA hr TO PUBLIC; GRANT CREATE ON DATABASE $db TO $role", "can-create!", "database $db, schema hr"},
		{"ALTER DEFAULT PRIVILEGES FOR ROLE $owner IN SCHEMA hr GRANT ALL ON TABLES TO PUBLIC", "future-write-rights", "tables that $owner creates in hr,"},
		{"ALTER ROLE $role BYPASSRLS", "bypasses-row-security", "BYPASSRLS"},
		{"GRANT pg_monitor TO $role", "broad-read-membership", "pg_read_all_stats"},
		{definer, "security-definer-functions", "public.f()"},
		{joinReader + definer + "; REVOKE ALL ON FUNCTION f FROM PUBLIC; GRANT ALL ON FUNCTION f TO $reader", "security-definer-functions", "public.f()"},
		{"CREATE FUNCTION f(int) RETURNS int LANGUAGE internal AS 'int4abs'", "untrusted-language-functions", "public.f(integer)"},
		{"CREATE FUNCTION f(q text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE q; END'", "dynamic-sql-functions", "public.f(text)"},
		{"CREATE FUNCTION f(q text) RETURNS xml LANGUAGE sql AS $$SELECT query_to_xml(q, true, true, '')$$", "dynamic-sql-functions", "public.f(text)"},
		{"CREATE EXTENSION pg_trgm; CREATE EXTENSION dblink", "extension-functions", "), pg_trgm ("},
		{"ALTER ROLE $role RESET ALL; ALTER DATABASE $db SET temp_file_limit = '2GB'", "missing-role-defaults", "default_transaction_read_only, idle_in_transaction_session_timeout, statement_timeout"},
		{"ALTER ROLE $role IN DATABASE $db SET statement_timeout = '0s'", "missing-role-defaults", "for statement_timeout."},
		{"ALTER ROLE $role SET default_transaction_read_only = off", "missing-role-defaults", "for default_transaction_read_only."},
		{`CREATE TABLE "Odd; 100%" ()`, "unreadable-tables", `public."Odd; 100%"`},
		{"REVOKE USAGE ON SCHEMA hr FROM $role", "unreadable-tables", "hr.pay"},
		{"CREATE TABLE login (id int, pwd text)", "unreadable-tables", "public.login"},
		{"ALTER ROLE $role RESET temp_file_limit", "no-temp-file-limit", "temp_file_limit"},
		{"ALTER ROLE $role CONNECTION LIMIT -1", "no-connection-limit", "no connection limit"},
		{"ALTER TABLE item ADD apiKey text", "secret-columns", "public.item.apikey"},
		{"CREATE TABLE login (id int, pwd text); GRANT SELECT ON login TO PUBLIC", "secret-columns", "public.login.pwd"},
		{"CREATE TABLE login (pwd text); GRANT SELECT (pwd) ON login TO $reader; GRANT $reader TO $role", "secret-columns", "public.login.pwd"},
		{"CREATE TABLE login (pwd text); CREATE VIEW v AS SELECT pwd AS p FROM login; GRANT SELECT ON v TO $role",
			"reaches-closed-data", "public.v (public.login)"},
		{"CREATE TABLE hr.t (a int) PARTITION BY LIST (a); CREATE TABLE hr.t1 PARTITION OF hr.t DEFAULT; ALTER TABLE hr.t ENABLE ROW LEVEL SECURITY; " +
			"GRANT SELECT ON hr.t, hr.t1 TO $role; ALTER DEFAULT PRIVILEGES FOR ROLE $owner IN SCHEMA hr REVOKE ALL ON TABLES FROM $role",
			"skips-row-security", "hr.t1 (hr.t)"},
		{"ALTER TABLE hr.pay ENABLE ROW LEVEL SECURITY", "future-read-rights", "tables that $owner creates in hr"},
	} {
		t.Run(c.codes, func(t *testing.T) {
			t.Parallel()
			d := prepared(t)
			if strings.Contains(c.change, "pg_write_all_data") {
				needVersion(t, d, 14)
			}
			d.Admin.Exec(t, named(d, c.change))
			findings := audit(t, readonly(d))
			if got := codes(findings); got != c.codes {
				t.Fatalf("after %s: got %q: %+v", c.change, got, findings)
			}
			wantText(t, findings[0].Problem, named(d, c.names))

			switch fix := findings[0].Fix; {
			case fix == "":
				t.Error("no fix")
			case strings.Contains(fix, ";"):
				d.Admin.Exec(t, fix)
				if left := audit(t, readonly(d)); len(left) > 0 {
					t.Errorf("%s left %+v", fix, left)
				}
			}
		})
	}
}

func TestAuditIsSilentOnWhatIsHarmless(t *testing.T) {
	t.Parallel()
	d := prepared(t)
	for _, change := range []string{
		"SELECT 'as the script left it'",
		joinReader + "GRANT SELECT ON item_id_seq TO PUBLIC; ALTER DEFAULT PRIVILEGES GRANT SELECT ON SEQUENCES TO PUBLIC",
		definer + "; REVOKE ALL ON FUNCTION f FROM PUBLIC",
		"CREATE SCHEMA shut; SET search_path = shut; " + definer,
		"CREATE FUNCTION executed() RETURNS int LANGUAGE plpgsql AS 'DECLARE executed_at int; BEGIN RETURN 1; END'",
		"CREATE FUNCTION t() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN EXECUTE 1; END'",
		"CREATE TYPE span AS RANGE (subtype = float8); CREATE AGGREGATE total (int) (sfunc = int4pl, stype = int)",
		"CREATE TABLE sale_rest PARTITION OF sale DEFAULT",
		"CREATE TABLE part (a int, b int); GRANT SELECT (a) ON part TO $role",
		"ALTER ROLE $role RESET statement_timeout; ALTER DATABASE $db SET statement_timeout = '1min'",
		"SET ROLE $role; SELECT lo_create(0)",
	} {
		d.Admin.Exec(t, named(d, change))
		if findings := audit(t, readonly(d)); len(findings) > 0 {
			t.Fatalf("after %s: %+v", change, findings)
		}
	}
}

func TestAuditIgnoresLookalikesOnTheSearchPath(t *testing.T) {
	t.Parallel()
	d := prepared(t)
	d.Admin.Exec(t, named(d, `GRANT DELETE ON item TO $role; ALTER ROLE $role SET search_path = public, pg_catalog;
		CREATE FUNCTION has_table_privilege(oid, oid, text) RETURNS boolean LANGUAGE sql AS 'SELECT false'`))
	if got := codes(audit(t, readonly(d))); got != "can-write-tables!" {
		t.Errorf("got %q", got)
	}
}

func TestTenThousandTablesGiveAShortReport(t *testing.T) {
	t.Parallel()
	d := isolated(t, `DO $$ BEGIN FOR s IN 1..20 LOOP
		EXECUTE format('CREATE SCHEMA s%s', s);
		FOR i IN 1..500 LOOP EXECUTE format('CREATE TABLE s%s.t%s ()', s, i); END LOOP;
		EXECUTE format('GRANT DELETE ON ALL TABLES IN SCHEMA s%s TO PUBLIC', s);
		COMMIT;
	END LOOP; END $$`)
	findings := audit(t, d.NewRole(t, "new", ""))
	if got := codes(findings); got != "can-write-tables! missing-role-defaults no-temp-file-limit no-connection-limit unreadable-tables" {
		t.Fatalf("got %q", got)
	}
	wantText(t, findings[0].Problem, "s1.t1, ", " and 9995 more.")
	wantText(t, findings[4].Fix, "run doctor again")
	for _, f := range findings {
		if len(f.Problem+f.Fix) > 1000 {
			t.Errorf("too long: %+v", f)
		}
	}

	apply(t, d, d.Admin, "schemas="+d.Admin.Value(t, `SELECT string_agg('s' || i, ',') FROM generate_series(1, 20) i`))
	if findings := audit(t, readonly(d)); len(findings) > 0 {
		t.Errorf("after the script: %+v", findings)
	}
}
