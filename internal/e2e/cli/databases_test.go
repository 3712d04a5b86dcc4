package cli_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// shops makes databases that each hold a table named for its number, which the first one's reader may read.
func shops(t *testing.T, count int) (first *pgtest.Database, all []*pgtest.Database) {
	t.Helper()
	for i := range count {
		d := pgtest.New(t, fmt.Sprintf("CREATE TABLE orders_%d AS SELECT %[1]d AS n; GRANT SELECT ON orders_%[1]d TO PUBLIC", i))
		all = append(all, d)
	}
	return all[0], all
}

func TestSeveralDatabasesShareOneURLAndOneBoundOnConnections(t *testing.T) {
	t.Parallel()
	d, all := shops(t, 4)
	var names []string
	for _, shop := range all {
		names = append(names, shop.Name)
	}
	c := servertest.With(d.Reader.URL, "--databases", strings.Join(names, ", "), "--pool-size", "2").HTTP(t)
	c.Server.AwaitLog(t, "msg=connected")
	if status := readiness(t, c); status != http.StatusOK {
		t.Errorf("/readyz = %d", status)
	}
	if got := d.Admin.Value(t, "SELECT string_agg(DISTINCT datname, ',')"+backends(d)); got != d.Name {
		t.Errorf("before any call, there are connections to %s", got)
	}
	for i, shop := range all {
		c.Call(t, "execute_readonly_sql", servertest.Args{"database": shop.Name, "sql": fmt.Sprint("SELECT * FROM orders_", i)}).WantRows(t, fmt.Sprintf("[[%d]]", i))
	}
	servertest.Eventually(t, "at most two connections are left", func() bool {
		count, _ := strconv.Atoi(d.Admin.Value(t, "SELECT count(*)"+backends(d)))
		return count <= 2
	})
	c.Call(t, "list_tables", servertest.Args{"search": "orders"}).Want(t, "orders_0", "orders_3", all[3].Name)
	c.Call(t, "list_schemas", servertest.Args{"database": "postgres"}).WantError(t, "must be one of", all[1].Name)
}

func TestAStarServesTheDatabasesThatTheRoleMayUse(t *testing.T) {
	t.Parallel()
	d, all := shops(t, 3)
	open, closed := all[1], all[2]
	closed.Owner.Exec(t, "REVOKE CONNECT ON DATABASE "+closed.Name+" FROM PUBLIC")
	c := servertest.With(fill(t, d.Reader, "postgres://<user>:<password>@<host>:<port>"), "--databases", "*").HTTP(t)
	c.Call(t, "sample_rows", servertest.Args{"database": open.Name, "table_name": "orders_1"}).WantRows(t, "[[1]]")
	for _, name := range []string{closed.Name, "template1"} {
		c.Call(t, "list_schemas", servertest.Args{"database": name}).WantError(t, "must be one of")
	}
	servertest.With(d.As(d.Reader.Role, "wrong").URL, "--databases", "*").Run(t).Want(t, 1, "--databases '*'", "28P01")
}

func TestAMissingDatabaseLeavesTheOthersReady(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	pgpass := tempFile(t, "*:*:"+d.Name+":*:"+d.Reader.Password+"\n")
	c := servertest.Program{
		Args: []string{fill(t, d.Reader, "postgres://<user>@<host>:<port>/unserved"), "--databases", "missing," + d.Name},
		Env:  []string{"PGPASSFILE=" + pgpass},
	}.HTTP(t)
	if status := readiness(t, c); status != http.StatusOK {
		t.Errorf("/readyz = %d", status)
	}
	c.Call(t, "list_schemas", servertest.Args{"database": d.Name}).Want(t, "public")
	c.Call(t, "list_schemas", servertest.Args{"database": "missing"}).WantError(t, "unavailable")
}
