package faults_test

import (
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestItStartsWithTheDatabaseDownAndRecovers(t *testing.T) {
	t.Parallel()
	postgres := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, postgres, films)
	servertest.Check(t, postgres.Stop("fast"))

	clients := []*servertest.Client{servertest.With(d.Reader.URL).HTTP(t), servertest.With(d.Reader.URL).Stdio(t)}
	for _, c := range clients {
		listed, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
		if servertest.Check(t, err); len(listed.Tools) != 5 {
			t.Errorf("%d tools are listed", len(listed.Tools))
		}
		for _, tool := range listed.Tools {
			reply := c.Call(t, tool.Name, servertest.Args{"sql": "SELECT 1", "table_name": "film"})
			reply.WantError(t, "unavailable", "refused", "Check that PostgreSQL is running")
			reply.WantNone(t, d.Reader.Password)
		}
		c.Server.AwaitLog(t, "not connected")
	}

	servertest.Check(t, postgres.Start(t.Context()))
	for _, c := range clients {
		wantAllTools(t, c)
		servertest.WantNone(t, c.Server.Log(), d.Reader.Password)
	}
}

func TestTheFirstCallAfterARestartSucceeds(t *testing.T) {
	t.Parallel()
	postgres := pgtest.OwnCluster(t)
	d := pgtest.NewOn(t, postgres, films, gate)
	c := connected(t, d.Reader.URL, noTimeout)
	for _, mode := range []string{"fast", "immediate"} {
		// A full pool leaves a dead connection for any retry to find.
		d.Owner.Exec(t, "UPDATE gate SET open = false")
		var replies []func() servertest.Reply
		for range 8 {
			replies = append(replies, inBackground(t.Context(), c, gated))
		}
		awaitWaiting(t, d, 8)
		openGate(t, d)
		for _, reply := range replies {
			reply().Want(t, "passed")
		}

		servertest.Check(t, postgres.Stop(mode))
		servertest.Check(t, postgres.Start(t.Context()))
		wantAllTools(t, c)
	}
}

// In these two, a second run would never end, so any reply shows that there was none.

func TestAQueryThatADBAEndedIsNotRunAgain(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	c := connected(t, d.Reader.URL, noTimeout)
	for function, code := range map[string]string{"pg_terminate_backend": "57P01", "pg_cancel_backend": "57014"} {
		reply := inBackground(t.Context(), c, endless)
		awaitWaiting(t, d, 1)
		d.Admin.Exec(t, "SELECT "+function+"(pid)"+waiting)
		ended := reply()
		ended.WantError(t, code)
		ended.WantNone(t, "Timeout")
		awaitIdle(t, d)
		wantWorking(t, c)
	}
}

func TestAQueryWhoseConnectionIsCutIsStoppedAndNotRunAgain(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	r, through := relayed(t, d.Reader.URL)
	c := connected(t, through, noTimeout)
	reply := inBackground(t.Context(), c, endless)
	awaitWaiting(t, d, 1)
	r.Cut()
	reply().WantError(t, "The call to the database failed")
	awaitIdle(t, d)

	wantWorking(t, c)
	r.Cut()
	wantWorking(t, c)
}

func TestADatabaseThatStopsAnsweringCannotHangACall(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	r, through := relayed(t, d.Reader.URL)
	c := connected(t, through+"&connect_timeout=2", "--timeout=1s")
	r.Freeze()
	c.SQL(t, "SELECT 1").WantError(t, "did not answer", "1s")
	c.SQL(t, "SELECT 1").WantError(t, "unavailable", "did not answer")
	r.Thaw()
	wantWorking(t, c)
	awaitIdle(t, d)
}
