package explore_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
	"github.com/pgreadonly/pgreadonly/tools"
)

type description = tools.Described

// serve runs each script as the owner, with :reader for the role that the server uses.
func serve(t *testing.T, scripts ...string) (*pgtest.Database, *servertest.Client) {
	t.Helper()
	t.Parallel()
	d := pgtest.New(t)
	for _, script := range scripts {
		d.Owner.Exec(t, strings.ReplaceAll(script, ":reader", d.Reader.Role))
	}
	return d, servertest.With(d.Reader.URL).HTTP(t)
}

// serveRelayed has a server to itself, since any commit on one is a reason to read again.
func serveRelayed(t *testing.T, script string) (*pgtest.Database, *servertest.Client, *relay.Relay) {
	t.Helper()
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "autovacuum=off"), script)
	address, err := url.Parse(d.Reader.URL)
	servertest.Check(t, err)
	r, err := relay.Start(address.Host, 0)
	servertest.Check(t, err)
	t.Cleanup(r.Close)
	address.Host = r.Address()
	client := servertest.With(address.String(), "--pool-size", "1").HTTP(t)
	client.Server.AwaitLog(t, "msg=connected")
	return d, client, r
}

func table(name string) servertest.Args { return servertest.Args{"table_name": name} }

func describe(t *testing.T, client *servertest.Client, names string) (d description) {
	t.Helper()
	client.Call(t, "describe_table", table(names)).Decode(t, &d)
	return d
}
