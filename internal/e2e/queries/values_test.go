package queries_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// samples holds an input for each built-in type that takes one.
var samples = map[string]string{
	"bool": "true", "bytea": `\x00ff`, "char": "x", "name": "a b", "int2": "-3", "int4": "7", "int8": "123456789012345",
	"int2vector": "1 2", "oidvector": "1 2", "text": "é \"q\" \\ {a,b}\n", "oid": "12", "tid": "(0,1)", "xid": "5", "xid8": "6", "cid": "2",
	"json": `{"a":[1,2.50]}`, "jsonb": `[]`, "jsonpath": "$.a[*]", "xml": "<a b='c'/>", "float4": "1.1", "float8": "1e-300", "numeric": "2.50",
	"point": "(1,2)", "lseg": "[(0,0),(1,1)]", "path": "[(0,0),(1,1)]", "box": "(1,1),(0,0)", "polygon": "((0,0),(1,1),(1,0))",
	"line": "{1,2,3}", "circle": "<(0,0),1>", "money": "12.34", "macaddr": "08:00:2b:01:02:03", "macaddr8": "08:00:2b:01:02:03:04:05",
	"inet": "192.0.2.1", "cidr": "192.0.2.0/24", "aclitem": "pg_monitor=r/pg_monitor", "bpchar": "a  ", "varchar": "NULL",
	"date": "0044-03-15 BC", "time": "24:00", "timetz": "01:02+03", "timestamp": "2031-03-09 02:30:00.123456",
	"timestamptz": "2031-03-09 02:30+05:30", "interval": "-1 year 2 days -00:00:01.5", "bit": "1", "varbit": "101", "refcursor": "c",
	"regproc": "now", "regprocedure": "abs(int4)", "regoper": "||/", "regoperator": "+(int4,int4)", "regclass": "pg_class",
	"regtype": "int4", "regrole": "pg_monitor", "regnamespace": "public", "regconfig": "simple", "regdictionary": "simple",
	"regcollation": `"C"`, "regdatabase": "template0", "oid8": "9", "uuid": "00112233-4455-6677-8899-aabbccddeeff", "pg_lsn": "1/A",
	"tsvector": "b:1 a:2", "tsquery": "a & b", "txid_snapshot": "1:2:", "pg_snapshot": "1:2:", "int4range": "[1,5)", "int8range": "empty",
	"numrange": "(1.0,)", "tsrange": "[2031-01-01,)", "tstzrange": "[2031-01-01,)", "daterange": "[2031-01-02,2031-03-04]",
	"int4multirange": "{[1,2),[4,5)}", "int8multirange": "{}", "nummultirange": "{[1,2]}", "tsmultirange": "{[2031-01-01,)}",
	"tstzmultirange": "{[2031-01-01,)}", "datemultirange": "{[2031-01-01,)}",
}

func TestEveryBuiltInTypeMatchesPostgreSQLsText(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	client := servertest.With(d.Reader.URL).HTTP(t)
	// gtsvector is an index's storage form and takes no input.
	names := d.Admin.Value(t, `SELECT string_agg(typname, ' ') FROM pg_type
		WHERE oid < 10000 AND typtype IN ('b', 'r', 'm') AND typarray <> 0 AND typname <> 'gtsvector'`)
	for name := range strings.FieldsSeq(names) {
		sample, known := samples[name]
		if !known {
			t.Errorf("no sample of type %s", name)
			continue
		}
		value := fmt.Sprintf("$sample$%s$sample$::pg_catalog.%q", sample, name)
		d.Owner.Exec(t, fmt.Sprintf("CREATE TABLE of_%[1]s AS SELECT %[2]s AS one, array_fill(%[2]s, '{2}') AS two", name, value))
		text := d.Reader.Value(t, "SELECT "+value)
		want, _ := json.Marshal(text)
		switch name {
		case "bool":
			want = []byte("true")
		case "int2", "int4", "int8", "float4", "float8", "numeric", "json", "jsonb":
			want = []byte(text)
		}
		typeName := d.Reader.Value(t, "SELECT pg_typeof("+value+")")
		for _, reply := range []servertest.Reply{
			client.SQL(t, "SELECT * FROM of_"+name),
			client.Call(t, "sample_rows", servertest.Args{"table_name": "of_" + name, "profile": true}),
		} {
			page := reply.Page(t)
			if got, _ := json.Marshal(page.Rows[0]); string(got) != fmt.Sprintf("[%[1]s,[%[1]s,%[1]s]]", want) {
				t.Errorf("%s: got %s, want %s alone and twice in an array", name, got, want)
			}
			if page.Types[0] != typeName || page.Types[1] != typeName+"[]" {
				t.Errorf("%s: types are %q", typeName, page.Types)
			}
		}
	}
}

func TestUserDefinedTypesFollowTheirBase(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TYPE mood AS ENUM ('NULL', 'so so', '1');
		CREATE DOMAIN price AS numeric(6,2); CREATE DOMAIN sale AS price; CREATE DOMAIN doc AS jsonb; CREATE DOMAIN flags AS boolean[];
		CREATE TYPE pair AS (a int, b text);
		CREATE TABLE t AS SELECT '1'::mood AS a, ARRAY['NULL', NULL, 'so so']::mood[] AS b, 2.5::sale AS c, ARRAY[2.5]::sale[] AS d,
			ARRAY['{"k": "v\"w"}']::doc[] AS e, ARRAY['{t,f}'::flags, '{}'::flags] AS f, ROW(NULL, NULL)::pair AS g,
			ARRAY[ROW(1, 'x,"y"')::pair] AS h, '[0:1]={8,9}'::int[] AS i`)
	client := servertest.With(d.Reader.URL).Stdio(t)
	const want = `[["1",["NULL",null,"so so"],2.50,[2.50],[{"k":"v\"w"}],[[true,false],[]],"(,)",["(1,\"x,\"\"y\"\"\")"],[8,9]]]`
	client.SQL(t, "SELECT * FROM t").WantRows(t, want)
	client.SQL(t, "SELECT * FROM t").WantRows(t, want) // Now with the types remembered.
	client.Call(t, "sample_rows", servertest.Args{"table_name": "t"}).WantRows(t, want)

	d.Owner.Exec(t, "ALTER TYPE mood RENAME TO temper")
	servertest.Eventually(t, "the new name shows", func() bool { return client.SQL(t, "SELECT a FROM t").Page(t).Types[0] == "temper" })
}

func TestTheRolesSettingsDoNotChangeValues(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	for _, setting := range []string{
		"DateStyle = 'German, DMY'", "IntervalStyle = iso_8601", "bytea_output = escape", "extra_float_digits = -5",
		"standard_conforming_strings = off", "client_encoding = LATIN1", "TimeZone = 'Asia/Tokyo'", "statement_timeout = 0",
	} {
		d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" SET "+setting)
	}
	client := servertest.Program{Args: []string{d.Reader.URL}, Env: []string{"TZ=America/Lima"}}.HTTP(t)
	client.SQL(t, `SELECT date '03.04.2024', timestamptz '2030-01-15 12:00+00', interval '1 day', 'A'::bytea, 0.1::float8 + 0.2, 'é\',
		current_setting('statement_timeout')`).
		WantRows(t, `[["2024-04-03","2030-01-15 21:00:00+09","1 day","\\x41",0.30000000000000004,"é\\","15s"]]`)
}

func TestNumbersThatAClientWouldRoundAreStrings(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	client := servertest.With(d.Reader.URL).HTTP(t)
	if d.HasVersion(t, 14) {
		client.SQL(t, "SELECT '-Infinity'::numeric").WantRows(t, `[["-Infinity"]]`)
	}
	tiny := "0." + strings.Repeat("0", 399) + "1"
	for number, want := range map[string]string{
		"-999999999999999":          "-999999999999999",
		"1000000000000000":          `"1000000000000000"`,
		"-1234567.12345678":         "-1234567.12345678",
		"1234567.123456789":         `"1234567.123456789"`,
		"0.00000000000000000000123": "0.00000000000000000000123",
		"0.00000000000000000000":    "0.00000000000000000000",
		"60.0000000000000000":       "60.0000000000000000",
		"1000000000000000.00":       `"1000000000000000.00"`,
		"3.3333333333333333":        `"3.3333333333333333"`,
		tiny:                        `"` + tiny + `"`,
		"'NaN'::numeric":            `"NaN"`,
		"'-0'::float8":              "-0",
	} {
		client.SQL(t, "SELECT "+number).WantRows(t, "[["+want+"]]")
	}
}

func TestAStoredEmbeddingIsAbbreviatedUnlessCastToText(t *testing.T) {
	t.Parallel()
	// The domain stands in for pgvector's type, which is also unknown until its first result.
	d := pgtest.New(t, `CREATE DOMAIN embedding AS real[];
		CREATE TABLE doc AS SELECT n, array_fill(0.123456::real, '{1536}')::embedding AS e, '{1,2,3,4}'::real[] AS box FROM generate_series(1, 200) n`)
	client := servertest.With(d.Reader.URL).HTTP(t)
	for range 2 {
		client.SQL(t, "SELECT * FROM doc").Want(t, `[200,"1536 values: {0.123456,0.123456,0.123456,…[cut]",[1,2,3,4]]`, `"truncated":true`, "cast one to text")
	}
	client.SQL(t, "SELECT e::text FROM doc LIMIT 1").WantNone(t, "cut")
	client.SQL(t, "SELECT array_agg(n::real) FROM doc").Want(t, "199,200]")
	if reply := client.Call(t, "sample_rows", servertest.Args{"table_name": "doc"}); len(reply.Text) > 2000 {
		t.Error(reply.Text)
	}
}

func TestArgumentsMayComeByTheNamesThatModelsMean(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE SCHEMA app; CREATE TABLE app.t AS SELECT generate_series(1, 9); CREATE TABLE t (); CREATE TABLE elsewhere ()")
	client := servertest.With(d.Reader.URL).HTTP(t)
	client.Call(t, "execute_readonly_sql", servertest.Args{"query": "SELECT 1"}).WantRows(t, "[[1]]")
	client.Call(t, "sample_rows", servertest.Args{"table": "t", "schema": "app", "limit": 3}).WantRows(t, "[[1],[2],[3]]")
	client.Call(t, "sample_rows", servertest.Args{"table": "app.t", "limit": 3, "row_limit": "1"}).WantRows(t, "[[1]]")
	client.Call(t, "list_tables", servertest.Args{"schema": "app"}).WantNone(t, "elsewhere")
	client.SQL(t, `SELECT count(*) FROM app.t -- one\nWHERE false`).WantError(t, "backslash", "line break")
}

func TestAGenericPlanRunsWithPlaceholders(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE t (id int PRIMARY KEY, name text)")
	client := servertest.With(d.Reader.URL).HTTP(t)
	reply := client.SQL(t, "EXPLAIN (GENERIC_PLAN) SELECT * FROM t WHERE id = $1 AND name = $2")
	if d.HasVersion(t, 16) {
		reply.Want(t, "(id = $1)", "$2")
		client.SQL(t, "EXPLAIN (GENERIC_PLAN) SELECT nme FROM t WHERE id = $1").WantError(t, "column 31: nme")
	} else {
		reply.WantError(t, "generic_plan")
	}
	client.SQL(t, "EXPLAIN SELECT $1").WantError(t, "Placeholders")
}
