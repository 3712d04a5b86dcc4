package explore_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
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
		`{"name":"n","nullShare":0.25,"distinct":2,"min":9,"max":10.50,"commonest":[[9,2]]},`+
		`{"name":"word","nullShare":0,"distinct":3,"min":"","max":"b","commonest":[["b",2]]},`+
		`{"name":"level","nullShare":0.5,"distinct":2,"min":"low","max":"high"},`+
		`{"name":"yes","nullShare":0.25,"distinct":2,"min":false,"max":true,"commonest":[[true,2]]},`+
		`{"name":"doc","nullShare":0.25,"distinct":2,"commonest":[[{"a":1},2]]},`+
		`{"name":"nothing","nullShare":1,"distinct":0}]},"rows":[`)
	client.Call(t, "sample_rows", profiled("empty")).Want(t, `"rows":0,"columns":[{"name":"a","nullShare":0,"distinct":0}]},"rows":[]}`)
	client.Call(t, "sample_rows", profiled("bare")).WantRows(t, "[]")
}

func TestProfileOfALargeTableReadsASampleAndSaysSo(t *testing.T) {
	_, client := serve(t, `CREATE TABLE big (n int) PARTITION BY RANGE (n) ; CREATE TABLE big_1 PARTITION OF big FOR VALUES FROM (0) TO (200000);
		CREATE TABLE big_2 PARTITION OF big DEFAULT; INSERT INTO big SELECT generate_series(1, 400000); ANALYZE big;
		CREATE VIEW endless AS SELECT generate_series(1, 1000000000) AS n`)
	for name, basis := range map[string]string{"big": "a random", "endless": "the first rows"} {
		var reply struct{ Profile catalog.Profile }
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
	reply.Want(t, `"rows":2,`, `"rows":[["ours"],["ours"]]`)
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
