package queries_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const wrappers = `
	CREATE FUNCTION set_tenant(int) RETURNS text LANGUAGE sql AS $$SELECT set_config('app.tenant', $1::text, true)$$;
	CREATE FUNCTION by_set(int) RETURNS void LANGUAGE plpgsql AS $$BEGIN IF $1 > 0 THEN SET LOCAL app.tenant = 2; END IF; END$$;
	CREATE FUNCTION by_execute(int) RETURNS void LANGUAGE plpgsql AS $$BEGIN EXECUTE 'SET ROLE r' || $1; END$$;
	CREATE FUNCTION by_clause(int) RETURNS int LANGUAGE sql AS 'SELECT 1';
	CREATE FUNCTION by_default(int, text DEFAULT set_tenant(2)) RETURNS int LANGUAGE sql AS 'SELECT 1';
	CREATE SCHEMA inner_schema;
	CREATE FUNCTION inner_schema.signal(int) RETURNS boolean LANGUAGE sql AS 'SELECT pg_cancel_backend($1)';
	CREATE FUNCTION middle(int) RETURNS boolean LANGUAGE plpgsql SET search_path = inner_schema AS 'BEGIN RETURN signal($1); END';
	CREATE FUNCTION outer_wrapper(int) RETURNS boolean STABLE LANGUAGE sql AS 'SELECT middle($1)';
	CREATE VIEW switching AS SELECT set_config('app.tenant', '2', true);
	CREATE FUNCTION by_view(int) RETURNS text LANGUAGE sql AS 'SELECT * FROM switching';
	CREATE FUNCTION step(text, int) RETURNS text LANGUAGE sql AS 'SELECT set_tenant($2)';
	CREATE AGGREGATE by_aggregate(int) (SFUNC = step, STYPE = text);
	CREATE FUNCTION hashes(int) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT min(passwd) FROM pg_shadow); END';
	CREATE DOMAIN snippet AS varchar; CREATE TYPE script AS (id int, lines snippet[]);
	CREATE FUNCTION run(script) RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE $1.lines[1]; RETURN 1; END'`

func TestAFunctionIsJudgedByAllThatItReaches(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, wrappers)
	d.Admin.Exec(t, "ALTER FUNCTION by_clause SET app.tenant = '2'")
	client := servertest.With(d.Reader.URL).HTTP(t)
	for name, reason := range map[string]string{
		"set_tenant": "reaches set_config", "by_set": "changes a setting", "by_execute": "changes a setting", "by_clause": "changes a setting",
		"by_default": "set_tenant, then set_config", "outer_wrapper": "middle, then signal, then pg_cancel_backend, which is volatile",
		"by_view": "switching, then set_config", "by_aggregate": "step, then set_tenant", "hashes": "pg_shadow, which holds credentials",
	} {
		client.SQL(t, "SELECT "+name+"(1)").WantError(t, "Function "+name+" is refused", reason, "--allow-function")
	}
	client.SQL(t, "SELECT (1).set_tenant").WantError(t, "is refused")
	client.SQL(t, "SELECT run('(1,{SELECT 1})')").WantError(t, "SQL given as text")
	servertest.With(d.Reader.URL, "--allow-function=set_tenant").HTTP(t).SQL(t, "SELECT by_default(1), set_tenant(3)").WantRows(t, `[[1,"3"]]`)
}

func TestOrdinaryFunctionsRunUntilTheyChange(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE t AS SELECT 1 AS a;
		CREATE FUNCTION leaf() RETURNS int LANGUAGE sql AS 'SELECT 7';
		CREATE FUNCTION down(n int) RETURNS int LANGUAGE plpgsql SET search_path = public SET work_mem = '8MB' AS $$
			BEGIN -- Not set_config('a', 'b', true), nor EXECUTE.
				RAISE DEBUG 'SET ROLE x; SELECT pg_cancel_backend(1) FROM pg_authid';
				RETURN CASE WHEN n = 0 THEN leaf() + (random() * 0)::int ELSE down(n - 1) END;
			END $$;
		CREATE TYPE period AS (days int[], start date);
		CREATE FUNCTION above(n numeric, p period) RETURNS bigint LANGUAGE plpgsql AS $$
			DECLARE found bigint; BEGIN EXECUTE 'SELECT count(*) FROM t WHERE a > ' || n INTO found; RETURN found; END $$`)
	client := servertest.With(d.Reader.URL).HTTP(t)
	for range 2 {
		client.SQL(t, "SELECT down(3), above(0, NULL)").WantRows(t, "[[7,1]]")
	}
	d.Owner.Exec(t, "CREATE OR REPLACE FUNCTION leaf() RETURNS int LANGUAGE sql AS 'SELECT 8'")
	client.SQL(t, "SELECT down(3)").WantRows(t, "[[8]]")
	d.Owner.Exec(t, "CREATE FUNCTION leaf(int) RETURNS void LANGUAGE sql AS 'SELECT pg_advisory_lock($1)'")
	client.SQL(t, "SELECT down(3)").WantError(t, "leaf, then pg_advisory_lock")
}

func TestExtensionsHarmlessVolatileFunctionsRun(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "CREATE EXTENSION hstore")
	client := servertest.With(d.Reader.URL).HTTP(t)
	for _, name := range []string{"time_bucket_gapfill", "locf", "interpolate", "ST_ClusterKMeans", "ST_GeneratePoints"} {
		d.Admin.Exec(t, "CREATE FUNCTION "+name+"(int) RETURNS int VOLATILE STRICT LANGUAGE internal AS 'int4abs'")
		client.SQL(t, "SELECT "+name+"(-1)").WantError(t, "is refused")
		d.Admin.Exec(t, "ALTER EXTENSION hstore ADD FUNCTION "+name+"(int)")
		client.SQL(t, "SELECT "+name+"(-1)").WantRows(t, "[[1]]")
	}
}

func TestAStatementThatAViewPreparesDoesNotOutliveTheCall(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE FUNCTION prepares() RETURNS int LANGUAGE plpgsql AS 'BEGIN EXECUTE ''PREPARE p AS SELECT 1''; RETURN 1; END';
		CREATE VIEW v AS SELECT prepares()`)
	client := servertest.With(d.Reader.URL, "--pool-size=1").HTTP(t)
	client.SQL(t, "SELECT * FROM v").WantRows(t, "[[1]]")
	client.SQL(t, "SELECT count(*) FROM pg_prepared_statements WHERE from_sql").WantRows(t, "[[0]]")
}
