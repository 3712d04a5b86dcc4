package queries_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestEverySpellingOfACallIsRefused(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	client := servertest.With(d.Owner.URL).HTTP(t)
	for _, sql := range []string{
		"SELECT PG_ADVISORY_LOCK /* c */ (1)",
		`SELECT "pg_advisory_lock"(1)`,
		`SELECT pg_catalog . U&"pg\005fadvisory_lock"(1)`,
		`SELECT U&"pg!005fadvisory_lock" UESCAPE '!' (1)`,
		"SELECT " + d.Name + ".pg_catalog.pg_advisory_lock(1)",
		"SELECT (1::bigint).pg_advisory_lock",
		"SELECT n.pg_advisory_lock FROM unnest('{1}'::bigint[]) n",
		"SELECT * FROM ROWS FROM (pg_advisory_lock(1))",
		"WITH pg_advisory_lock(a) AS (SELECT 1) SELECT pg_advisory_lock(a) FROM pg_advisory_lock",
		"SELECT 1 ORDER BY pg_advisory_lock(1)::text",
		"EXPLAIN ANALYZE SELECT pg_advisory_lock(1)",
		"SELECT E'a'\n'\\'', pg_advisory_lock(1) --'",
	} {
		client.SQL(t, sql).WantError(t, "Function pg_advisory_lock is refused", "read-only", "rollback")
	}
}

func TestWhatARollbackDoesNotUndoIsRefused(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE SEQUENCE s; CREATE TABLE t AS SELECT 1 AS a")
	client := servertest.With(d.Owner.URL).HTTP(t)
	client.SQL(t, "SELECT count(*) FROM t").WantRows(t, "[[1]]")
	// The server is running, and has planned its check, before these exist.
	d.Admin.Exec(t, `CREATE EXTENSION dblink; CREATE EXTENSION tablefunc; CREATE EXTENSION pg_trgm; CREATE EXTENSION pg_prewarm;
		CREATE FUNCTION random(bigint) RETURNS void LANGUAGE internal AS 'pg_advisory_lock_int8';
		CREATE FUNCTION pivot(text) RETURNS SETOF record STABLE LANGUAGE c AS '$libdir/tablefunc', 'crosstab';
		CREATE FUNCTION `+strings.Repeat("x", 63)+`(bigint) RETURNS void LANGUAGE internal AS 'pg_advisory_lock_int8'`)
	for call, reason := range map[string]string{
		"lo_create(0)": "volatile", "pg_notify('a', 'b')": "volatile", "setseed(0)": "volatile", "nextval('s')": "volatile",
		"pg_cancel_backend(0)": "volatile", "pg_stat_reset()": "volatile", "dblink_exec('', '')": "volatile",
		"set_limit(0.1)": "volatile", "pg_prewarm('t')": "volatile", "random(1::bigint)": "volatile",
		"txid_current()": "transaction ID", "ts_stat('')": "SQL given as text", "ts_rewrite('a', '')": "SQL given as text",
		"cursor_to_xml('', 1, true, true, '')": "SQL given as text", "query_to_xmlschema('', true, true, '')": "SQL given as text",
		"crosstab2('')": "SQL given as text", "connectby('', '', '', '', 0)": "SQL given as text", "pivot('')": "SQL given as text",
	} {
		name, _, _ := strings.Cut(call, "(")
		client.SQL(t, "SELECT "+call).WantError(t, "Function "+name+" is refused", reason)
	}
	client.SQL(t, "SELECT "+strings.Repeat("x", 70)+"(1)").WantError(t, "is refused")
	client.SQL(t, "SELECT ('s'::regclass).nextval").WantError(t, "read-only")
	client.SQL(t, "SELECT * FROM t FOR UPDATE").WantError(t, "read-only")
	client.SQL(t, "SELECT is_called FROM s").WantRows(t, "[[false]]")
}

func TestAnOperatorCanAllowAFunction(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t).Reader.URL, "--allow-function", "Query_To_XML", "--allow-function", "pg_catalog.setseed").HTTP(t)
	client.SQL(t, "SELECT query_to_xml('SELECT 7 AS n', true, true, ''), setseed(0)").Want(t, "<n>7</n>")
	client.SQL(t, "SELECT pg_advisory_lock(1)").WantError(t, "is refused")
}

func TestOrdinaryReadsAreNotRefused(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE m AS SELECT 1 AS currval, 2 AS nextval, 3 AS setval, 4 AS set_config, 5 AS update, 6 AS "into";
		CREATE FUNCTION twice(int) RETURNS int VOLATILE LANGUAGE plpgsql AS 'BEGIN RETURN $1 * 2; END';
		CREATE SCHEMA own; CREATE FUNCTION own.setseed(int) RETURNS int VOLATILE LANGUAGE sql AS 'SELECT 9'`)
	d.Admin.Exec(t, "CREATE EXTENSION pg_trgm; CREATE EXTENSION tsm_system_rows; CREATE EXTENSION hstore")
	client := servertest.With(d.Reader.URL).HTTP(t)
	for sql, want := range map[string]string{
		"SELECT m.currval, m.nextval, m.setval, m.set_config, update, m.into FROM m":       "[[1,2,3,4,5,6]]",
		"SELECT twice(2), (3).twice, own.setseed(1)":                                       "[[4,6,9]]",
		"SELECT 'word' % 'words', 'a=>1'::hstore ? 'a'":                                    "[[true,true]]",
		"SELECT a.update FROM m a TABLESAMPLE system(100), m b TABLESAMPLE system_rows(1)": "[[5]]",
		"WITH setseed(n) AS (SELECT 1) SELECT * FROM setseed AS lo_create(k)":              "[[1]]",
		"SELECT pg_sleep(0)::text, pg_is_in_recovery(), count(*) > 0 FROM pg_locks":        `[["",false,true]]`,
		"SELECT FROM m": "[[]]",
	} {
		client.SQL(t, sql).WantRows(t, want)
	}
}

func TestNothingOutlivesACall(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE t (a int);
		CREATE VIEW locking AS SELECT pg_advisory_lock(7)::text;
		CREATE FUNCTION run(text) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE $1; RETURN 1; END'`)
	client := servertest.With(d.Owner.URL, "--pool-size", "1", "--allow-function", "run").HTTP(t)
	const state = `SELECT current_setting('work_mem'), current_setting('search_path'), current_setting('DateStyle'), current_user,
		(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()), (SELECT count(*) FROM pg_cursors WHERE name <> ''),
		(SELECT count(*) FROM pg_prepared_statements WHERE from_sql), (SELECT count(*) FROM pg_listening_channels()), (SELECT count(*) FROM t)`
	clean := client.SQL(t, state)
	clean.Want(t)
	for sql, succeeds := range map[string]bool{
		"SELECT * FROM locking":                                                     true,
		"SELECT 1 / (length(pg_advisory_lock) * 0) FROM locking":                    false,
		"SELECT run('SET work_mem = 77; SET search_path = x; SET DateStyle = SQL')": true,
		"SELECT run('DECLARE c CURSOR WITH HOLD FOR SELECT 1; LISTEN x')":           true,
		"SELECT run('PREPARE p AS SELECT 1')":                                       true,
		"SELECT run('DEALLOCATE ALL')":                                              true,
		"SELECT run('CREATE TEMP TABLE scratch (a int)')":                           false,
		"SELECT run('INSERT INTO t VALUES (1)')":                                    false,
		"SELECT run('SET transaction_read_only = off; INSERT INTO t VALUES (1)')":   false,
	} {
		if reply := client.SQL(t, sql); reply.IsError == succeeds {
			t.Errorf("%s: %s", sql, reply.Text)
		}
		if after := client.SQL(t, state); after.Text != clean.Text {
			t.Errorf("after %s:\n%s\nwant\n%s", sql, after.Text, clean.Text)
		}
	}
	if open := d.Admin.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE xact_start IS NOT NULL AND usename = '"+d.Owner.Role+"'"); open != "0" {
		t.Errorf("%s transactions are open", open)
	}
}

func TestAPrivilegedRoleIsRefusedAtConnect(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	group := d.NewRole(t, "group", "IN ROLE pg_execute_server_program")
	for url, what := range map[string]string{
		d.Admin.URL: "is a superuser",
		d.NewRole(t, "files", "IN ROLE pg_read_server_files").URL:                     "a member of pg_read_server_files",
		d.NewRole(t, "nested", "NOINHERIT IN ROLE "+group.Role).URL:                   "a member of pg_execute_server_program",
		d.NewRole(t, "deputy", "IN ROLE "+d.NewRole(t, "boss", "SUPERUSER").Role).URL: "a member of the superuser",
	} {
		for _, args := range [][]string{{"--port", "0", url}, {"invoke", "list_schemas", url}} {
			exit := servertest.With(args...).Run(t)
			if exit.Status != 1 || !strings.Contains(exit.Stderr, what) || !strings.Contains(exit.Stderr, "pgreadonly setup | psql") {
				t.Errorf("want %q, got %+v", what, exit)
			}
		}
	}
	client := servertest.With(d.Admin.URL, "--allow-superuser").HTTP(t)
	client.SQL(t, "SELECT 1").WantRows(t, "[[1]]")
	client.SQL(t, "SELECT pg_read_file('PG_VERSION')").WantError(t, "is refused")
}

func TestLookalikesOfPostgreSQLsOwnChangeNothing(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TYPE mood AS ENUM ('ok'); CREATE TABLE a (id int PRIMARY KEY, mood mood, doc json); INSERT INTO a VALUES (1, 'ok', '1');
		CREATE SCHEMA fake; CREATE TABLE b (id int PRIMARY KEY REFERENCES a); COMMENT ON TABLE b IS 'About a'`)
	answers := func() (texts []string) {
		client := servertest.With(d.Reader.URL).HTTP(t)
		client.SQL(t, "SELECT pg_catalog.pg_try_advisory_lock(1)").WantError(t, "is refused")
		client.SQL(t, "SELECT mood FROM aa").WantError(t, "Did you mean a?")
		for _, reply := range []servertest.Reply{
			client.SQL(t, "SELECT mood, pg_catalog.abs(id) FROM a"),
			client.Call(t, "list_schemas", nil),
			client.Call(t, "list_tables", servertest.Args{"search": "about moods"}),
			client.Call(t, "describe_table", servertest.Args{"table_name": "a, b"}),
			client.Call(t, "sample_rows", servertest.Args{"table_name": "a", "profile": true}),
		} {
			reply.Want(t)
			texts = append(texts, reply.Text)
		}
		return texts
	}
	before := strings.Join(answers(), "\n")
	// Every operator and function gets a namesake that fails, ahead of pg_catalog on the path.
	d.Admin.Exec(t, `CREATE EXTENSION intarray;
		ALTER ROLE `+d.Reader.Role+` SET search_path = public, fake, pg_catalog;
		DO $$ DECLARE f record; BEGIN
			FOR f IN SELECT p.oid, proname, oidvectortypes(proargtypes) AS types FROM pg_proc p WHERE pronamespace = 'pg_catalog'::regnamespace LOOP BEGIN
				EXECUTE format('CREATE FUNCTION fake.%I(%s) RETURNS boolean LANGUAGE plpgsql AS %L', f.proname, f.types, 'BEGIN RAISE ''fake''; END');
			EXCEPTION WHEN OTHERS THEN END; END LOOP;
			FOR f IN SELECT * FROM pg_operator WHERE oprnamespace = 'pg_catalog'::regnamespace AND oprkind = 'b' LOOP BEGIN
				EXECUTE format('CREATE OPERATOR fake.%s (LEFTARG = %s, RIGHTARG = %s, FUNCTION = fake.%I)',
					f.oprname, f.oprleft::regtype, f.oprright::regtype, (SELECT proname FROM pg_proc WHERE oid = f.oprcode));
			EXCEPTION WHEN OTHERS THEN END; END LOOP;
		END $$`)
	if _, err := d.Reader.Try("SELECT 'a'::name = 'a'::name"); err == nil {
		t.Fatal("the lookalikes are not in effect")
	}
	if after := strings.Join(answers(), "\n"); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
