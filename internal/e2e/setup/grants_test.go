package setup_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestColumnsKeepTheirExtensionsOperators(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE SCHEMA "Ext"; CREATE EXTENSION citext SCHEMA "Ext"; CREATE TABLE "Ext".own (id int);
		CREATE SCHEMA unused; CREATE EXTENSION hstore SCHEMA unused; CREATE TABLE vault (id int, secrets unused.hstore);
		CREATE DOMAIN address AS "Ext".citext; CREATE TABLE contact (emails address[]); INSERT INTO contact VALUES ('{Ann@x.com}')`)
	const match = "SELECT count(*) FROM contact WHERE emails[1] = 'ann@x.com'"
	d.Admin.Exec(t, named(d, `REVOKE USAGE ON SCHEMA "Ext", unused FROM $reader; REVOKE SELECT ON vault FROM $reader`))
	servertest.With(d.Reader.URL).Stdio(t).Server.AwaitLog(t, "GRANT USAGE ON SCHEMA")
	for _, code := range []string{"extension-not-usable", "extension-not-searched"} {
		first := audit(t, d.Reader)[0]
		if first.Code != code || first.Fatal != (code == "extension-not-usable") || d.Reader.Value(t, match) != "0" {
			t.Fatalf("got %+v, want %s", first, code)
		}
		d.Admin.Exec(t, first.Fix)
	}
	if d.Reader.Value(t, match) != "1" {
		t.Error("doctor's fixes did not bring the operator back")
	}

	servertest.WantNone(t, apply(t, d, d.Admin), "SCHEMA unused")
	servertest.With(readonly(d).URL).Stdio(t).SQL(t, match).WantRows(t, "[[1]]")
	wantDenied(t, readonly(d), `TABLE "Ext".own`)
	apply(t, d, d.Admin, "schemas=Ext")
	readonly(d).Exec(t, `TABLE "Ext".own`)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members)
	const limits = `SELECT concat_ws(' ', current_setting('statement_timeout'), current_setting('idle_in_transaction_session_timeout'),
		current_setting('temp_file_limit'), rolconnlimit) FROM pg_roles WHERE rolname = current_user`
	d.Admin.Exec(t, named(d, `ALTER ROLE $owner CREATEROLE; ALTER DATABASE $db SET statement_timeout = '14s';
		ALTER DATABASE $db SET idle_in_transaction_session_timeout = '1h'`))
	output := apply(t, d, d.Owner)
	if got := readonly(d).Value(t, limits); got != "14s 30s -1 45" {
		t.Errorf("an owner sets %s", got)
	}
	findings := audit(t, readonly(d))
	if codes(findings) != "no-temp-file-limit" || !strings.Contains(findings[0].Fix, "parameter group") {
		t.Errorf("doctor finds %+v", findings)
	}
	d.Admin.Exec(t, printed(t, output, "  ")...)
	if got := readonly(d).Value(t, limits); got != "14s 30s 1GB 45" {
		t.Errorf("the printed command leaves %s", got)
	}
}

func TestMonitor(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, shop)
	d.Admin.Exec(t, named(d, `ALTER ROLE $owner CREATEROLE; CREATE SCHEMA stats AUTHORIZATION $owner; CREATE EXTENSION pg_stat_statements SCHEMA stats`))
	role := readonly(d)
	apply(t, d, d.Owner)
	wantText(t, codes(audit(t, role, "--diagnostics")), "cannot-monitor")

	output := apply(t, d, d.Owner, "monitor=on")
	d.Admin.Exec(t, printed(t, output, "  ")...) // From PostgreSQL 16 on, CREATEROLE cannot grant the role.
	d.Owner.Exec(t, "CREATE SEQUENCE later")
	if role.Value(t, `SELECT pg_has_role('pg_read_all_stats', 'USAGE') AND has_schema_privilege('stats', 'USAGE')
		AND NOT pg_has_role('pg_read_all_settings', 'MEMBER')`) != "t" {
		t.Errorf("wrong grants after:\n%s", output)
	}
	role.Exec(t, "TABLE item_id_seq", "TABLE later")
	wantDenied(t, role, "SELECT nextval('later')")
	servertest.WantNone(t, codes(audit(t, role))+codes(audit(t, role, "--diagnostics")), "broad-read-membership", "cannot-monitor")

	d.Admin.Exec(t, named(d, "GRANT pg_read_all_stats TO $reader"))
	wantText(t, codes(audit(t, d.Reader)), "broad-read-membership")
	servertest.WantNone(t, codes(audit(t, d.Reader, "--diagnostics")), "broad-read-membership")
}
