package queries_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const accounts = `CREATE DOMAIN digest AS text;
	CREATE TABLE account (id int, name text, "passwordHash" digest, api_key text, ssn bigint, password_changed_at date);
	INSERT INTO account VALUES (1, 'ann', 'S3CRET', 'S3CRET', 987654321, '2030-01-02'), (2, 'bob', 'S3CRET', NULL, 987654321, NULL);
	CREATE TABLE device AS SELECT 1 AS id, 'S3CRET'::text AS api_key, '{"token": "kept"}'::jsonb AS settings; ANALYZE;
	CREATE FUNCTION devices() RETURNS SETOF device LANGUAGE sql AS 'TABLE device';
	CREATE FUNCTION logins() RETURNS TABLE (id int, pwd text) LANGUAGE sql AS 'SELECT id, api_key FROM device'`

func TestNoWayOfSelectingASecretColumnShowsIt(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t, accounts).Reader.URL).HTTP(t)
	for sql, rows := range map[string]string{
		"SELECT * FROM account WHERE id = 1":                                                         `[[1,"ann","[hidden]","[hidden]","[hidden]","2030-01-02"]]`,
		"SELECT api_key AS k, lower(api_key), lower(name) FROM account ORDER BY id":                  `[["[hidden]","[hidden]","ann"],[null,null,"bob"]]`,
		`SELECT max("passwordHash"), max(ssn), count(ssn) FROM account`:                              `[["[hidden]","[hidden]",2]]`,
		"SELECT c, b FROM account a (a, b, c) WHERE a = 1":                                           `[["[hidden]","ann"]]`,
		"WITH k AS (SELECT api_key || '' AS v FROM device) SELECT * FROM k":                          `[["[hidden]"]]`,
		"SELECT 'x' UNION ALL SELECT api_key FROM device":                                            `[["[hidden]"],["[hidden]"]]`,
		"SELECT d, d::text, ARRAY[api_key] FROM device d":                                            `[["[hidden]","[hidden]","[hidden]"]]`,
		"SELECT json_agg(t) FROM (SELECT * FROM device) t":                                           `[[[{"id":1,"api_key":"[hidden]","settings":{"token":"kept"}}]]]`,
		"SELECT to_jsonb(t) FROM (SELECT id, api_key AS k FROM device) t":                            `[[{"k":"[hidden]","id":1}]]`,
		"SELECT settings ->> 'token', settings #>> '{token}' AS t FROM device":                       `[["[hidden]","[hidden]"]]`,
		"SELECT jsonb_extract_path_text(settings, 'token'), settings #>> ARRAY['token'] FROM device": `[["[hidden]","[hidden]"]]`,
		"SELECT jsonb_path_query_first(settings, '$.token'), coalesce(NULL, 'token') FROM device":    `[["[hidden]","token"]]`,
		"SELECT api_key AS k, to_json(d) FROM devices() d":                                           `[["[hidden]",{"id":1,"api_key":"[hidden]","settings":{"token":"kept"}}]]`,
		"SELECT id, lower(pwd) FROM logins()":                                                        `[[1,"[hidden]"]]`,
		"SELECT to_jsonb(d) -> 'api_key' FROM device d":                                              `[["[hidden]"]]`,
		"SELECT e.* FROM device d, jsonb_each(to_jsonb(d)) e WHERE key = 'api_key'":                  `[["api_key","[hidden]"]]`,
		"SELECT v.* FROM device, LATERAL (VALUES ('a', api_key)) v (k, v)":                           `[["a","[hidden]"]]`,
		"SELECT v.* FROM device, LATERAL (VALUES (api_key)) v":                                       `[["[hidden]"]]`,
		"SELECT * FROM (SELECT id, trim(api_key), CAST(api_key || '' AS varchar) FROM device) t":     `[[1,"[hidden]","[hidden]"]]`,
		"SELECT * FROM (SELECT name FROM account WHERE false UNION SELECT api_key FROM device) t":    `[["[hidden]"]]`,
		"SELECT max(ssn::float8), max(ssn >> 0) FROM account":                                        `[["[hidden]","[hidden]"]]`,
		"SELECT settings ->> 'token' AS token FROM device":                                           `[["[hidden]"]]`,
	} {
		reply := client.SQL(t, sql)
		reply.WantRows(t, rows)
		reply.Want(t, "--show-column")
	}
	for _, sql := range []string{
		"SELECT * FROM pg_stats WHERE tablename = 'account'",
		"SELECT most_common_vals::text AS v FROM pg_stats WHERE tablename = 'account'",
		"SELECT api_key::int FROM device",
		"SELECT current_setting(api_key) FROM device",
		"SELECT to_tsquery(api_key || ' &') FROM device",
	} {
		reply := client.SQL(t, sql)
		servertest.WantAll(t, reply.Text, "[hidden]")
		reply.WantNone(t, "S3CRET", "987654321")
	}
}

func TestTheStatisticsOfAnIndexedExpressionAreHidden(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts, `CREATE INDEX ON account (upper("passwordHash")); ANALYZE`)
	client := servertest.With(d.Owner.URL).HTTP(t)
	for _, columns := range []string{"*", "attname, most_common_vals"} {
		reply := client.SQL(t, "SELECT "+columns+" FROM pg_stats WHERE schemaname = 'public'")
		reply.Want(t, `"upper"`)
		reply.WantNone(t, "S3CRET")
	}
}

func TestWhatOnlyTellsAboutASecretColumnShows(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t, accounts).Reader.URL).HTTP(t)
	for sql, rows := range map[string]string{
		"SELECT count(api_key) AS api_key, max(length(api_key)), bool_or(api_key = '') FROM account":                 `[[1,6,false]]`,
		"SELECT name, CASE WHEN api_key IS NULL THEN 'none' ELSE 'set' END FROM account WHERE api_key > ''":          `[["ann","set"]]`,
		"SELECT token, count(*) AS pin FROM regexp_split_to_table('a a', ' ') token GROUP BY 1":                      `[["a",2]]`,
		"SELECT unnest(string_to_array(name, ' ')) AS token FROM account WHERE id = 1":                               `[["ann"]]`,
		"SELECT sum((ssn > 0)::int), min(CASE api_key WHEN '' THEN 'none' ELSE 'set' END) FROM account":              `[[2,"set"]]`,
		"SELECT json_build_object('live', api_key LIKE 'S%') FROM device":                                            `[[{"live":true}]]`,
		"SELECT to_jsonb(d) - 'api_key' - 'settings' FROM device d":                                                  `[[{"id":1}]]`,
		"SELECT to_jsonb(a) -> 'name', to_jsonb(a) ->> 'name', position('C' IN api_key) FROM account a WHERE id = 1": `[["ann","ann",3]]`,
		"SELECT name AS password FROM account WHERE id = 1":                                                          `[["ann"]]`,
		"SELECT row_to_json(t) FROM (SELECT id, settings FROM device) t":                                             `[[{"id":1,"settings":{"token":"kept"}}]]`,
		"SELECT attname, histogram_bounds FROM pg_stats WHERE tablename = 'account' AND attname = 'name'":            `[["name","{ann,bob}"]]`,
		"SELECT string_agg(name, ',' ORDER BY api_key) FILTER (WHERE ssn > 0) FROM account WHERE id IN (1,2)":        `[["ann,bob"]]`,
	} {
		reply := client.SQL(t, sql)
		reply.WantRows(t, rows)
		reply.WantNone(t, "hidden")
	}
}

func TestAnOperatorCanShowAColumn(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts)
	const sql = "SELECT a.api_key, d.api_key, ssn FROM account a JOIN device d USING (id)"
	servertest.With(d.Reader.URL, "--show-column=api_key").HTTP(t).SQL(t, sql).WantRows(t, `[["S3CRET","S3CRET","[hidden]"]]`)
	client := servertest.With(d.Reader.URL, "--show-column=device.api_key,public.account.ssn").HTTP(t)
	client.SQL(t, sql).WantRows(t, `[["[hidden]","S3CRET",987654321]]`)
	client.SQL(t, "SELECT * FROM device").Want(t, "S3CRET")
}

func TestTheCatalogsThatHoldCredentialsAreRefusedHoweverReached(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, `GRANT SELECT ON pg_authid, pg_shadow TO `+d.Reader.Role+`;
		CREATE VIEW direct AS SELECT rolpassword AS r FROM pg_authid; CREATE VIEW nested AS SELECT * FROM direct;
		CREATE MATERIALIZED VIEW copied AS SELECT passwd AS p FROM pg_shadow;
		CREATE FUNCTION hash() RETURNS text LANGUAGE sql AS 'SELECT min(passwd) FROM pg_shadow'; CREATE VIEW calling AS SELECT hash();
		CREATE VIEW plain AS SELECT rolname AS r FROM pg_roles; CREATE VIEW changing AS SELECT ''::text AS r;
		CREATE SCHEMA back; CREATE VIEW back.api AS TABLE direct; CREATE VIEW api AS TABLE back.api;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO `+d.Reader.Role)
	client := servertest.With(d.Reader.URL).HTTP(t)
	client.SQL(t, "SELECT count(*) > 0 FROM plain, changing, pg_user").WantRows(t, "[[true]]")
	d.Admin.Exec(t, "CREATE OR REPLACE VIEW changing AS SELECT r COLLATE \"default\" FROM direct")
	for _, from := range []string{
		"pg_authid", `pg_catalog."pg_shadow"`, `U&"pg\005Fauthid"`, "(TABLE PG_AUTHID) a", "pg_user_mappings", "pg_subscription", "pg_statistic",
		"information_schema.user_mapping_options", "direct", "public.nested", "copied", "calling", "api", "changing",
		"table_to_xml('pg_authid', true, true, '')", "schema_to_xml('pg_catalog', true, true, '')", "database_to_xml_and_xmlschema(true, true, '')",
	} {
		client.SQL(t, "SELECT * FROM "+from).WantError(t, "is refused")
	}
	for _, table := range []string{"pg_authid", "nested"} {
		for _, profile := range []bool{false, true} {
			client.Call(t, "sample_rows", servertest.Args{"table_name": table, "profile": profile}).WantError(t, "holds credentials")
		}
	}
}

func TestOtherSessionsSQLIsRefusedToARoleThatSeesIt(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE VIEW busy AS SELECT query FROM pg_stat_activity; CREATE VIEW raw AS SELECT query FROM pg_stat_get_activity(NULL)")
	client := servertest.With(d.Reader.URL).HTTP(t)
	ways := []string{"pg_stat_activity", "busy", "raw", "pg_stat_get_activity(NULL)", "pg_stat_get_backend_activity(1)"}
	for _, from := range ways {
		client.SQL(t, "SELECT count(*) > 0 FROM "+from).WantRows(t, "[[true]]")
	}
	d.Admin.Exec(t, "GRANT pg_read_all_stats TO "+d.Reader.Role)
	for _, from := range ways {
		client.SQL(t, "SELECT * FROM "+from).WantError(t, "other sessions' SQL", "diagnose")
	}
}
