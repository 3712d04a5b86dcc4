package explore_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func profiled(name string) servertest.Args {
	return servertest.Args{"table_name": name, "profile": true, "row_limit": 500}
}

func TestProfileIsExactOnASmallTable(t *testing.T) {
	_, client := serve(t, `CREATE TYPE level AS ENUM ('low', 'high');
		CREATE TABLE t (n numeric, word text COLLATE "POSIX", level level, yes boolean, doc json, nothing date); CREATE TABLE empty (a int); CREATE TABLE bare ();
		INSERT INTO t VALUES (10.50, 'b', 'high', true, '{"a": 1}'), (9, 'b', 'low', true, '{"a": 1}'), (9, '', NULL, false, '[]'), (NULL, 'a', NULL, NULL, NULL)`)
	client.Call(t, "sample_rows", profiled("t")).Want(t, `"truncated":false,"profile":{"exact":true,"basis":"all rows","rows":4,"columns":[`+
		`{"name":"n","nullShare":0.25,"distinct":2,"min":9,"max":10.50,"commonest":[[9,2],[10.50,1]]},`+
		`{"name":"word","nullShare":0,"distinct":3,"min":"","max":"b","commonest":[["b",2],["",1],["a",1]]},`+
		`{"name":"level","nullShare":0.5,"distinct":2,"min":"low","max":"high","commonest":[["low",1],["high",1]]},`+
		`{"name":"yes","nullShare":0.25,"distinct":2,"min":false,"max":true,"commonest":[[true,2],[false,1]]},`+
		`{"name":"doc","nullShare":0.25,"distinct":2,"commonest":[[{"a":1},2],[[],1]],"keys":[["a",2]]},`+
		`{"name":"nothing","nullShare":1,"distinct":0}]},"rows":[`)
	client.Call(t, "sample_rows", profiled("empty")).Want(t, `"rows":0,"columns":[{"name":"a","nullShare":0,"distinct":0}]},"rows":[]}`)
	client.Call(t, "sample_rows", profiled("bare")).WantRows(t, "[]")
}

func TestProfileOfALargeTableReadsASampleAndSaysSo(t *testing.T) {
	_, client := serve(t, `CREATE TABLE big (n int) PARTITION BY RANGE (n) ; CREATE TABLE big_1 PARTITION OF big FOR VALUES FROM (0) TO (200000);
		CREATE TABLE big_2 PARTITION OF big DEFAULT; INSERT INTO big SELECT generate_series(1, 400000); ANALYZE big;
		CREATE VIEW endless AS SELECT generate_series(1, 1000000000) AS n`)
	for name, basis := range map[string]string{"big": "a random", "endless": "the first rows"} {
		var reply struct {
			Profile struct {
				Exact bool
				Basis string
				Rows  int
			}
		}
		client.Call(t, "sample_rows", profiled(name)).Decode(t, &reply)
		if p := reply.Profile; p.Exact || !strings.HasPrefix(p.Basis, basis) || p.Rows < 1000 || p.Rows > 30_001 {
			t.Errorf("%s: %+v", name, p)
		}
	}
}

func TestSampleAndProfileKeepToGrantsAndRowSecurity(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t (team text, secret int); INSERT INTO t VALUES ('ours', 1), ('ours', 2), ('theirs', 3), ('theirs', 4);
		INSERT INTO t SELECT 'theirs', generate_series(1, 100000); ANALYZE t;
		REVOKE ALL ON t FROM :reader; GRANT SELECT (team) ON t TO :reader;
		ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (team = 'ours')`)
	reply := client.Call(t, "sample_rows", profiled("t"))
	reply.Want(t, `"basis":"the rows that row security shows this role","rows":2,`, `"rows":[["ours"],["ours"]]`)
	reply.WantNone(t, "theirs", "secret")
}

func TestSampleCutsLongValuesAndMarksThem(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t AS SELECT repeat('é', 1000) AS whole, repeat('é', 1001) AS text, to_jsonb(repeat('x', 2000)) AS doc,
		decode(repeat('ab', 499), 'hex') AS whole_bytes, decode(repeat('ab', 500), 'hex') AS bytes`)
	reply := client.Call(t, "sample_rows", profiled("t"))
	accents, hex := strings.Repeat("é", 1000), `"\\x`+strings.Repeat("ab", 499)
	reply.WantRows(t, `[["`+accents+`","`+accents+`…[cut]","\"`+strings.Repeat("x", 999)+`…[cut]",`+hex+`",`+hex+`…[cut]"]]`)
	reply.Want(t, `"truncated":true`, `"exact":false`, "first 1000 characters")
}

func TestSampleCutsByCharactersWhereTheDatabaseCountsBytes(t *testing.T) {
	t.Parallel()
	d := pgtest.NewWith(t, "ENCODING SQL_ASCII LOCALE 'C'", "CREATE TABLE t AS SELECT 'a' || repeat('é', 900) AS a, 'a' || repeat('😀', 2000) AS b")
	servertest.With(d.Reader.URL).HTTP(t).Call(t, "sample_rows", profiled("t")).
		WantRows(t, `[["a`+strings.Repeat("é", 900)+`","a`+strings.Repeat("😀", 999)+`…[cut]"]]`)
}

func TestSampleCutsAHugeValueOfAnyType(t *testing.T) {
	d, client := serve(t)
	d.Admin.Exec(t, "CREATE EXTENSION citext")
	d.Owner.Exec(t, `CREATE DOMAIN note AS citext; CREATE TYPE pair AS (a text, b int);
		CREATE TABLE t AS SELECT v::citext AS a, v::bpchar AS b, v::note AS c, ARRAY[v] AS d, (v, 1)::pair AS e, v::varchar AS f,
			repeat('9', 100000)::numeric AS g, repeat('1', 5000000)::varbit AS h, jsonb_build_object('k', v) AS i FROM repeat('x', 5000000) v`)
	reply := client.Call(t, "sample_rows", profiled("t"))
	for i, value := range reply.Page(t).Rows[0] {
		if !strings.HasSuffix(string(value), `…[cut]"`) || len(value) > 1100 {
			t.Errorf("column %d has %d bytes: %.50s", i, len(value), value)
		}
	}
	reply.Want(t, `"truncated":true`, `"keys":[["k",1]]`)
}

func TestProfileComesWithThreeRowsAndListsFewValuesWhole(t *testing.T) {
	_, client := serve(t, "CREATE TABLE t AS SELECT least(n, 25) AS few, least(n, 26) AS many FROM generate_series(1, 30) n")
	reply := client.Call(t, "sample_rows", servertest.Args{"table_name": "t", "profile": true})
	reply.WantRows(t, "[[1,1],[2,2],[3,3]]")
	reply.Want(t, `"commonest":[[25,6],[1,1],[2,1],`, `[23,1],[24,1]]},{"name":"many"`, `"distinct":26,"min":1,"max":26,"commonest":[[26,5]]}`)
}

func TestProfileComparesAsTheColumnDoes(t *testing.T) {
	d, client := serve(t)
	d.Admin.Exec(t, "CREATE EXTENSION citext")
	d.Owner.Exec(t, `CREATE TABLE t (value citext, key char(3), n numeric); INSERT INTO t VALUES ('Ann', 'a', 10), ('ANN', 'a ', 9)`)
	reply := client.Call(t, "sample_rows", profiled("t"))
	reply.Want(t, `"name":"value","nullShare":0,"distinct":1`, `"commonest":[["a  ",2]]`, `"min":9,"max":10`)
	reply.WantRows(t, `[["Ann","a  ",10],["ANN","a  ",9]]`)
}

func TestProfileShowsTheKeysOfDocuments(t *testing.T) {
	_, client := serve(t, `CREATE DOMAIN payload AS jsonb; CREATE TABLE t AS SELECT
		(jsonb_build_object('a', repeat('x', 2000), 'status', n) || CASE WHEN n % 2 = 0 THEN '{"coupon": 1}' ELSE '{}' END::jsonb)::payload AS key,
		CASE n WHEN 1 THEN '{"nul": "\u0000", "\u00e9": "\ud800"}' WHEN 2 THEN '[1]' WHEN 3 THEN '7' END::json AS odd,
		jsonb_build_object('id', 1, 'user' || n, true) AS map FROM generate_series(1, 40) n`)
	client.Call(t, "sample_rows", profiled("t")).
		Want(t, `"keys":[["a",40],["status",40],["coupon",20]]}`, `"keys":[["nul",1],["é",1]]}`, `"keys":[["id",40]],"moreKeys":40}`)
}

func TestProfileSaysWhenTextIsADelimitedList(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t AS SELECT (ARRAY['wifi', 'pool, wifi', 'wifi, gym', 'gym, pool, spa'])[n % 4 + 1] AS amenities,
		n || '|' || n * 7 AS ids, 'Street ' || n || ', Lyon' AS address FROM generate_series(1, 100) n`)
	var reply struct {
		Profile struct {
			Columns []struct{ ListDelimiter string }
		}
	}
	client.Call(t, "sample_rows", profiled("t")).Decode(t, &reply)
	for i, want := range []string{", ", "|", ""} {
		if got := reply.Profile.Columns[i].ListDelimiter; got != want {
			t.Errorf("column %d has the delimiter %q, want %q", i, got, want)
		}
	}
}

func TestEmbeddingsStaySmallInASampleAndAProfile(t *testing.T) {
	_, client := serve(t, `CREATE TABLE t AS SELECT n, ARRAY(SELECT sin(n + i)::real FROM generate_series(1, 1536) i) AS embedding
		FROM generate_series(1, 20) n`)
	for _, withProfile := range []bool{false, true} {
		reply := client.Call(t, "sample_rows", servertest.Args{"table_name": "t", "profile": withProfile})
		if reply.Want(t, `"truncated":true`); len(reply.Text) > 4000 {
			t.Errorf("%d bytes: %.500s", len(reply.Text), reply.Text)
		}
	}
}

const accounts = `CREATE TYPE login AS (name text, password text);
	CREATE TABLE accounts (name text, password_hash bytea, "apiKey" text[], password_changed_at date, settings jsonb, login login);
	INSERT INTO accounts VALUES ('ann', 'leak', '{leak}', '2024-01-31', '{"smtp": {"password": "leak"}, "theme": "dark"}', ('ann', 'leak')),
		('bob', 'leak', '{leak}', NULL, jsonb_build_object('api_key', 'leak', 'the_longest_text', repeat('x', 2000)), NULL)`

func TestSampleAndProfileHideSecrets(t *testing.T) {
	_, client := serve(t, accounts, `CREATE FUNCTION boom() RETURNS text STABLE LANGUAGE plpgsql AS 'BEGIN RAISE ''was read''; END';
		CREATE VIEW unread AS SELECT boom() AS password`)
	reply := client.Call(t, "sample_rows", profiled("accounts"))
	reply.Want(t, `["ann","[hidden]","[hidden]","2024-01-31",{"smtp":{"password":"[hidden]"},"theme":"dark"},"[hidden]"]`,
		`{"name":"password_hash","values":"[hidden]"}`, `"types":["text","bytea","text[]",`)
	reply.WantNone(t, "leak", "6c65616b")
	servertest.WantAll(t, reply.Page(t).Note, "password_hash", "[hidden]")
	client.Call(t, "sample_rows", profiled("unread")).WantRows(t, `[["[hidden]"]]`)
}

func TestSampleAndProfileHideSecretsInsideOtherValues(t *testing.T) {
	d, client := serve(t, accounts, "ANALYZE", `CREATE VIEW figures AS SELECT attname, most_common_vals::text FROM pg_stats`)
	d.Admin.Exec(t, `CREATE EXTENSION hstore; CREATE TABLE nested (documents jsonb[], texts text[], pairs hstore);
		INSERT INTO nested VALUES (ARRAY['{"api_key": "leak"}'::jsonb], ARRAY['{"password":"leak"}'], 'token=>leak'), (NULL, '{token}', 'a=>b');
		GRANT SELECT ON nested TO `+d.Reader.Role)
	reply := client.Call(t, "sample_rows", profiled("nested"))
	reply.WantRows(t, `[["[hidden]","[hidden]","[hidden]"],[null,["token"],"\"a\"=>\"b\""]]`)
	reply.WantNone(t, "leak")
	for _, statistics := range []string{"pg_stats", "figures"} {
		reply = client.Call(t, "sample_rows", profiled(statistics))
		reply.Want(t, "password_hash", "[hidden]")
		reply.WantNone(t, "{leak", "6c65616b")
	}
}

func TestAnArgumentThatWouldChangeTheAnswerIsNotIgnored(t *testing.T) {
	d, client := serve(t, "CREATE TABLE item AS SELECT 1 AS id")
	client.Call(t, "sample_rows", servertest.Args{"table": "item", "where": "id = 5"}).WantError(t, "where", "execute_readonly_sql")
	client.Call(t, "sample_rows", servertest.Args{"table": "item", "database": "other"}).WantError(t, "database", d.Name)
	client.Call(t, "sample_rows", servertest.Args{"table": "item", "database": d.Name, "reason": "a look"}).WantRows(t, "[[1]]")
}

func TestAShownColumnIsSampled(t *testing.T) {
	t.Parallel()
	client := servertest.With(pgtest.New(t, accounts).Reader.URL, "--show-column", "accounts.apiKey").HTTP(t)
	client.Call(t, "sample_rows", profiled("accounts")).Want(t, `["ann","[hidden]",["leak"],`, `"commonest":[[["leak"],2]]`)
}

func TestAnEmptySampleSaysWhenRowSecurityMayBeWhy(t *testing.T) {
	_, client := serve(t, `CREATE TABLE closed AS SELECT 1 AS n; ALTER TABLE closed ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		CREATE VIEW over AS SELECT * FROM closed; CREATE TABLE empty (n int)`)
	client.Call(t, "sample_rows", profiled("closed")).Want(t, "No row security policy", `"basis":"the rows that row security shows this role"`)
	client.Call(t, "sample_rows", profiled("over")).Want(t, "may not see all rows of over", `"basis":"the rows that row security shows this role"`)
	client.Call(t, "sample_rows", profiled("empty")).WantNone(t, "security", "note")
}

func TestSampleLogsItsTable(t *testing.T) {
	_, client := serve(t, "CREATE TABLE visits (n int)")
	client.Call(t, "sample_rows", table("VISITS")).WantRows(t, "[]")
	client.Server.AwaitLog(t, "table=public.visits")
}
