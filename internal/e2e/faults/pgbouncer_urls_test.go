//go:build pgbouncer

package faults_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestThroughPgBouncerAURLsSearchPathAppliesAndStaysWithItsCalls(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE SCHEMA "App"`, `CREATE TABLE "App".notes AS SELECT 'App' AS place`)
	pooled := bounced(t, d)
	for _, parameters := range []string{"schema=App&pgbouncer=true", "currentSchema=%22App%22", "options=-c%20search_path%3D%22App%22,public"} {
		c := connected(t, pooled.URL+"&"+parameters)
		c.SQL(t, "SELECT * FROM notes").WantRows(t, `[["App"]]`)
		c.Call(t, "sample_rows", servertest.Args{"table_name": "notes"}).WantRows(t, `[["App"]]`)
	}
	if path := pooled.Value(t, "SHOW search_path"); path != `"$user", public` {
		t.Errorf("the pooler's next client has the search path %s", path)
	}
}
