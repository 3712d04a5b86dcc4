package faults_test

import (
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestAQueryCostsOneRoundTrip(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, "CREATE VIEW titles AS SELECT title FROM film", "CREATE FUNCTION twice(int) RETURNS int LANGUAGE sql AS 'SELECT $1 * 2'")
	r, through := relayed(t, d.Reader.URL)
	c := connected(t, through)
	want := func(trips int, sql, part string) {
		t.Helper()
		before := r.RoundTrips()
		servertest.WantAll(t, c.SQL(t, sql).Text, part)
		if took := r.RoundTrips() - before; took != trips {
			t.Errorf("%s took %d round trips, want %d", sql, took, trips)
		}
	}
	// Longer than a type's name is remembered, and than pgx lets a connection idle without a ping.
	idle := func() { time.Sleep(1200 * time.Millisecond) }

	want(1, "SELECT title FROM film", "Amélie")
	want(1, "SELECT min(title), count(*), round(1.5), now() > '2000-01-01' FROM titles", `"Amélie",1,2,true`)
	want(1, "SELECT to_jsonb(f) -> 'id' AS password FROM film f", "[[")
	// The source of the schema's own function is read once.
	c.SQL(t, "SELECT twice(21)").WantRows(t, "[[42]]")
	want(1, "SELECT twice(id), upper('a') FROM film", `[[2,"A"]]`)
	want(1, "SELECT generate_series(1, 500)", "[500]]")
	want(1, "SELECT 1 / 0", "division by zero")
	want(1, "SELECT pg_advisory_lock(1)", "refused")
	idle()
	want(1, "SELECT id FROM film", "[[1]]")

	want(2, "SELECT rating FROM film", `"types":["rating"]`)
	want(1, "SELECT rating FROM film", `"types":["rating"]`)
	d.Owner.Exec(t, "ALTER TYPE rating RENAME TO certificate")
	idle()
	want(1, "SELECT rating FROM film", `"types":["certificate"]`)
}
