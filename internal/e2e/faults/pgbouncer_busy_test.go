//go:build pgbouncer

package faults_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestAFullPgBouncerIsCalledBusyAndNotUnreachable(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate)
	c := connected(t, servertest.PgBouncer(t, d.Reader, 1).URL, noTimeout)
	holder := inBackground(t.Context(), c, gated)
	awaitWaiting(t, d, 1)
	c.SQL(t, "SELECT 1").WantError(t, "busy", "pooler")
	openGate(t, d)
	holder().Want(t, "passed")
	wantWorking(t, c)
}
