package faults_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestItWorksOnAHotStandby(t *testing.T) {
	t.Parallel()
	primary := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, primary, films, scribble)
	standby := pgtest.Standby(t, primary)

	c := connected(t, standby.URL(d.Owner.Role, d.Owner.Password, d.Name), noTimeout)
	c.SQL(t, "SELECT pg_is_in_recovery()").WantRows(t, "[[true]]")
	wantAllTools(t, c)
	wantContained(t, c)

	d.Owner.Exec(t, "CREATE TABLE later AS SELECT 1 AS id")
	servertest.Eventually(t, "a new table shows", func() bool {
		return !c.Call(t, "sample_rows", servertest.Args{"table_name": "later"}).IsError
	})
}
