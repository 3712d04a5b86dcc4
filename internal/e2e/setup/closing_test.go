package setup_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/secret"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
	"github.com/pgreadonly/pgreadonly/setup"
)

const members = `CREATE TABLE member (id int, name text, "passwordHash" text, password_changed_at date, salary int);
	INSERT INTO member VALUES (1, 'Ann', 'h4sh', now(), 5); CREATE TABLE note (id int, body text);`

const tenants = `CREATE SCHEMA app; CREATE TABLE app.doc (tenant int) PARTITION BY LIST (tenant);
	CREATE TABLE app.doc_1 PARTITION OF app.doc FOR VALUES IN (1) PARTITION BY LIST (tenant);
	CREATE TABLE doc_1a PARTITION OF app.doc_1 DEFAULT; INSERT INTO app.doc VALUES (1);
	ALTER TABLE app.doc ENABLE ROW LEVEL SECURITY; CREATE VIEW app.docs AS TABLE app.doc;`

func TestViewsThatReachAClosedColumnStayClosed(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members, `
		CREATE VIEW renamed AS SELECT "passwordHash" AS h FROM member;
		CREATE VIEW filtered AS SELECT id FROM note WHERE EXISTS (SELECT FROM member WHERE "passwordHash" LIKE 'a%');
		CREATE VIEW whole AS SELECT m.id, to_jsonb(m) FROM member m;
		CREATE VIEW joined AS SELECT j::text FROM (member JOIN note USING (id)) j;
		CREATE VIEW deep AS WITH w AS (SELECT id FROM whole) TABLE w;
		CREATE MATERIALIZED VIEW deeper AS TABLE deep;
		CREATE FUNCTION inner_f() RETURNS text LANGUAGE sql AS 'SELECT m::text FROM public.member m';
		CREATE FUNCTION outer_f() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN public.inner_f(); END';
		CREATE MATERIALIZED VIEW computed AS SELECT outer_f();
		CREATE SCHEMA private; CREATE TABLE private.login (id int, api_key text);
		CREATE FUNCTION private.f() RETURNS text LANGUAGE sql SECURITY DEFINER AS 'SELECT api_key FROM private.login';
		CREATE VIEW defined AS SELECT private.f(); CREATE VIEW outside AS SELECT api_key AS k FROM private.login;
		CREATE VIEW labelled AS SELECT id, body AS token FROM note; CREATE VIEW relabelled AS SELECT token AS t FROM labelled;
		CREATE VIEW names AS SELECT name, password_changed_at FROM member; CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM member;
		CREATE VIEW ids AS SELECT id FROM private.login; CREATE VIEW roles AS SELECT rolname FROM pg_roles;
		CREATE VIEW notes AS SELECT to_jsonb(n) FROM note n JOIN member USING (id)`)
	d.Admin.Exec(t, "CREATE VIEW hashes AS SELECT a::text FROM pg_authid a")
	wantText(t, apply(t, d, d.Admin), `Closed public.member."passwordHash".`, "Closed public.deeper: it reads what is closed in public.member.")

	role := readonly(d)
	role.Exec(t, "SELECT id, name, password_changed_at FROM member", "TABLE names", "TABLE total", "TABLE ids", "TABLE roles", "TABLE notes",
		"SELECT id FROM labelled")
	wantDenied(t, role, `SELECT "passwordHash" FROM member`, "SELECT m FROM member m", "SELECT token FROM labelled")
	for view := range strings.FieldsSeq("renamed filtered whole joined deep deeper computed defined outside relabelled hashes") {
		wantDenied(t, role, "SELECT count(*) FROM "+view)
	}
	servertest.WantNone(t, apply(t, d, d.Admin), "Changed", "Closed")
}

func TestChildrenOfATableWithClosedColumns(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members, `CREATE TABLE boss (bonus int) INHERITS (member);
		CREATE TABLE event (day int, ip text, token text) PARTITION BY LIST (day);
		CREATE TABLE event_1 (token text, ip text, day int); ALTER TABLE event ATTACH PARTITION event_1 FOR VALUES IN (1)`)
	wantText(t, stop(t, d, d.Admin, "hide=public.event_1"), "also read through public.event")
	wantText(t, apply(t, d, d.Admin, "hide=public.member.salary, public.event.ip,public.boss.bonus"), "no default privileges")
	d.Owner.Exec(t, "CREATE TABLE event_2 PARTITION OF event DEFAULT")
	readonly(d).Exec(t, "SELECT name FROM boss", "SELECT day FROM event_1")
	wantDenied(t, readonly(d), "SELECT salary FROM boss", `SELECT "passwordHash" FROM boss`, "SELECT bonus FROM boss",
		"SELECT ip FROM event_1", "SELECT token FROM event_1", "SELECT token FROM event_2")
}

func TestNoWayRoundRowSecurityIsOpened(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, tenants, `CREATE MATERIALIZED VIEW app.stored AS TABLE app.doc; CREATE VIEW app.part AS TABLE doc_1a;
		CREATE TABLE app.base (a int); CREATE TABLE app.middle () INHERITS (app.base); CREATE TABLE app.leaf () INHERITS (app.middle);
		ALTER TABLE app.middle ENABLE ROW LEVEL SECURITY`)
	open, closed := "app.doc app.middle", "app.doc_1 doc_1a app.docs app.stored app.part app.base app.leaf app.doc_2"
	if d.HasVersion(t, 15) {
		d.Owner.Exec(t, `CREATE VIEW app.mine WITH (security_invoker = on) AS TABLE app.doc; CREATE VIEW app.over_mine AS TABLE app.mine;
			CREATE MATERIALIZED VIEW app.stored_mine AS TABLE app.over_mine`)
		open, closed = open+" app.mine app.over_mine", closed+" app.stored_mine"
	}
	wantText(t, apply(t, d, d.Admin, "schemas=app,public"), "Closed app.docs: it would skip the row security of app.doc.", "-v 'open=app.*'")
	d.Owner.Exec(t, "CREATE TABLE app.doc_2 PARTITION OF app.doc DEFAULT; CREATE TABLE app.later (id int, secret text)")
	role := readonly(d)
	wantDenied(t, role, "SELECT id FROM app.later")

	servertest.WantNone(t, apply(t, d, d.Admin), "Changed", "Closed")
	apply(t, d, d.Admin, "open=app.*")
	role.Exec(t, "SELECT id FROM app.later")
	wantDenied(t, role, "SELECT secret FROM app.later")
	for name := range strings.FieldsSeq(open) {
		if n := role.Value(t, "SELECT count(*) FROM "+name); n != "0" {
			t.Errorf("%s shows %s rows", name, n)
		}
	}
	for name := range strings.FieldsSeq(closed) {
		wantDenied(t, role, "SELECT count(*) FROM "+name)
	}
	if got := codes(audit(t, role)); got != "" {
		t.Errorf("doctor finds %q", got)
	}
}

func TestADomainCountsAsItsBaseType(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE DOMAIN grams AS int; CREATE DOMAIN digest AS text; CREATE TABLE recipe (salt grams, secret digest)")
	apply(t, d, d.Admin)
	readonly(d).Exec(t, "SELECT salt FROM recipe")
	wantDenied(t, readonly(d), "SELECT secret FROM recipe")
}

func TestHideAndOpen(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members, tenants, `CREATE TABLE "Odd, ""T""" ("a.b" int, c int); CREATE VIEW pay AS SELECT salary FROM member;
		CREATE VIEW notes AS SELECT count(*) FROM note; CREATE VIEW hashes AS SELECT "passwordHash" AS h FROM member`)
	for _, bad := range []string{"hide=member", "hide=public.Member", "open=public.member.nope", "hide=public.*", "open=pg_catalog.pg_authid"} {
		_, name, _ := strings.Cut(bad, "=")
		wantText(t, stop(t, d, d.Admin, bad), "There is no "+name+" to ")
	}
	wantText(t, apply(t, d, d.Admin, `hide=public.member.salary, public.note,public."Odd, ""T"""."a.b",`,
		"open=public.member.passwordHash,app.docs,public.note.id"), "--show-column")
	role := readonly(d)
	role.Exec(t, `SELECT "passwordHash" FROM member`, "TABLE hashes", "TABLE app.docs", "SELECT id FROM note", `SELECT c FROM "Odd, ""T"""`)
	wantDenied(t, role, "SELECT salary FROM member", "TABLE pay", "SELECT body FROM note", "TABLE notes", `TABLE "Odd, ""T"""`, "TABLE app.doc")

	output := apply(t, d, d.Admin, "open=public.member")
	wantText(t, output, "public.member is open only in part", `-v open='public.member."passwordHash"'`)
	servertest.WantNone(t, output, "Other schemas where it can read")
	role.Exec(t, "SELECT salary FROM member")
	wantDenied(t, role, `SELECT "passwordHash" FROM member`, "TABLE hashes", "TABLE app.docs", "SELECT body FROM note")
}

func TestPublicLosesWhatIsClosedAndOtherRolesKeepIt(t *testing.T) {
	t.Parallel()
	d := isolated(t, members, tenants, `GRANT SELECT ON member, doc_1a TO PUBLIC; GRANT SELECT (body) ON note TO PUBLIC`)
	app := d.NewRole(t, "app", "")
	apply(t, d, d.Admin, "hide=public.note.body")
	reads := []string{"TABLE member", "TABLE doc_1a", "SELECT body FROM note"}
	wantDenied(t, readonly(d), reads...)
	app.Exec(t, reads...)
	readonly(d).Exec(t, "SELECT name FROM member", "SELECT id FROM note")
}

func TestLaterRunLoosensNothing(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members, `CREATE SCHEMA a; CREATE TABLE a.t (id int); CREATE SCHEMA b; CREATE TABLE b.t (id int);
		CREATE SCHEMA c; CREATE TABLE c.t (id int)`)
	apply(t, d, d.Admin, "schemas=public,a", "hide=public.member.salary")
	d.Admin.Exec(t, named(d, `REVOKE SELECT ON note FROM $role; REVOKE USAGE ON SCHEMA a FROM $role;
		ALTER DEFAULT PRIVILEGES FOR ROLE $owner IN SCHEMA a REVOKE SELECT ON TABLES FROM $role;
		REVOKE CONNECT ON DATABASE $db FROM $role; ALTER ROLE $role NOLOGIN CONNECTION LIMIT 3; ALTER ROLE $role SET statement_timeout = '1s';
		ALTER ROLE $role SET temp_file_limit = '5MB'`))
	settings := named(d, "SELECT rolconfig FROM pg_roles WHERE rolname = '$role'")
	before := snapshot(t, d) + d.Admin.Value(t, settings)
	output := apply(t, d, d.Admin, "schemas=public,a", "readonly_password=")
	if after := snapshot(t, d) + d.Admin.Value(t, settings); after != before {
		t.Errorf("the run changed\n%s\ninto\n%s", before, after)
	}
	servertest.WantNone(t, output, "Changed", "Closed", "Set ")

	d.Admin.Exec(t, named(d, "ALTER ROLE $role LOGIN"))
	d.Owner.Exec(t, "CREATE TABLE later (id int, ssn bigint); CREATE VIEW pay AS SELECT salary FROM member; CREATE VIEW notes AS TABLE note")
	wantText(t, apply(t, d, d.Admin, "schemas=b"), "Closed public.later.ssn.", "Closed public.pay", "Closed public.notes", "opened in database "+d.Name+": b.")
	readonly(d).Exec(t, "TABLE b.t", "SELECT id FROM later")
	wantDenied(t, readonly(d), "TABLE note", "TABLE a.t", "TABLE c.t", "SELECT ssn FROM later", "TABLE pay", "TABLE notes")
}

// earlierRole makes the role as the first release's script did, with schemas=public,app.
const earlierRole = `CREATE ROLE $role LOGIN PASSWORD '` + password + `'; COMMENT ON ROLE $role IS 'Read-only role made by pgreadonly setup';
	ALTER ROLE $role SET default_transaction_read_only = on; ALTER ROLE $role SET statement_timeout = '15s';
	ALTER ROLE $role SET idle_in_transaction_session_timeout = '30s'; GRANT CONNECT ON DATABASE $db TO $role;
	GRANT USAGE ON SCHEMA public, app TO $role; GRANT SELECT ON ALL TABLES IN SCHEMA public, app TO $role;
	ALTER DEFAULT PRIVILEGES FOR ROLE $owner IN SCHEMA public, app GRANT SELECT ON TABLES TO $role`

func TestLaterRunUpgradesARoleOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, members, tenants, `CREATE VIEW whole AS SELECT to_jsonb(m) FROM member m;
		CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext; CREATE TABLE contact (email ext.citext)`)
	d.Admin.Exec(t, named(d, earlierRole))
	role := readonly(d)
	const old = "extension-not-usable! secret-columns reaches-closed-data skips-row-security future-read-rights no-temp-file-limit no-connection-limit"
	findings := audit(t, role)
	if got := codes(findings); got != old {
		t.Errorf("before, doctor finds %q", got)
	}
	servertest.WantNone(t, fmt.Sprint(findings), "ALL TABLES")

	wantText(t, apply(t, d, d.Admin, "readonly_password="), "Changed: REVOKE SELECT ON TABLE", "Changed: GRANT SELECT (id, name, password_changed_at, salary)",
		"Changed: ALTER DEFAULT PRIVILEGES", "Changed: GRANT USAGE ON SCHEMA ext", "CONNECTION LIMIT", "temp_file_limit")
	if got := codes(audit(t, role)); got != "extension-functions" {
		t.Errorf("afterwards, doctor finds %q", got)
	}
	role.Exec(t, "SELECT name FROM member", "TABLE app.doc", "TABLE note")
	wantDenied(t, role, "TABLE member", "TABLE whole", "TABLE doc_1a", "TABLE app.docs")
}

func TestScriptAndServerJudgeNamesAlike(t *testing.T) {
	t.Parallel()
	corpus, err := os.ReadFile(pgtest.Root() + "/internal/secret/testdata/columns.txt")
	servertest.Check(t, err)
	var names []string
	for _, list := range regexp.MustCompile(`(?m): (.*)$`).FindAllStringSubmatch(string(corpus), -1) {
		names = append(names, strings.Split(list[1], ", ")...)
	}
	words := regexp.MustCompile(`[a-z]+`).FindAllString(setup.Part("secret_names"), -1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 1200 {
		var parts []string
		for range 1 + random.IntN(3) {
			word := words[random.IntN(len(words))]
			parts = append(parts, []string{word, strings.ToUpper(word), strings.ToUpper(word[:1]) + word[1:]}[random.IntN(3)])
		}
		names = append(names, strings.Join(parts, []string{"_", "", " ", "2", "é"}[random.IntN(5)]))
	}

	d := pgtest.New(t)
	for i, typeName := range []string{"varchar(9)[]", "numeric(16,0)", "timestamptz", "double precision", "uuid"} {
		var columns []string
		seen := map[string]bool{}
		for _, name := range names {
			if !seen[name] {
				seen[name], columns = true, append(columns, pgx.Identifier{name}.Sanitize()+" "+typeName)
			}
		}
		d.Owner.Exec(t, fmt.Sprintf("CREATE TABLE t%d (%s)", i, strings.Join(columns, ", ")))
	}
	apply(t, d, d.Admin)
	closed := 0
	for line := range strings.SplitSeq(readonly(d).Value(t, `SELECT string_agg(concat_ws('|', attname, format_type(atttypid, atttypmod),
			has_column_privilege(attrelid, attnum, 'SELECT')), E'\n')
		FROM pg_attribute WHERE attnum > 0 AND attrelid::regclass::text ~ '^t\d$'`), "\n") {
		column := strings.Split(line, "|")
		if column[2] == "f" {
			closed++
		}
		if secret.Looks(column[0], column[1]) != (column[2] == "f") {
			t.Errorf("the server disagrees with the script on name|type|readable %s", line)
		}
	}
	if closed < 300 {
		t.Errorf("only %d columns were closed", closed)
	}
}
