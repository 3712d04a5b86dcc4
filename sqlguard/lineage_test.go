package sqlguard

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// In these, table staff has the columns name and password. A case gives each output's name and how password reaches it.
func TestLineageFollowsAColumn(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT name, password AS p, s.password, lower(password) FROM staff s":                                        "name:- p:value password:value lower:value",
		"SELECT lower(name), lower(password), password || 'x' AS a, password::text b FROM staff":                      "lower:- lower:value a:value b:value",
		"SELECT count(password), length(password), password IS NULL FROM staff":                                       "count:- length:- ?column?:-",
		"SELECT CASE WHEN password = '' THEN 'none' ELSE name END, CASE WHEN true THEN password END FROM staff":       "case:- case:value",
		"SELECT string_agg(name, ',' ORDER BY password) FILTER (WHERE password > '') FROM staff":                      "string_agg:-",
		"SELECT name FROM staff WHERE password IN (SELECT password FROM staff) ORDER BY password":                     "name:-",
		"SELECT (SELECT password FROM staff), (SELECT name FROM staff WHERE password > '')":                           "password:value name:-",
		"SELECT name, name FROM staff UNION ALL (SELECT name, password FROM staff)":                                   "name:- name:value",
		"SELECT * FROM (SELECT name, upper(password), ARRAY[1, 2] FROM staff) t":                                      "name:- upper:value array:-",
		"WITH c (a, b) AS (SELECT name, md5(password) FROM staff), d AS (SELECT a, b AS e FROM c) SELECT a, e FROM d": "a:- e:value",
		"SELECT s, to_jsonb(s), json_agg(s.*), to_jsonb(f) FROM staff s JOIN film f ON f.id = s.id":                   "s:row to_jsonb:row json_agg:row to_jsonb:-",
		"SELECT json_agg(t) FROM (SELECT * FROM public.staff) AS t":                                                   "json_agg:row",
		"SELECT json_agg(t) FROM (SELECT name FROM staff) t":                                                          "json_agg:-",
		"SELECT json_agg(t) FROM (SELECT f.* FROM film f, staff) t":                                                   "json_agg:-",
		"SELECT key, value FROM staff, LATERAL jsonb_each_text(to_jsonb(staff))":                                      "key:- value:row",
		"SELECT x FROM staff, unnest(ARRAY[password]) AS x":                                                           "x:value",
		"SELECT name, z FROM staff, JSON_TABLE(password, '$' COLUMNS (z text PATH '$.a')) j":                          "name:- z:value",
		"SELECT name FROM staff name": "name:-",
	} {
		statement, err := Check(sql)
		if err != nil {
			t.Fatal(sql, err)
		}
		trace := statement.Lineage().Trace([]string{"password"}, []string{"staff"}, func(name string) bool { return name == "name" })
		var got []string
		for place, output := range strings.Fields(want) {
			name, _, _ := strings.Cut(output, ":")
			got = append(got, name+":"+[]string{"-", "row", "value"}[trace.Output(place, name)])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestOnlyWholeRowsAndAliasListsReadUnnamedColumns(t *testing.T) {
	for sql, want := range map[string]bool{
		"SELECT *, s.*, s.name, count(s) FROM staff s": false,
		"SELECT a FROM (SELECT 1) t (a)":               false,
		"SELECT row_to_json(staff) FROM staff":         true,
		"SELECT b FROM staff s (a, b)":                 true,
	} {
		if got := MustTrust(sql).Lineage().ReadsUnnamedColumns(); got != want {
			t.Errorf("%s: %v", sql, got)
		}
	}
}

func TestLineageAndBodiesOfAnyTextEndAndInventNothing(t *testing.T) {
	pieces := strings.Fields(`select from where with as ( ) ( ) , . * a b union all case when then end order by values table
		join on distinct [ ] :: 'set' execute ; raise $$ (select`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 200_000 {
		words := []string{"select"}
		for range random.IntN(14) {
			words = append(words, pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(words, " ")
		ReadBody(text)
		if statement, err := Check(text); err == nil {
			if trace := statement.Lineage().Trace([]string{"absent"}, nil, func(string) bool { return false }); trace.Output(0, "a") != Unreached {
				t.Fatal(text)
			}
		}
	}
}

func TestADeepQueryStillCarriesItsColumn(t *testing.T) {
	const depth = 4000
	statement := MustTrust(strings.Repeat("SELECT (", depth) + "SELECT password" + strings.Repeat(")", depth))
	if statement.Lineage().Trace([]string{"password"}, nil, func(string) bool { return false }).Output(0, "") == Unreached {
		t.Error("the column was lost")
	}
}
