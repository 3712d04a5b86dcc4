//go:build scaleout

package scaleout

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// newStandby returns a running standby, and a URL that lists its primary first and then it.
func newStandby(t *testing.T) (standby *cluster.Cluster, url string) {
	t.Helper()
	primary := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, primary)
	standby, err := cluster.New(primary.Binaries)
	servertest.Check(t, err)
	t.Cleanup(func() { servertest.Check(t, standby.Remove()) })
	standby.Password = primary.Password
	servertest.Check(t, standby.Run(t.Context(), "pg_basebackup", "--dbname", primary.SuperuserURL("postgres"),
		"--pgdata", standby.DataFolder(), "--write-recovery-conf", "--checkpoint", "fast", "--no-sync"))
	servertest.Check(t, standby.Start(t.Context()))
	return standby, fmt.Sprintf("postgres://%s:%s@127.0.0.1:%d,127.0.0.1:%d/%s?sslmode=disable&target_session_attrs=prefer-standby",
		d.Reader.Role, d.Reader.Password, primary.Port, standby.Port, d.Name)
}

// whereAmI is slow enough that a stop finds calls in flight.
const whereAmI = "SELECT CASE WHEN pg_is_in_recovery() THEN 'standby' ELSE 'primary' END FROM pg_sleep(0.02)"

func TestStoppingTheStandbyUnderLoadFailsOnlyTheCallsInFlight(t *testing.T) {
	const clients, callsBefore, callsAfter, maxCalls = 8, 400, 50, 2000
	for _, mode := range []string{"fast", "immediate"} {
		t.Run(mode, func(t *testing.T) {
			standby, url := newStandby(t)
			s := servertest.With(url).Serve(t)
			var onStandby, onPrimary, failed atomic.Int64
			var load sync.WaitGroup
			defer load.Wait()
			for range clients {
				c := s.Connect(t, "/mcp")
				load.Go(func() {
					// A client has one call in flight at a time: it may lose that one, and none once it has moved.
					for calls, moved, lost := 0, 0, false; calls < maxCalls && moved < callsAfter; calls++ {
						switch reply, err := c.Try(t.Context(), "execute_readonly_sql", servertest.Args{"sql": whereAmI}); {
						case err != nil, reply.IsError && (lost || moved > 0):
							t.Errorf("a call that was not in flight failed: %s %v", reply.Text, err)
							return
						case reply.IsError:
							lost = true
							failed.Add(1)
						case strings.Contains(reply.Text, "standby"):
							onStandby.Add(1)
						default:
							moved++
							onPrimary.Add(1)
						}
					}
				})
			}
			servertest.Eventually(t, "the standby is under load", func() bool { return onStandby.Load() >= callsBefore })
			if early := failed.Load() + onPrimary.Load(); early > 0 {
				t.Errorf("%d calls were not served by the standby while it ran", early)
			}
			servertest.Check(t, standby.Stop(mode))
			load.Wait()
			if onPrimary.Load() != clients*callsAfter {
				t.Error("not every client moved to the primary")
			}
			t.Logf("%d clients, %s stop: %d calls on the standby, %d failed, then %d on the primary",
				clients, mode, onStandby.Load(), failed.Load(), onPrimary.Load())
		})
	}
}

func TestConnectionsReturnToARecoveredStandbyAsTheyAreReplaced(t *testing.T) {
	standby, url := newStandby(t)
	lasting := servertest.With(url, "--pool-size", "1").HTTP(t)
	renewing := servertest.With(url + "&pool_max_conn_lifetime=200ms").HTTP(t)
	lasting.SQL(t, whereAmI).Want(t, "standby")

	servertest.Check(t, standby.Stop("fast"))
	lasting.SQL(t, whereAmI).Want(t, "primary")
	renewing.SQL(t, whereAmI).Want(t, "primary")

	servertest.Check(t, standby.Start(t.Context()))
	servertest.Eventually(t, "calls return to the standby", func() bool { return strings.Contains(renewing.SQL(t, whereAmI).Text, "standby") })
	lasting.SQL(t, whereAmI).Want(t, "primary")
}
