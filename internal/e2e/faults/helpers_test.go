// Package faults_test runs the binary through outages, cancellations, overload and unusual servers.
package faults_test

import (
	"context"
	"net/url"
	"os"
	"strconv"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

const (
	// endless outlasts every wait in these tests, so only a cancel can be what ends it.
	endless   = "SELECT pg_sleep(600)"
	noTimeout = "--timeout=10m"

	films = `CREATE TYPE rating AS ENUM ('G', 'R');
		CREATE TABLE film (id int PRIMARY KEY, title text, rating rating);
		INSERT INTO film VALUES (1, 'Amélie', 'R')`
)

// connected returns a client once the server's own first query is out of the way.
func connected(t *testing.T, args ...string) *servertest.Client {
	t.Helper()
	c := servertest.With(args...).HTTP(t)
	c.Server.AwaitLog(t, "msg=connected")
	return c
}

func wantWorking(t *testing.T, c *servertest.Client) {
	t.Helper()
	c.SQL(t, "SELECT 1").WantRows(t, "[[1]]")
}

// wantAllTools calls each tool on a database that holds films.
func wantAllTools(t *testing.T, c *servertest.Client) {
	t.Helper()
	c.Call(t, "list_schemas", nil).Want(t, `"public"`)
	c.Call(t, "list_tables", nil).Want(t, `"film"`)
	c.Call(t, "describe_table", servertest.Args{"table_name": "film"}).Want(t, `"primaryKey":["id"]`)
	c.Call(t, "sample_rows", servertest.Args{"table_name": "film", "profile": true}).WantRows(t, `[[1,"Amélie","R"]]`)
	c.SQL(t, "SELECT rating FROM film WHERE title = 'Amélie'").WantRows(t, `[["R"]]`)
}

// inBackground starts a query. The function that it returns waits for the reply.
func inBackground(ctx context.Context, c *servertest.Client, sql string) func() servertest.Reply {
	replies := make(chan servertest.Reply, 1)
	go func() {
		reply, err := c.Try(ctx, "execute_readonly_sql", servertest.Args{"sql": sql})
		if err != nil {
			reply = servertest.Reply{IsError: true, Text: "no reply: " + err.Error()}
		}
		replies <- reply
	}()
	return func() servertest.Reply { return <-replies }
}

// waiting selects the backends that are inside pg_sleep or behind a lock.
const waiting = " FROM pg_stat_activity WHERE datname = current_database() AND (wait_event = 'PgSleep' OR wait_event_type = 'Lock')"

func awaitWaiting(t *testing.T, d *pgtest.Database, backends int) {
	t.Helper()
	want := strconv.Itoa(backends)
	servertest.Eventually(t, want+" backends wait", func() bool { return d.Admin.Value(t, "SELECT count(*)"+waiting) == want })
}

// awaitIdle waits until none of the server's backends is running or inside a transaction.
func awaitIdle(t *testing.T, d *pgtest.Database) {
	t.Helper()
	servertest.Eventually(t, "every backend has stopped", func() bool {
		return d.Admin.Value(t, `SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND application_name LIKE 'pgreadonly%' AND state <> 'idle'`) == "0"
	})
}

const (
	gate = `CREATE TABLE gate (open boolean); INSERT INTO gate VALUES (false);
		CREATE FUNCTION pass_gate() RETURNS text LANGUAGE plpgsql AS $$
		BEGIN
			WHILE NOT (SELECT open FROM gate) LOOP PERFORM pg_sleep(0.05); END LOOP;
			RETURN 'passed';
		END $$`
	// gated runs until the test calls openGate.
	gated = "SELECT pass_gate()"
)

func openGate(t *testing.T, d *pgtest.Database) {
	t.Helper()
	d.Owner.Exec(t, "UPDATE gate SET open = true")
}

func changeURL(t *testing.T, databaseURL string, change func(*url.URL)) string {
	t.Helper()
	address, err := url.Parse(databaseURL)
	servertest.Check(t, err)
	change(address)
	return address.String()
}

// relayed returns a relay to the database, and the URL that leads through it.
func relayed(t *testing.T, databaseURL string) (r *relay.Relay, through string) {
	t.Helper()
	through = changeURL(t, databaseURL, func(address *url.URL) {
		var err error
		r, err = relay.Start(address.Host, 0)
		servertest.Check(t, err)
		t.Cleanup(r.Close)
		address.Host = r.Address()
	})
	return r, through
}

const scribble = "CREATE FUNCTION scribble() RETURNS int LANGUAGE sql AS 'INSERT INTO film VALUES (2) RETURNING id'"

// wantContained checks a server that has noTimeout and the role that owns films and scribble.
func wantContained(t *testing.T, c *servertest.Client) {
	t.Helper()
	c.SQL(t, "SELECT scribble()").WantError(t, "read-only", "25006")
	c.SQL(t, "SELECT pg_advisory_lock(1)").WantError(t, "pg_advisory_lock", "refused")
	c.SQL(t, "SELECT current_setting('transaction_read_only'), current_setting('statement_timeout')").WantRows(t, `[["on","10min"]]`)
}
