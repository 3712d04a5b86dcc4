package pgtest

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
)

// Standby starts a hot standby that streams from a server of OwnCluster.
func Standby(t testing.TB, primary *cluster.Cluster) *cluster.Cluster {
	t.Helper()
	standby, err := cluster.New(primary.Binaries)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := standby.Remove(); err != nil {
			t.Error(err)
		}
	})
	standby.Password = primary.Password
	err = standby.Run(t.Context(), "pg_basebackup", "--dbname", primary.SuperuserURL("postgres"),
		"--pgdata", standby.DataFolder(), "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	if err == nil {
		err = standby.Start(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return standby
}
