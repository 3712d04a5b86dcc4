//go:build pgbouncer

package faults_test

import (
	"context"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// bounced returns the owner's way through a PgBouncer that has one server connection.
func bounced(t *testing.T, d *pgtest.Database) pgtest.Login {
	t.Helper()
	return servertest.PgBouncer(t, d.Owner, 1)
}

func TestThroughPgBouncerACallGivesWayToDDL(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films)
	wantGivingWay(t, d, connected(t, servertest.PgBouncer(t, d.Reader, 2).URL, noTimeout, "--pool-size=1"))
}

func TestThroughPgBouncerEveryToolWorksAndEveryGuardHolds(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, scribble)
	pooled := bounced(t, d).URL
	c := connected(t, pooled, noTimeout)
	wantAllTools(t, c)
	wantContained(t, c)
	connected(t, pooled, "--timeout=1s").SQL(t, endless).WantError(t, "Timeout", "1s", "57014")
	awaitIdle(t, d)

	// PgBouncer's next server connection has none of the first one's state.
	servertest.Eventually(t, "the backends have ended", func() bool {
		return d.Admin.Value(t, "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = '"+d.Owner.Role+"'") == "0"
	})
	wantAllTools(t, c)
	wantContained(t, c)
}

const oddSettings = `ALTER ROLE CURRENT_USER SET DateStyle = 'German, DMY';
	ALTER ROLE CURRENT_USER SET IntervalStyle = sql_standard;
	ALTER ROLE CURRENT_USER SET bytea_output = escape;
	ALTER ROLE CURRENT_USER SET extra_float_digits = -10;
	ALTER ROLE CURRENT_USER SET standard_conforming_strings = off;
	ALTER ROLE CURRENT_USER SET client_encoding = LATIN1`

func TestThroughPgBouncerValuesAreRightWhateverTheRoleHas(t *testing.T) {
	t.Parallel()
	c := connected(t, bounced(t, pgtest.New(t, oddSettings)).URL)
	for range 2 {
		c.SQL(t, `SELECT '03.04.2024'::date, interval '1 day 2 hours', 'a'::bytea, pi(), 'a\', chr(233)`).
			WantRows(t, `[["2024-04-03","1 day 02:00:00","\\x61",3.141592653589793,"a\\","é"]]`)
	}
}

func TestThroughPgBouncerNothingLeaksToAnotherClient(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, oddSettings, `CREATE FUNCTION litter(divisor int) RETURNS int LANGUAGE plpgsql AS $$
		BEGIN
			PERFORM pg_advisory_lock(7), set_config('work_mem', '77MB', false);
			RETURN 1 / divisor;
		END $$`)
	other := bounced(t, d)
	const state = `SELECT concat_ws(E'\n', pg_backend_pid(), now() = statement_timestamp(),
		(SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()),
		(SELECT count(*) FROM pg_prepared_statements),
		(SELECT md5(string_agg(name || setting, '' ORDER BY name)) FROM pg_settings WHERE name !~ '^(application_name|plpgsql)'))`
	before := other.Value(t, state)
	wantUnchanged := func(after string) {
		t.Helper()
		if now := other.Value(t, state); now != before {
			t.Errorf("after %s, the other client sees\n%s\nand not\n%s", after, now, before)
		}
	}

	c := connected(t, other.URL, "--allow-function=litter")
	wantUnchanged("connecting")
	wantAllTools(t, c)
	wantUnchanged("the five tools")
	c.SQL(t, "SELECT litter(1)").WantRows(t, "[[1]]")
	wantUnchanged("a function that locks and sets")
	c.SQL(t, "SELECT litter(0)").WantError(t, "division by zero")
	wantUnchanged("one that then fails")
}

func TestThroughPgBouncerACancelStopsTheBackendAndReleasesItsLocks(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE FUNCTION linger() RETURNS void LANGUAGE sql AS 'SELECT pg_advisory_lock(7); "+endless+"'")
	other := bounced(t, d)
	c := connected(t, other.URL, noTimeout, "--allow-function=linger")
	for range 3 {
		ctx, abandon := context.WithCancel(t.Context())
		inBackground(ctx, c, "SELECT linger()")
		awaitWaiting(t, d, 1)
		abandon()
		awaitIdle(t, d)
		other.Exec(t, "SELECT pg_sleep(0.1)")
		if d.Admin.Value(t, "SELECT pg_try_advisory_xact_lock(7)") != "t" {
			t.Error("the lock outlived the call")
		}
		wantWorking(t, c)
	}
	c.SQL(t, "SELECT repeat('x', 5 << 20) UNION ALL SELECT pg_sleep(600)::text").WantError(t, "4 MiB")
	awaitIdle(t, d)
	wantWorking(t, c)
}
