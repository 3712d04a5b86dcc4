package sqlguard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func written(tables []TableName) string {
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = strings.TrimPrefix(table.Schema+"."+table.Name, ".")
	}
	return strings.Join(names, " ")
}

func TestTablesAreThoseOfFromClauses(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT 1`: "",
		`SELECT extract(year FROM d), a IS DISTINCT FROM b FROM s."T" x, ONLY u ORDER BY c, d`:      "s.T u",
		`SELECT 1 FROM ((a JOIN b ON a.x = ANY (ARRAY[y, z])) LEFT JOIN c USING (x, y)), d`:         "a b c d",
		`SELECT (SELECT 1 FROM a) FROM f(x) g, LATERAL (SELECT 1 FROM b) h UNION SELECT 1 FROM a`:   "a b",
		`WITH a AS (SELECT 1 FROM a), b (n) AS MATERIALIZED (SELECT 1 FROM a) SELECT 1 FROM b, s.b`: "a s.b",
	} {
		if got := written(MustTrust(sql).Tables()); got != want {
			t.Errorf("%s\n got %q, want %q", sql, got, want)
		}
	}
}

func TestComparisons(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT 1 FROM t WHERE a = 'it''s' AND $q$x$q$ = "B" OR c LIKE E'y%'`:                    `t: a = 'it''s' (it's); t: B = $q$x$q$ (x); t: c LIKE E'y%' (y%)`,
		`SELECT 1 FROM t x JOIN s.u AS y ON y.a IN ('p', 'q') WHERE x.b ILIKE 'r'`:               `s.u: a = 'p' (p); s.u: a = 'q' (q); t: b ILIKE 'r' (r)`,
		`SELECT 1 FROM t WHERE (lower(trim(t.a)) = lower('X'))`:                                  `t: lower(trim(a)) = lower('X') (X)`,
		`SELECT 1 FROM t WHERE a::varchar(9) = 'x'::text AND CAST(b AS text) = 'y'`:              `t: a::varchar(9) = 'x'::text (x); t: CAST(b AS text) = 'y' (y)`,
		`SELECT 1 FROM t WHERE a IN (1, 2.5)`:                                                    `t: a = 1 (1); t: a = 2.5 (2.5)`,
		`SELECT 1 FROM t WHERE doc->'a'->>'b' = 'x'`:                                             `t: doc->'a'->>'b' = 'x' (x)`,
		`SELECT 1 FROM t WHERE 'x' = ANY (a) OR b @> ARRAY['y'] OR c = ANY (ARRAY['z'])`:         `t: 'x' = ANY (a) (x); t: 'y' = ANY (b) (y); t: c = 'z' (z)`,
		`SELECT 1 FROM t WHERE a && '{x y}' AND b @> '{"it''s"}' AND c @> '{p,q}'`:               `t: 'x y' = ANY (a) (x y); t: 'it''s' = ANY (b) (it's)`,
		`SELECT 1 FROM t WHERE coalesce(t.a, '') = 'x' AND coalesce(a, b) = 'y'`:                 `t: coalesce(a, '') = 'x' (x)`,
		`SELECT count(*) FILTER (WHERE a = 'x'), sum(CASE WHEN b = 'y' THEN 1 END) FROM t, u`:    `t u: a = 'x' (x); t u: b = 'y' (y)`,
		`SELECT 1 FROM t WHERE EXISTS (SELECT FROM u WHERE a = 'x' AND t.b = 'y')`:               `u, t: a = 'x' (x); t: b = 'y' (y)`,
		`SELECT 1 FROM t x WHERE x.a = 'p' UNION SELECT 1 FROM u x WHERE x.a = 'q'`:              `t: a = 'p' (p); u: a = 'q' (q)`,
		`WITH w AS (SELECT a, upper(b) AS b FROM t) SELECT 1 FROM w WHERE w.a = 'x' AND b = 'y'`: `t: a = 'x' (x); : b = 'y' (y)`,

		`SELECT 1 FROM t WHERE a <> 'x' AND a >= 'x' AND a NOT IN ('x') AND a NOT LIKE 'x' AND NOT a = 'x'`:          "",
		`SELECT 1 FROM t WHERE a = 1 + b AND a = b AND 'x' = 'y' AND a IN (SELECT 'x') AND a = E'\n' AND 'x' LIKE a`: "",
		`SELECT 1 FROM t WHERE a = 'x' || b AND b || a = 'x' AND f(a) = 'x' AND a::date = 'x' AND a->'k' = '1'`:      "",
		`SELECT 1 FROM t WHERE a LIKE 'x' ESCAPE '!' AND a = date 'x' AND a IN ('x' || b) AND a = f('x')`:            "",
	} {
		var got []string
		for _, c := range MustTrust(sql).Comparisons() {
			var groups []string
			for _, group := range c.Origins {
				if group != nil {
					groups = append(groups, written(group))
				}
			}
			got = append(got, fmt.Sprintf("%s: %s (%s)", strings.Join(groups, ", "), c.Condition(c.Column), c.Literal))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

// A condition is run again, so it must stay one expression that calls nothing which the statement did not.
func TestAConditionIsAlwaysOneExpression(t *testing.T) {
	pieces := strings.Split("a|t.a|\"b\"|'x'|$$y$$|1|=|=|LIKE|IN (|= ANY (|ARRAY[|]|(|)|)|,|.|lower(|CAST(|AS text|::text|->>|->|AND|WHERE|FROM|JOIN|SELECT|WITH w AS (|f(|-- c\n", "|")
	random, seen := rand.New(rand.NewPCG(5, 6)), 0
	for range 100_000 {
		chosen := make([]string, 3+random.IntN(8))
		for i := range chosen {
			chosen[i] = pieces[random.IntN(len(pieces))]
		}
		sql := "SELECT " + strings.Join(chosen, " ")
		statement, err := Check(sql)
		if err != nil {
			continue
		}
		for _, c := range statement.Comparisons() {
			seen++
			again, err := Check("SELECT (" + c.Condition("c") + ")")
			if err != nil || len(again.Comparisons()) != 1 || again.Comparisons()[0].Literal != c.Literal || len(again.Calls()) > len(statement.Calls()) {
				t.Fatalf("%q gave %q: %v", sql, c.Condition("c"), err)
			}
		}
	}
	if seen < 20 {
		t.Errorf("only %d comparisons were tried", seen)
	}
}

func TestOutline(t *testing.T) {
	const text = `SELECT "A", 1.5 /* c */ FROM T WHERE x<>E'y' OR $1 'open`
	if got, want := Outline(text, strings.Index(text, "T W")), `select " , 0 from ▸t where x < > ' or $1 `; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
