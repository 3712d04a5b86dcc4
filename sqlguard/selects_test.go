package sqlguard

import (
	"strings"
	"testing"
)

func TestAggregatesGoByTheColumnsName(t *testing.T) {
	got := MustTrust(`SELECT a, lower(b), max(c) AS top, round(avg(c)), count(*)::int, count(d) / 2 "Half", sum(CASE WHEN e THEN 1 END) hits,
		(SELECT count(*) FROM u) n FROM t`).Aggregates()
	for name, want := range map[string]Aggregate{
		"a": NoAggregate, "lower": NoAggregate, "max": NoAggregate, "top": OfValues, "round": OfValues,
		"count": OfRows, "Half": OfRows, "hits": OfRows, "n": OfRows,
	} {
		if got[name] != want {
			t.Errorf("%s is %d, want %d", name, got[name], want)
		}
	}
}

func TestIsAliasAt(t *testing.T) {
	for marked, want := range map[string]bool{
		`SELECT a AS n FROM t WHERE ▸n > 1`:           true,
		`SELECT f(a) n, (▸n + 1) FROM t`:              true,
		`SELECT ▸n AS n FROM t`:                       false,
		`SELECT t.n, a + n FROM t WHERE ▸n > 1`:       false,
		`SELECT a AS n FROM t WHERE ▸n.a > 1`:         false,
		`SELECT a AS n FROM t UNION SELECT ▸n FROM t`: false,
	} {
		if got := MustTrust(strings.Replace(marked, Here, "", 1)).IsAliasAt(strings.Index(marked, Here)); got != want {
			t.Errorf("%s gave %t", marked, got)
		}
	}
}
