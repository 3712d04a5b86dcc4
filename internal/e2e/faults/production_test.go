package faults_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheRowCapDoesNotChangeThePlan(t *testing.T) {
	t.Parallel()
	// The planner expects millions of matches, so under a LIMIT it would bet on a nested loop of 10 billion comparisons.
	d := pgtest.New(t, `CREATE TABLE a AS SELECT 'User' || n AS email FROM generate_series(1, 100000) n;
		CREATE TABLE b AS SELECT 'user' || n AS email FROM generate_series(99981, 199980) n; ANALYZE`)
	connected(t, d.Reader.URL).SQL(t, "SELECT a.email FROM a JOIN b ON lower(a.email) = lower(b.email)").Want(t, `"rowCount":20,`)
}

// wantGivingWay checks a server with noTimeout, so that nothing else can end the query.
func wantGivingWay(t *testing.T, d *pgtest.Database, c *servertest.Client) {
	t.Helper()
	reply := inBackground(t.Context(), c, endless+" FROM film")
	awaitWaiting(t, d, 1)
	d.Owner.Exec(t, "SET lock_timeout = '1min'", "ALTER TABLE film ADD year int")
	reply().WantError(t, "blocking another session", "lock", "gave way")
	c.Server.AwaitLog(t, "outcome=gave_way")
	wantWorking(t, c)
}

func TestACallGivesWayToDDLAndOthersRunOn(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, gate)
	c := connected(t, d.Reader.URL, noTimeout, "--pool-size=1")
	wantGivingWay(t, d, c)

	c = connected(t, d.Reader.URL, noTimeout)
	bystander := inBackground(t.Context(), c, gated)
	awaitWaiting(t, d, 1)
	blocker := inBackground(t.Context(), c, endless+" FROM film")
	awaitWaiting(t, d, 2)
	d.Owner.Exec(t, "TRUNCATE film")
	blocker().WantError(t, "gave way")
	openGate(t, d)
	bystander().Want(t, "passed")
}

func TestACallWaitsBrieflyForALockAndNamesIt(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, "CREATE VIEW titles AS SELECT title FROM film; CREATE TABLE closed (); REVOKE ALL ON closed FROM PUBLIC")
	d.Owner.Exec(t, "REVOKE SELECT ON closed FROM "+d.Reader.Role)
	holder, err := pgconn.Connect(t.Context(), d.Owner.URL)
	servertest.Check(t, err)
	defer holder.Close(t.Context())
	servertest.Check(t, holder.Exec(t.Context(), "BEGIN; LOCK film, closed").Close())

	for flag, waited := range map[string]string{"--lock-timeout=100ms": "100ms", "--timeout=1s": "900ms", noTimeout: "2s"} {
		reply := connected(t, d.Reader.URL, flag).SQL(t, "SELECT * FROM titles")
		reply.WantError(t, "waited "+waited, "ACCESS EXCLUSIVE lock on film", "55P03")
		reply.WantNone(t, "index", "closed")
	}
}

func TestALockUnderWhatTheRoleReadsIsNamedToo(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE event (id int) PARTITION BY LIST (id); CREATE TABLE hushed PARTITION OF event DEFAULT;
		CREATE TABLE hushed_base (); CREATE VIEW front AS TABLE hushed_base`)
	d.Owner.Exec(t, "REVOKE SELECT ON hushed, hushed_base FROM "+d.Reader.Role)
	holder, err := pgconn.Connect(t.Context(), d.Owner.URL)
	servertest.Check(t, err)
	defer holder.Close(t.Context())
	servertest.Check(t, holder.Exec(t.Context(), "BEGIN; LOCK hushed, hushed_base").Close())

	client := connected(t, d.Reader.URL, "--lock-timeout=100ms")
	for table, named := range map[string]string{"event": "a partition of event", "front": "a table that this role cannot read"} {
		reply := client.SQL(t, "SELECT * FROM "+table)
		reply.WantError(t, fmt.Sprintf("Process %d holds an ACCESS EXCLUSIVE lock on %s", holder.PID(), named))
		reply.WantNone(t, "hushed")
	}
}

func TestASampleOutlastsAMigrationThatItWaitedFor(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE item AS SELECT 1 AS old")
	migration, err := pgconn.Connect(t.Context(), d.Owner.URL)
	servertest.Check(t, err)
	defer migration.Close(t.Context())
	client := connected(t, d.Reader.URL, "--lock-timeout=10s")
	for _, change := range [][2]string{{"ALTER TABLE item RENAME old TO new", `"columns":["new"]`}, {"DROP TABLE item", `Table "item" does not exist`}} {
		servertest.Check(t, migration.Exec(t.Context(), "BEGIN; "+change[0]).Close())
		reply := make(chan string)
		go func() {
			sample, _ := client.Try(t.Context(), "sample_rows", servertest.Args{"table_name": "item"})
			reply <- sample.Text
		}()
		awaitWaiting(t, d, 1)
		servertest.Check(t, migration.Exec(t.Context(), "COMMIT").Close())
		servertest.WantAll(t, <-reply, change[1])
	}
}

// stubborn swallows cancels until the gate opens, as a function does that never checks for them.
const stubborn = `CREATE FUNCTION stubborn() RETURNS void LANGUAGE plpgsql AS $$
	BEGIN
		LOOP
			BEGIN PERFORM pass_gate(); RETURN; EXCEPTION WHEN query_canceled THEN END;
		END LOOP;
	END $$`

func TestABackendThatCannotGiveWayIsNotToBeRunAgain(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, gate, stubborn)
	reply := inBackground(t.Context(), connected(t, d.Reader.URL, noTimeout), "SELECT stubborn() FROM film")
	awaitWaiting(t, d, 1)
	truncated := make(chan error)
	go func() {
		_, err := d.Owner.Try("TRUNCATE film")
		truncated <- err
	}()
	reply().WantError(t, "blocking another session", "Do not repeat it")
	openGate(t, d)
	servertest.Check(t, <-truncated)
}

func TestABackendThatCannotBeStoppedKeepsItsSlot(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, gate, stubborn)
	c := connected(t, d.Reader.URL, "--timeout=500ms", "--pool-size=1")
	reply := c.SQL(t, "SELECT stubborn()")
	reply.WantError(t, "Timeout", "holds a connection until it ends")
	if strings.Contains(strings.ToLower(reply.Text), "try again") {
		t.Error(reply.Text)
	}
	c.SQL(t, "SELECT stubborn()").WantError(t, "busy")
	awaitWaiting(t, d, 1)
	openGate(t, d)
	wantWorking(t, c)
	awaitConnections(t, d, 1)
}

func TestUnderAConnectionLimitCallsWaitForTheConnectionsThatWeHold(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"1", "3"} {
		d := pgtest.New(t)
		d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" CONNECTION LIMIT "+limit)
		c := servertest.With(d.Reader.URL).HTTP(t)
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				for range 25 {
					inBackground(t.Context(), c, "SELECT pg_sleep(0.005)")().Want(t, `"rowCount":1`)
				}
			})
		}
		callers.Wait()
	}
}

func TestCallsRecoverWhenIdleConnectionsAreSilentlyDropped(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films)
	r, through := relayed(t, d.Reader.URL)
	c := connected(t, through, noTimeout)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() { inBackground(context.WithoutCancel(t.Context()), c, "SELECT pg_sleep(0.2)")() })
	}
	calls.Wait()
	r.Drop()
	wantAllTools(t, c)
	r.Drop()
	c.Call(t, "list_schemas", nil).Want(t, "public")
}
