package faults_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestUnderAConnectionLimitSlowCallsLeaveOneForTheWatcher(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, films, gate)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" CONNECTION LIMIT 3")
	c := connected(t, d.Reader.URL, noTimeout)
	var replies []func() servertest.Reply
	for range 3 {
		replies = append(replies, inBackground(t.Context(), c, gated+" FROM film"))
	}
	awaitWaiting(t, d, 2)
	d.Owner.Exec(t, "SET lock_timeout = '1min'", "ALTER TABLE film ADD year int")
	openGate(t, d)
	gaveWay := 0
	for _, reply := range replies {
		gaveWay += strings.Count(reply().Text, "gave way")
	}
	if gaveWay < 2 {
		t.Errorf("%d calls gave way", gaveWay)
	}
}

func TestIdleConnectionsToOtherDatabasesDoNotUseUpAConnectionLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"1", "3"} {
		d := pgtest.New(t)
		d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" CONNECTION LIMIT "+limit)
		names := []string{d.Name, pgtest.New(t).Name, pgtest.New(t).Name, pgtest.New(t).Name}
		c := connected(t, d.Reader.URL, "--databases", strings.Join(names, ","))
		for _, name := range names {
			c.Call(t, "execute_readonly_sql", servertest.Args{"database": name, "sql": "SELECT 1"}).WantRows(t, "[[1]]")
		}
	}
}
