package sqlguard

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

var queries = []string{
	"SELECT 1",
	"SELECT count(*) n, user FROM (a JOIN user ON true) WHERE n",
	"select 1 ;; -- done",
	"/* a /* nested */ comment */ ((SELECT 1)) UNION SELECT 2",
	`SELECT 'x;y', $q$p;q$q$, E'it\'s;' AS "c;d"`,
	`SELECT 'ends in a backslash\'`,
	"SELECT E'a' -- joined\n'\\'; still text'",
	"SELECT a$b$, 1 AS into, t.into, 2 AS delete, count(*) update FROM t",
	"WITH update AS (SELECT 1), delete(a) AS NOT MATERIALIZED (VALUES (1)) SELECT * FROM update, delete",
	"WITH recursive AS (SELECT 1) SELECT * FROM f() AS (update int)",
	"SELECT xmlelement(NAME into, 1), xmlpi(NAME into)",
	"WITH RECURSIVE a AS (SELECT 1) SEARCH DEPTH FIRST BY set, x SET update SELECT 1",
	"EXPLAIN SELECT 1",
	"SELECT treat(1 AS s.f(2)[])",
	"EXPLAIN (SELECT 1)",
	"EXPLAIN ANALYZE VERBOSE WITH a AS (SELECT 1) SELECT 1",
	"EXPLAIN (ANALYZE, FORMAT JSON) (SELECT 1)",
}

var refusals = map[string]string{
	"UPDATE t SET a = 1":                    "UPDATE is refused: this connection is read-only",
	"/**/ (drop table t)":                   "DROP is refused",
	"SET ROLE x":                            "SET is refused",
	"DO $$ BEGIN END $$":                    "DO is refused",
	"COPY t TO STDOUT":                      "COPY is refused",
	"SELECT 1 INTO t":                       "SELECT INTO is refused",
	"SELECT 1. INTO t":                      "SELECT INTO is refused",
	"SELECT 1 AS as INTO t":                 "SELECT INTO is refused",
	"SELECT t.as INTO u FROM t":             "SELECT INTO is refused",
	"EXPLAIN ANALYZE SELECT 1 INTO t":       "SELECT INTO is refused",
	"EXPLAIN (ANALYZE) CREATE TABLE t AS 1": "CREATE is refused",
	"EXPLAIN EXECUTE p":                     "EXECUTE is refused",

	"WITH a AS (DELETE FROM t RETURNING 1) SELECT 1":                                                   "DELETE is refused",
	"WITH a AS (SELECT 1), b(c) AS MATERIALIZED (INSERT INTO t VALUES (1)) SELECT 1":                   "INSERT is refused",
	"SELECT * FROM (WITH a AS (UPDATE t SET b = 1) SELECT 1) s":                                        "UPDATE is refused",
	"EXPLAIN WITH a AS (SELECT 1) MERGE INTO t":                                                        "MERGE is refused",
	"WITH RECURSIVE a AS (SELECT 1) SEARCH DEPTH FIRST BY x SET y CYCLE x SET z USING p DELETE FROM t": "DELETE is refused",

	"WITH a AS (SELECT 1) SEARCH DEPTH FIRST BY set SET y DELETE FROM t":                                       "DELETE is refused",
	"WITH a AS (SELECT 1) CYCLE x SET y TO time(1) with time zone '1:00' DEFAULT '2:00' USING p DELETE FROM t": "DELETE is refused",

	"SELECT 1; SELECT 2":             "one statement",
	`SELECT '\'; DELETE FROM t --'`:  "one statement",
	"SELECT 1 --\r; DELETE FROM t":   "one statement",
	"SELECT a$$; DELETE FROM t --$$": "one statement",

	"SHOW search_path":    "SELECT current_setting('search_path')",
	"SHOW TIME ZONE":      "SELECT current_setting('timezone')",
	"SHOW CREATE TABLE t": "describe_table",
	"DESCRIBE t":          "describe_table",
	"SHOW ALL":            "FROM pg_settings",
	"TABLE a.b;":          "SELECT * FROM a.b",
	"VALUES (1), (2)":     "SELECT * FROM (VALUES (1), (2)) AS v",

	"":                           "syntax error: expected a query",
	"EXPLAIN (":                  "syntax error: expected a query",
	"SELEC 1":                    "syntax error: a statement starts with",
	"SELECT 1) a, (SELECT 2":     `syntax error: this ")" closes nothing`,
	"SELECT (1":                  `syntax error: this "(" is never closed`,
	"SELECT 'a":                  "syntax error: unterminated quoted string",
	`SELECT E'a\`:                "syntax error: unterminated quoted string",
	`SELECT "a`:                  "syntax error: unterminated quoted identifier",
	"SELECT $a$ $b$":             "syntax error: unterminated dollar",
	"SELECT /* /* */":            "syntax error: unterminated /*",
	"SELECT 1\x00":               "NUL",
	`SELECT U&"\00"()`:           "invalid Unicode escape",
	`SELECT U&"a" UESCAPE $$!$$`: "UESCAPE",
}

func TestQueriesPass(t *testing.T) {
	for _, text := range queries {
		statement, err := Check(text)
		if err != nil || !strings.HasPrefix(text, statement.Text()) || statement.IsExplain() != strings.HasPrefix(text, "EXPLAIN") {
			t.Errorf("Check(%q) = %+v, %v", text, statement, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for text, want := range refusals {
		_, err := Check(text)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || !strings.Contains(refusal.Message, want) || refusal.Malformed && strings.Contains(refusal.Message, "read-only") {
			t.Errorf("Check(%q) = %v, want %q", text, err, want)
		}
	}
}

func TestLengthLimit(t *testing.T) {
	longest := "SELECT 1" + strings.Repeat("+1", (MaxLength-8)/2)
	if _, err := Check(longest); err != nil {
		t.Error(err)
	}
	if _, err := Check(longest + " "); err == nil || !strings.Contains(err.Error(), "100000") {
		t.Errorf("one byte over the limit: %v", err)
	}
}

func TestCalls(t *testing.T) {
	f := []Call{{Name: "f"}}
	for text, want := range map[string][]Call{
		"SELECT F /* c */ (1), f(2)":                         f,
		`SELECT "f"(1)`:                                      f,
		`SELECT U&"\0066"(1)`:                                f,
		`SELECT u&"!+000066" /**/ uescape '!' (1)`:           f,
		"SELECT DISTINCT ON (a) f(1)":                        f,
		"SELECT * FROM t WITH ORDINALITY AS (a), f() AS (b)": f,
		"SELECT * FROM (SELECT 1) s, f() AS (values int)":    f,
		`SELECT U&"\D83D\DE00\\"()`:                          {{Name: `😀\`}},
		`SELECT db.s . "F"(1)`:                               {{Name: "s", Bare: true}, {Schema: "s", Name: "F"}},
		"SELECT (1).f, t.nextval":                            {{Name: "f", Bare: true}},
		`SELECT s.select(1), "in"(2)`:                        {{Schema: "s", Name: "select"}, {Name: "in"}},
		"SELECT Ü(1)":                                        {{Name: "Ü"}, {Name: "ü"}},
		`SELECT "S".Ü(1), Ü."F"(1)`:                          {{Schema: "S", Name: "Ü"}, {Schema: "S", Name: "ü"}, {Schema: "Ü", Name: "F"}, {Schema: "ü", Name: "F"}},
		"SELECT TREAT(CAST(a AS b) AS F(c)[])":               {{Schema: "pg_catalog", Name: "f"}},
		"SELECT treat(1 AS s.f)":                             {{Schema: "pg_catalog", Name: "s"}, {Schema: "pg_catalog", Name: "f"}, {Name: "f", Bare: true}},
		"SELECT 'f(1)', f WHERE a IN (1) -- f(1)":            nil,
		"WITH f(a) AS (SELECT 1) SELECT * FROM f AS g(b)":    nil,
	} {
		statement, _ := Check(text)
		if got := statement.Calls(); !slices.Equal(got, want) {
			t.Errorf("calls in %q = %+v, want %+v", text, got, want)
		}
	}
}

// A walk that left its bracket could run over the rest of the text once for each WITH, in quadratic time.
func TestWithListEndsAtItsBracket(t *testing.T) {
	for _, clause := range []string{"SEARCH", "SEARCH BY", "SEARCH BY x,", "SEARCH BY x SET", "CYCLE", "CYCLE x USING"} {
		for _, rest := range []string{"", "SET y", "BY x SET y", "USING p"} {
			text := "SELECT (WITH a AS () " + clause + ") " + rest + ", f() AS ()"
			if statement, err := Check(text); !slices.Contains(statement.Calls(), Call{Name: "f"}) {
				t.Errorf("in %q, f was read as part of the WITH list: %v", text, err)
			}
		}
	}
}

func TestParameters(t *testing.T) {
	statement, err := Check("SELECT $2, '$7', $x$ $8 $x$, a$9, $1 -- $5")
	if err != nil || statement.Parameters() != 2 {
		t.Errorf("got %d, %v", statement.Parameters(), err)
	}
}

func TestParseName(t *testing.T) {
	for text, want := range map[string][]string{
		"Film": {"film"}, `a."B ""c"""`: {"a", `B "c"`}, "a b": nil, "a.": nil, "": nil, "a--b": nil, "1": nil,
	} {
		if got, ok := ParseName(text); ok != (want != nil) || ok && !slices.Equal(got, want) {
			t.Errorf("ParseName(%q) = %q, %v", text, got, ok)
		}
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT a,\n\t'secret' -- secret\nFROM t WHERE b=-1.5e3 AND c = $1": "SELECT a, ? FROM t WHERE b=-? AND c = $1",
		`SELECT E'\'secret', $x$secret$x$, U&'secret', x'ff', 0xff, 1_000`:  "SELECT ?, ?, ?, ?, ?, ?",
		"1..5 b'0''1' '0''1'":           "?..? ?? ?",
		"ALTER ROLE r PASSWORD 'secret": "ALTER ROLE r PASSWORD ?",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, text := range queries {
		f.Add(text)
	}
	for text := range refusals {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Redact(text)
		ParseName(text)
		statement, err := Check(text)
		if refusal, refused := errors.AsType[*Refusal](err); refused {
			if refusal.Offset > len(text) {
				t.Fatalf("offset %d lies outside the text", refusal.Offset)
			}
			return
		}
		statement.Aggregates()
		statement.IsAliasAt(strings.LastIndexByte(text, ' ') + 1)
		// Whatever passes must stay inside the brackets that the row cap puts round it.
		ts, err := tokenize("(" + statement.Text() + "\n) end")
		p := parser{tokens: ts}
		if err != nil || p.matchBrackets() != nil || p.closing[0] != len(ts)-2 ||
			slices.ContainsFunc(ts, func(t token) bool { return t.isSymbol(";") }) {
			t.Fatalf("%q reaches outside its brackets", text)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	report := `SELECT c.name, sum(p.amount) AS total /* by category */ FROM payment p JOIN rental r ON r.rental_id = p.rental_id
		JOIN "Category" c USING (category_id) WHERE p.payment_date >= '2022-01-01' AND p.amount IN (0.99, 4.99) GROUP BY 1`
	for name, text := range map[string]string{
		"point":  "SELECT film_id, title FROM film WHERE film_id = 42",
		"report": report,
		"90KB":   strings.Repeat(report+" UNION ALL ", 90_000/len(report)) + "SELECT 1",
		"nested": "SELECT " + strings.Repeat("(WITH a AS (", 2000) + strings.Repeat(")SEARCH)", 2000) + "SET x" + strings.Repeat(",a AS()", 8000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Check(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
