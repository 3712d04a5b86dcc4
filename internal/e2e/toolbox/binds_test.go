package toolbox_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

func TestArgumentsReachPostgreSQLExactly(t *testing.T) {
	t.Parallel()
	cases := []struct{ keys, sqlType, argument, want string }{
		{"type: string", "text", `"x'; DROP TABLE pages; --"`, `"x'; DROP TABLE pages; --"`},
		{"type: string", "text", `"$1 \\ {{.v}} é😀"`, `"$1 \\ {{.v}} é😀"`},
		{"type: string, default: x", "text", `""`, `""`},
		{"type: string, default: x", "text", `null`, `"x"`},
		{"type: string, required: false", "text", `null`, `null`},
		{"type: integer", "bigint", `9007199254740993`, `"9007199254740993"`},
		{"type: integer", "bigint", `-9223372036854775808`, `"-9223372036854775808"`},
		{"type: integer, minValue: 3, maxValue: 3", "int", `3.0`, `"3"`},
		{"type: float", "numeric", `0.12345678901234567890123`, `"0.12345678901234567890123"`},
		{"type: boolean", "boolean", `false`, `"false"`},
		{arrayOf("integer"), "bigint[]", `[9007199254740993,1]`, `"{9007199254740993,1}"`},
		{arrayOf("string"), "text[]", `["NULL","a,b",""]`, `"{\"NULL\",\"a,b\",\"\"}"`},
		{arrayOf("string"), "text[]", `[]`, `"{}"`},
		{"type: map", "jsonb", `{"n":9007199254740993}`, `"{\"n\": 9007199254740993}"`},
	}
	documents := []string{source("db")}
	for i, c := range cases {
		documents = append(documents, query(fmt.Sprint("q", i), "SELECT $1::"+c.sqlType+"::text AS v", "name: v, "+c.keys))
	}
	p := configured(t, pgtest.New(t, pages).Owner, strings.Join(documents, ""))
	for _, client := range everyTransport(t, p, "") {
		for i, c := range cases {
			wantBlocks(t, client.Call(t, fmt.Sprint("q", i), args{"v": json.RawMessage(c.argument)}), `{"v":`+c.want+`}`)
		}
	}
}

func TestAnArgumentOutsideItsLimitsIsRefusedByName(t *testing.T) {
	t.Parallel()
	c := configured(t, pgtest.New(t).Reader, source("db")+query("q", "SELECT $1::text AS team, $2::int AS n",
		"name: team, type: string, allowedValues: [red, blue], excludedValues: [blue]",
		"name: n, type: integer, default: 5, minValue: 1, maxValue: 9")).HTTP(t)
	wantBlocks(t, c.Call(t, "q", args{"team": "red", "unknown": 1}), `{"team":"red","n":5}`)
	c.Call(t, "q", nil).WantError(t, `"team" is required`)
	c.Call(t, "q", args{"team": "bored"}).WantError(t, `"team"`, "red, blue")
	c.Call(t, "q", args{"team": "blue"}).WantError(t, `"team" must not match blue`)
	c.Call(t, "q", args{"team": "red", "n": 0}).WantError(t, `"n" must be at least 1`)
	c.Call(t, "q", args{"team": "red", "n": 10}).WantError(t, `"n" must be at most 9`)
	c.Call(t, "q", args{"team": "red", "n": 1.5}).WantError(t, `"n" must be a whole number`)
}

func TestAnArrayIsNeverMisreadAsJSON(t *testing.T) {
	t.Parallel()
	parameter := "name: v, " + arrayOf("string")
	c := configured(t, pgtest.New(t).Reader, source("db")+
		query("json", "SELECT $1::json AS v", parameter)+
		query("inferred", `SELECT '["a"]'::jsonb @> $1 AS v`, parameter)+
		query("through_text", "SELECT $1::text::jsonb AS v", parameter)+
		query("converted", "SELECT to_jsonb($1::text[]) AS v", parameter)).HTTP(t)
	for _, array := range []string{`[]`, `["a"]`} {
		given := args{"v": json.RawMessage(array)}
		for _, tool := range []string{"json", "inferred", "through_text"} {
			c.Call(t, tool, given).WantError(t, "22P02", "to_jsonb($1::text[])")
		}
		wantBlocks(t, c.Call(t, "converted", given), `{"v":`+array+`}`)
	}
}
