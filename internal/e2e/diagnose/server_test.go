package diagnose_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const preload = "shared_preload_libraries=pg_stat_statements"

func TestAnUntroubledDatabaseIsHealthy(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, preload), accounts,
		"CREATE TABLE profiles (account int PRIMARY KEY REFERENCES accounts); INSERT INTO profiles VALUES (1)", "ANALYZE accounts, profiles")
	d.Admin.Exec(t, "CREATE EXTENSION pg_stat_statements")
	open(t, d.Owner, "SELECT 1")
	c := monitor(t, d)
	if got, want := c.diagnose(t, "").Text, `{"summary":"No findings: the database looks healthy.","findings":[],"truncated":false}`; got != want {
		t.Errorf("got %s", got)
	}
	for _, topic := range topics {
		c.diagnose(t, topic).wantFindings(t)
	}
}

func TestSlowQueries(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, preload))
	d.Admin.Exec(t, `CREATE SCHEMA "My extensions"; CREATE EXTENSION pg_stat_statements SCHEMA "My extensions"`)
	const slow = "SELECT pg_sleep(0.3) /* hunter2 */, 'hunter2'"
	d.Owner.Exec(t, slow, slow, slow, "BEGIN", "ALTER ROLE CURRENT_USER PASSWORD 'hunter2'", "ROLLBACK")

	c := connect(t, d.Reader.URL)
	c.diagnose(t, "queries").Want(t, `may not read \"My extensions\".pg_stat_statements`)
	d.Admin.Exec(t, `GRANT USAGE ON SCHEMA "My extensions" TO `+d.Reader.Role)
	c.diagnose(t, "queries").Want(t, "Other roles' queries", "not everything")

	c = monitor(t, d)
	id := d.Admin.Value(t, `SELECT queryid FROM "My extensions".pg_stat_statements WHERE query LIKE 'SELECT pg_sleep%'`)
	f := c.find(t, "", "slow-query", "query "+id, `"calls":3`, "SELECT pg_sleep($1)")
	servertest.WantAll(t, d.Admin.Value(t, f.Fix), "pg_sleep")
	got := c.diagnose(t, "queries")
	got.Want(t, "PASSWORD ?")
	got.WantNone(t, "hunter2", "pg_has_role")

	d.Admin.Exec(t, "DROP EXTENSION pg_stat_statements; CREATE EXTENSION pg_stat_statements VERSION '1.7'")
	c.diagnose(t, "queries").Want(t, "ALTER EXTENSION pg_stat_statements UPDATE")
}

func TestStatisticsThatTheServerDoesNotKeep(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "track_counts=off", "track_activities=off"), accounts)
	d.Admin.Exec(t, "CREATE EXTENSION pg_stat_statements")
	monitor(t, d).diagnose(t, "").Want(t, "not in shared_preload_libraries", "track_counts is off", "track_activities is off")
}

func TestAnIndexIsUnusedOnlyAfterAWeek(t *testing.T) {
	t.Parallel()
	server := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, server, accounts, "CREATE INDEX unread ON accounts (token); CREATE INDEX read ON accounts (lower(token))")
	d.Admin.Exec(t, "SELECT pg_stat_reset()")
	d.Owner.Exec(t, "SET enable_seqscan = off; SELECT id FROM accounts WHERE lower(token) = 'a'")
	monitor(t, d).await(t, "indexes", func(d diagnosis) bool {
		return strings.Contains(d.Text, "(1) are unused: the statistics are too young")
	}).wantFindings(t)

	backdateStatistics(t, server, d, 8*24*time.Hour)
	c := monitor(t, d)
	c.diagnose(t, "indexes").wantFindings(t, "index-unused public.unread")
	c.fix(t, d.Owner, "", c.find(t, "", "index-unused", "public.unread", `"days_counted":8`))
}

// backdateStatistics rewrites the time of their reset in the files in which a stopped server keeps them.
func backdateStatistics(t *testing.T, server *cluster.Cluster, d *pgtest.Database, by time.Duration) {
	t.Helper()
	reset, err := strconv.ParseUint(d.Admin.Value(t,
		"SELECT ('x' || encode(timestamptz_send(stats_reset), 'hex'))::bit(64)::bigint FROM pg_stat_database WHERE datname = current_database()"), 10, 64)
	servertest.Check(t, err)
	servertest.Check(t, server.Stop("fast"))
	files, _ := filepath.Glob(filepath.Join(server.DataFolder(), "pg_stat", "*.stat"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		servertest.Check(t, err)
		content = bytes.ReplaceAll(content, binary.NativeEndian.AppendUint64(nil, reset), binary.NativeEndian.AppendUint64(nil, reset-uint64(by.Microseconds())))
		servertest.Check(t, os.WriteFile(file, content, 0o600))
	}
	servertest.Check(t, server.Start(t.Context()))
}

func TestAPreparedTransactionThatBlocksAndHoldsBackFreezing(t *testing.T) {
	t.Parallel()
	server := pgtest.OwnCluster(t, "max_prepared_transactions=1", "autovacuum_freeze_max_age=100000", "synchronous_commit=off", "autovacuum=off")
	d := pgtest.NewOn(t, server, accounts, "BEGIN; LOCK accounts; PREPARE TRANSACTION 'hunter2'")
	transaction := d.Admin.Value(t, "SELECT transaction FROM pg_prepared_xacts")
	start(t, d, "Lock", "SELECT FROM accounts")
	d.Owner.Exec(t, "DO 'BEGIN FOR i IN 1..100100 LOOP PERFORM txid_current(); COMMIT; END LOOP; END'")
	c := monitor(t, d)
	c.find(t, "vacuum", "wraparound", "database "+d.Name, `"xid_age":100`, "oldest_table")
	c.find(t, "", "lock-wait", "a prepared transaction", "pg_prepared_xacts")
	f := c.find(t, "", "prepared-transaction", "transaction "+transaction)
	servertest.WantAll(t, d.Admin.Value(t, f.Fix), "hunter2")
	c.diagnose(t, "").Want(t, "wraparound")
}

func TestReplicationFromBothSides(t *testing.T) {
	t.Parallel()
	primary := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, primary, accounts, "CREATE INDEX ON accounts (token); CREATE UNLOGGED TABLE scratch (id serial)")
	onPrimary := monitor(t, d)
	standby := pgtest.Standby(t, primary)
	standbyAdmin := pgtest.Login{URL: standby.SuperuserURL(d.Name)}
	onStandby := connect(t, standby.URL(d.Reader.Role, d.Reader.Password, d.Name))
	onStandby.await(t, "replication", func(d diagnosis) bool { return strings.Contains(d.Text, "streaming") })
	for _, topic := range topics {
		got := onStandby.diagnose(t, topic)
		got.wantFindings(t)
		got.WantNone(t, "The topic")
	}
	onStandby.diagnose(t, "").Want(t, "only the primary counts them", "a standby counts only its own scans")
	onPrimary.diagnose(t, "replication").wantFindings(t)
	connect(t, d.Owner.URL).diagnose(t, "replication").Want(t, "The lag of standbys (1)")

	standbyAdmin.Exec(t, "SELECT pg_wal_replay_pause()")
	d.Admin.Exec(t, "SELECT pg_create_physical_replication_slot('forgotten', true)")
	for range 3 {
		d.Admin.Exec(t, "INSERT INTO accounts DEFAULT VALUES", "SELECT pg_switch_wal()")
	}
	onPrimary.find(t, "", "replication-lag", "standby walreceiver (pid "+d.Admin.Value(t, "SELECT pid FROM pg_stat_replication")+")", " MB")
	onPrimary.fix(t, d.Admin, "replication", onPrimary.find(t, "", "slot-holds-wal", "slot forgotten", `"active":false`, " MB"))
	onStandby.find(t, "", "replication-lag", "this standby", " MB")
	onStandby.fix(t, standbyAdmin, "replication", onStandby.find(t, "", "replay-paused", "this standby"))

	servertest.Check(t, primary.Stop("fast"))
	onStandby.find(t, "", "standby-disconnected", "this standby")
}

func TestASlotWhoseWALIsGone(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "max_slot_wal_keep_size=0"), accounts)
	d.Admin.Exec(t, "SELECT pg_create_physical_replication_slot('forgotten', true)")
	for range 2 {
		d.Admin.Exec(t, "INSERT INTO accounts DEFAULT VALUES", "SELECT pg_switch_wal()", "CHECKPOINT")
	}
	monitor(t, d).find(t, "", "slot-lost", "slot forgotten")
}

func TestFreeSQLCannotGetRoundTheRedaction(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, preload))
	d.Admin.Exec(t, "CREATE EXTENSION pg_stat_statements")
	c := monitor(t, d)
	for _, from := range []string{"pg_stat_activity", "pg_stat_get_activity(NULL)", "pg_stat_statements", "pg_stat_statements(true)"} {
		c.SQL(t, "SELECT query FROM "+from).WantError(t, "refused")
	}
}

func TestTheRoleThatSetupMakesSeesEverything(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, preload), accounts)
	d.Admin.Exec(t, "CREATE SCHEMA extensions; CREATE EXTENSION pg_stat_statements SCHEMA extensions")
	home := t.TempDir()
	servertest.Program{
		Args: []string{"setup", "--monitor", "--role", "watcher", d.Admin.URL},
		Env:  []string{"READONLY_POSTGRES_PASSWORD=" + d.Reader.Password, "HOME=" + home, "XDG_CONFIG_HOME=" + home},
	}.Run(t).Want(t, 0)
	connect(t, d.As("watcher", d.Reader.Password).URL).diagnose(t, "").Want(t, "the database looks healthy.")
}
