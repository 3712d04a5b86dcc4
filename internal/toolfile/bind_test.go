package toolfile

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func arrayOf(item string) string {
	return "type: array, items: {name: i, description: d, type: " + item + "}"
}

func bind(t *testing.T, keys, argument string) ([]byte, error) {
	t.Helper()
	return mustParse(t, withParameter(keys)).Tools[0].Parameters[0].Bind([]byte(argument))
}

const fromClaim = "type: string, default: x, required: false, authServices: [{name: a, field: f}]"

func TestBind(t *testing.T) {
	const null = "<NULL>"
	for _, c := range []struct{ keys, argument, want string }{
		{"type: string", `"x'; DROP TABLE pages; --"`, "x'; DROP TABLE pages; --"},
		{"type: string, default: x", `""`, ""},
		{`type: string, default: ""`, "", ""},
		{"type: string, default: 007", "null", "007"},
		{"type: string, required: false, allowedValues: [a]", "", null},
		{"type: string, escape: single-quotes", `"o'k"`, "'o''k'"},
		{"type: string, allowedValues: [red|blue]", `"blue"`, "blue"},
		{"type: string, allowedValues: [^prod_]", `"prod_eu"`, "prod_eu"},
		{"type: string, allowedValues: [C++]", `"C++"`, "C++"},
		{`type: string, allowedValues: ["Sci-Fi (old)"]`, `"Sci-Fi (old)"`, "Sci-Fi (old)"},
		{`type: string, excludedValues: [""]`, `"a"`, "a"},
		{`type: float, allowedValues: ["2.50"]`, "2.5", "2.5"},
		{`type: boolean, allowedValues: ["True"]`, "true", "true"},
		{"type: string, excludedValues: [1]", `"10"`, "10"},
		{"type: integer", `"3"`, "3"},
		{"type: integer", "3.0", "3"},
		{"type: integer", `"010"`, "10"},
		{"type: integer", "1.2e3", "1200"},
		{"type: integer, required: false", `""`, null},
		{"type: integer, default: 9007199254740993", "", "9007199254740993"},
		{"type: integer, minValue: 5, maxValue: 5, allowedValues: [5]", "5", "5"},
		{"type: float", "0.12345678901234567890123", "0.12345678901234567890123"},
		{"type: float, default: 12345678901234567890.01", "", "12345678901234567890.01"},
		{"type: float, allowedValues: [2.50]", "25e-1", "2.5"},
		{"type: boolean, default: true", "false", "false"},
		{"type: boolean", `"true"`, "true"},
		{arrayOf("integer"), `[1, "2", 3.0]`, "{1,2,3}"},
		{arrayOf("string") + ", default: [1, b]", "", `{"1","b"}`},
		{arrayOf("string") + ", allowedValues: [[a, b], []]", "[]", emptyArray},
		{"type: map", `{"a": [9007199254740993, null, "<"]}`, `{"a":[9007199254740993,null,"<"]}`},
		{"type: map, valueType: integer", `{"a": "3"}`, `{"a":3}`},
		{fromClaim, `"me"`, "me"},
	} {
		bound, err := bind(t, c.keys, c.argument)
		got := string(bound)
		if bound == nil {
			got = null
		}
		if err != nil || got != c.want {
			t.Errorf("%s, given %s: got %q, %v; want %q", c.keys, c.argument, got, err, c.want)
		}
	}
}

func TestBindRefuses(t *testing.T) {
	for _, c := range []struct{ keys, argument, want string }{
		{"type: string", "", `argument "v" is required (type string)`},
		{"type: string", "3", "must be a string"},
		{"type: string", `"a\u0000"`, "NUL"},
		{"type: string, allowedValues: [red, ${PASSWORD}]", `"bored"`, "must match one of: red, ${PASSWORD}"},
		{"type: string, allowedValues: [red]", `"red\n"`, "must match one of"},
		{"type: string, allowedValues: [red], default: blue", "", "must match one of"},
		{"type: string, excludedValues: [admin]", `"sysadmins"`, "must not match admin"},
		{`type: string, excludedValues: ["Sci-Fi (old)"]`, `"Sci-Fi (old)"`, "must not match"},
		{`type: string, excludedValues: [""]`, `""`, "must not match"},
		{`type: string, allowedValues: ['US\$']`, `"not US$ at all"`, "must match one of"},
		{`type: string, allowedValues: ["a)|(b"]`, `"ax"`, "must match one of"},
		{`type: integer, excludedValues: ["007"]`, "7", "must not match"},
		{"type: integer", "3.5", "must be a whole number"},
		{"type: integer", `"0x10"`, "must be a number"},
		{"type: integer", "[3]", "must be a number"},
		{"type: integer", "1e999999999", "exponent at most 999"},
		{"type: integer, excludedValues: [5]", `"5.0"`, "must not match 5"},
		{`type: integer, excludedValues: ["^5"]`, "0.5e2", `must not match "^5"`},
		{"type: integer, maxValue: 9007199254740992", "9007199254740993", "must be at most 9007199254740992"},
		{"type: float, minValue: 0.1", "0.09999999999999999999999", "must be at least 0.1"},
		{"type: float, excludedValues: [0.1]", "0.10000000000000000000001", "must not match 0.1"},
		{"type: float", `"NaN"`, "must be a number"},
		{"type: boolean", "2", "must be true or false"},
		{arrayOf("string"), `"a"`, "must be an array"},
		{arrayOf("string"), `["a", null]`, "item 2 must be a string"},
		{arrayOf("integer, maxValue: 2"), "[1, 3]", "item 2 must be at most 2"},
		{arrayOf("string") + ", excludedValues: [[a, b]]", `["a", "b"]`, "must not match [a, b]"},
		{arrayOf("float"), "[" + strings.Repeat("1e999,", 9000) + "1]", "send fewer numbers"},
		{"type: map", `{"a": [{"\u0000": 1}]}`, "NUL"},
		{"type: map, valueType: boolean", `{"a": 2}`, "has a value that must be true or false"},
		{"type: map, excludedValues: [{a: 1}]", `{"a": 1.0}`, "must not match {a: 1}"},
		{fromClaim, "", `the token's claim for "v" is missing`},
		{fromClaim, "null", `the token's claim for "v" is missing`},
	} {
		if bound, err := bind(t, c.keys, c.argument); err == nil || bound != nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, given %.50s: got %.50q, %v; want %q", c.keys, c.argument, bound, err, c.want)
		}
	}
}

func TestAnEntryAlwaysMatchesItself(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	alphabet := []rune(`ab Q\^$.|?*+()[]é`)
	for range 500 {
		letters := make([]rune, 1+random.IntN(6))
		for i := range letters {
			letters[i] = alphabet[random.IntN(len(alphabet))]
		}
		entry := toJSON(string(letters))
		if _, err := bind(t, "type: string, allowedValues: ["+entry+"]", entry); err != nil {
			t.Errorf("allowedValues rejects %s: %v", entry, err)
		}
		if _, err := bind(t, "type: string, excludedValues: ["+entry+"]", toJSON("x"+string(letters)+"x")); err == nil {
			t.Errorf("excludedValues lets %s through", entry)
		}
	}
}

func TestPostgreSQLReadsWhatWasSent(t *testing.T) {
	conn, err := pgconn.Connect(t.Context(), pgtest.New(t).Reader.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	for _, c := range []struct{ keys, argument, sqlType string }{
		{arrayOf("string"), `["", "NULL", " a,b ", "{\"\\}", "'\n"]`, "text[]"},
		{arrayOf("float"), "[-0.000000000000000000001, 1e300]", "numeric[]"},
		{arrayOf("boolean"), "[true, false]", "bool[]"},
		{arrayOf("string"), "[]", "text[]"},
		{arrayOf("map"), "[]", "jsonb[]"},
		{arrayOf("map"), `[{"a\"": ["\\", 1]}, {}]`, "jsonb[]"},
		{arrayOf("array, items: {name: j, description: d, type: string}"), `[["a", "}"], ["\"", ""]]`, "text[]"},
		{"type: float", "1e3", "int"},
		{"type: string", `""`, "text"},
	} {
		bound, err := bind(t, c.keys, c.argument)
		if err != nil {
			t.Fatal(err)
		}
		result := conn.ExecParams(t.Context(), "SELECT to_jsonb($1::"+c.sqlType+") = $2::jsonb", [][]byte{bound, []byte(c.argument)}, nil, nil, nil).Read()
		if result.Err != nil || string(result.Rows[0][0]) != "t" {
			t.Errorf("%s was bound as %s: %s, %v", c.argument, bound, result.Rows, result.Err)
		}
	}
}
