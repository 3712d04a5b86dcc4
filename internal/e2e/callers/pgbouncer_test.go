//go:build pgbouncer

package callers_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestThroughPgBouncerInterleavedCallersNeverSeeEachOther(t *testing.T) {
	t.Parallel()
	d := newTenancy(t)
	pooled := servertest.PgBouncer(t, d.login, 1)
	wantCallersApart(t, d, pooled.URL)
	const state = "SELECT current_user || ':' || coalesce(current_setting('request.jwt.claims', true), '')"
	if left := pooled.Value(t, state); left != d.login.Role+":" {
		t.Errorf("another client finds %s", left)
	}
}
