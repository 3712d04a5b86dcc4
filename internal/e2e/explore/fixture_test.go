package explore_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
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

func table(name string) servertest.Args { return servertest.Args{"table_name": name} }

func describe(t *testing.T, client *servertest.Client, names string) (d description) {
	t.Helper()
	client.Call(t, "describe_table", table(names)).Decode(t, &d)
	return d
}
