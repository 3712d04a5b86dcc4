package faults_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestSamplesAndHintsTakeFewRoundTrips(t *testing.T) {
	t.Parallel()
	r, through := relayed(t, pgtest.New(t, "CREATE TABLE pets AS SELECT 'Rex' AS name, 0 AS fleas").Reader.URL)
	c := connected(t, through)
	want := func(trips int, tool string, args servertest.Args, part string) {
		t.Helper()
		before := r.RoundTrips()
		c.Call(t, tool, args).Want(t, part)
		if took := r.RoundTrips() - before; took != trips {
			t.Errorf("%v took %d round trips, want %d", args, took, trips)
		}
	}
	want(2, "sample_rows", servertest.Args{"table_name": "pets"}, "Rex")
	want(2, "sample_rows", servertest.Args{"table_name": "pets", "profile": true}, "all rows")
	for sql, trips := range map[string]int{
		"SELECT count(*) FROM pets WHERE name IN ('Rex', 'rex')":                                    1,
		"SELECT fleas FROM pets WHERE name = 'Rex'":                                                 1,
		"SELECT name, fleas::bigint, NULL, count(*) FROM pets GROUP BY 1, 2":                        1,
		"SELECT name, sum(fleas), max(NULL::int) FROM pets GROUP BY 1":                              1,
		"SELECT count(*), min(fleas) FROM pets":                                                     1,
		"SELECT n, count(name) FROM generate_series(0, 1) n LEFT JOIN pets ON fleas = n GROUP BY 1": 1,
		"SELECT n, (SELECT count(*) FROM pets WHERE fleas = n) FROM generate_series(0, 1) n":        1,
		"SELECT user, name::text FROM pets":                                                         1,
		"SELECT 'many', count(*) FROM pets WHERE fleas > 1":                                         2,
		"SELECT 1 WHERE false":                                1,
		"SELECT 1 FROM pets WHERE fleas > 1":                  2,
		"SELECT 1 FROM pets WHERE fleas > 1 AND name = 'Rex'": 3,
		"SELECT 1 FROM pets WHERE name = 'rex'":               4,
	} {
		want(trips, "execute_readonly_sql", servertest.Args{"sql": sql}, `"rows"`)
	}
}
