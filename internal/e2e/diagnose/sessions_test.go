package diagnose_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const accounts = `CREATE TABLE accounts (id serial PRIMARY KEY, token text); INSERT INTO accounts (token) VALUES ('a'), ('b')`

func TestAQueueOfLocksIsGivenRootFirst(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts)
	c := monitor(t, d)
	last := open(t, d.Owner) // The lowest pid, so that order by pid would be wrong.
	root := open(t, d.Owner, "BEGIN", "UPDATE accounts SET token = 'hunter2' WHERE id = 1")
	migration := start(t, d, "Lock", "ALTER TABLE accounts ADD note text")
	last.Exec(t.Context(), "SELECT * FROM accounts")

	got := c.await(t, "locks", func(d diagnosis) bool { return len(d.objects("blocking")) == 3 })
	if want := []string{root.object, migration.object, last.object}; !slices.Equal(got.objects("blocking"), want) {
		t.Errorf("order = %v, want %v", got.objects("blocking"), want)
	}
	got.wantFindings(t, "lock-wait "+root.object)
	got.WantNone(t, "hunter2")
	c.fix(t, d.Admin, "", c.find(t, "", "lock-wait", root.object, `"blocked_sessions":2`, "AccessExclusiveLock on public.accounts",
		"idle in transaction", "UPDATE accounts SET token = ? WHERE id = ?"))
}

func TestRowAndAdvisoryLocksAreNamed(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts)
	row := open(t, d.Owner, "BEGIN", "DELETE FROM accounts")
	start(t, d, "Lock", "UPDATE accounts SET token = ''")
	advisory := open(t, d.Owner, "SELECT pg_advisory_lock(7)")
	start(t, d, "Lock", "SELECT pg_advisory_lock(7)")
	c := monitor(t, d)
	c.find(t, "locks", "lock-wait", row.object, "a row in public.accounts")
	c.find(t, "locks", "lock-wait", advisory.object, "advisory")
}

func TestNoTopicWaitsForALock(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts, `CREATE INDEX ON accounts (lower(token)) WHERE id > 0; CREATE INDEX ON accounts (lower(token)) WHERE id > 0;
		CREATE TABLE events (id serial, account int REFERENCES accounts) PARTITION BY HASH (id);
		CREATE TABLE events_0 PARTITION OF events FOR VALUES WITH (MODULUS 1, REMAINDER 0)`)
	c := monitor(t, d)
	open(t, d.Owner, "BEGIN", "DROP TABLE accounts, events CASCADE")
	for _, topic := range topics {
		c.diagnose(t, topic).WantNone(t, "The topic")
	}
	c.diagnose(t, "sequences").Want(t, "Sequences that another session has locked (2)")
	c.find(t, "indexes", "index-duplicate", "public.accounts_lower_idx1")
}

func TestLongAndIdleTransactions(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts)
	idle := open(t, d.Owner, "BEGIN", "SELECT 1")
	long := start(t, d, "Timeout", "SELECT pg_sleep(120)")
	open(t, d.Owner, "SELECT 'outside any transaction'")
	c := monitor(t, d)
	idleFinding := c.find(t, "", "idle-transaction", idle.object, d.Owner.Role, "pg_terminate_backend")
	longFinding := c.find(t, "", "long-transaction", long.object, "SELECT pg_sleep(?)", "pg_cancel_backend")
	if got := c.diagnose(t, "activity").objects("transactions"); len(got) != 2 {
		t.Errorf("transactions = %v, want the two that are open", got)
	}
	c.fix(t, d.Admin, "activity", idleFinding)
	c.fix(t, d.Admin, "activity", longFinding)
}

func TestConnectionsNearEachLimit(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "max_connections=13"))
	d.Admin.Exec(t, "ALTER DATABASE "+d.Name+" CONNECTION LIMIT 11; ALTER ROLE "+d.Owner.Role+" CONNECTION LIMIT 8",
		"ALTER ROLE "+d.Reader.Role+" CONNECTION LIMIT 1")
	c := monitor(t, d, "--pool-size", "1")
	c.diagnose(t, "activity").wantFindings(t)
	for range 8 {
		open(t, d.Owner)
	}
	c.find(t, "", "connections-near-limit", "role "+d.Owner.Role, "critical", `"used":8,"limit":8,"active":0,"idle":8`)
	c.find(t, "", "connections-near-limit", "server", `"used":9,"limit":10`)
	c.diagnose(t, "activity").wantFindings(t, "connections-near-limit server", "connections-near-limit database "+d.Name,
		"connections-near-limit role "+d.Owner.Role)
}

func TestOtherSessionsValuesAreRemoved(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts)
	for _, script := range []string{
		"ALTER ROLE CURRENT_USER PASSWORD 'hunter2'",
		"DO $x$ BEGIN PERFORM 1 AS hunter2; END $x$ -- hunter2",
		"/* hunter2 */ SET app.key TO hunter2",
		"SELECT 1 AS marker, '" + strings.Repeat("hunter2 ", 500) + "'",
	} {
		open(t, d.Owner, "BEGIN", script)
	}
	open(t, d.Owner, "SET standard_conforming_strings = off", "BEGIN", `SELECT 'it\'s hunter2'`)
	if open(t, d.Owner, "BEGIN").Exec(t.Context(), "SELECT 'it's hunter2's'").Close() == nil {
		t.Fatal("the stray quote was no syntax error")
	}
	c := monitor(t, d)
	got := c.diagnose(t, "activity")
	got.Want(t, "PASSWORD ?", "DO ?", "SET app.key TO ?", "SELECT ? AS marker, ?…[cut]", "idle in transaction (aborted)")
	got.WantNone(t, "hunter2")
}

func TestWhatTheRoleCannotSeeIsSaid(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts, "CREATE TABLE salaries (id int); CREATE INDEX ON salaries (id); CREATE INDEX ON salaries (id)",
		"CREATE TABLE tenants_salaries AS SELECT 1; ALTER TABLE tenants_salaries ENABLE ROW LEVEL SECURITY; ANALYZE")
	d.Owner.Exec(t, "REVOKE ALL ON salaries FROM "+d.Reader.Role)
	root := open(t, d.Owner, "BEGIN", "LOCK salaries")
	start(t, d, "Lock", "SELECT * FROM salaries")
	c := connect(t, d.Reader.URL)

	c.find(t, "", "lock-wait", root.object, "a table that this role cannot read")
	c.await(t, "", func(d diagnosis) bool { return strings.Contains(d.Text, "Other roles' sessions (2 now)") }).
		Want(t, "setup --monitor", "Tables that this role cannot read, or only under row security (2)", "lacks SELECT (1)", "the extension is missing")
	c.diagnose(t, "activity").Want(t, "not everything", "null,null,null]")
	for _, topic := range topics {
		c.diagnose(t, topic).WantNone(t, "salaries", d.Owner.Role, "healthy")
	}
}

func TestARevokedViewCostsOnlyItsTopic(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, accounts, "SELECT setval('accounts_id_seq', 2147483000)")
	d.Admin.Exec(t, "REVOKE ALL ON pg_replication_slots FROM PUBLIC")
	c := monitor(t, d)
	c.find(t, "", "sequence-near-limit", "public.accounts_id_seq")
	c.diagnose(t, "").Want(t, "The topic replication: permission denied")
}

func TestTheCallersOwnRoleMustHoldTheRight(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	dba, analyst := d.NewRole(t, "dba", "IN ROLE pg_read_all_stats"), d.NewRole(t, "analyst", "")
	login := d.NewRole(t, "login", fmt.Sprintf("IN ROLE %s, %s", dba.Role, analyst.Role))
	open(t, d.Owner, "BEGIN", "SELECT 1 AS marker")
	keys := map[string]string{"ann": strings.Repeat("a1", 20), "bob": strings.Repeat("b2", 20)}
	keyFile := filepath.Join(t.TempDir(), "keys")
	servertest.Check(t, os.WriteFile(keyFile, fmt.Appendf(nil, "ann:%s\nbob:%s\n", keys["ann"], keys["bob"]), 0o600))
	server := servertest.With("--diagnostics", "--access-keys-file", keyFile, "--caller-roles", "ann="+dba.Role+",bob="+analyst.Role, login.URL).Serve(t)
	as := func(name string) client {
		return client{server.Connect(t, "/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + keys[name]}))}
	}
	as("ann").diagnose(t, "activity").Want(t, "marker")
	denied := as("bob").diagnose(t, "activity")
	denied.Want(t, "pg_read_all_stats")
	denied.WantNone(t, "marker")
}
