package servertest

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

// PgBouncer starts one in transaction mode with so many server connections, and returns the login's way through it.
func PgBouncer(t testing.TB, login pgtest.Login, connections int) pgtest.Login {
	t.Helper()
	onPath, _ := exec.LookPath("pgbouncer")
	program, err := exec.LookPath(cmp.Or(onPath, "/usr/sbin/pgbouncer"))
	if err != nil {
		t.Fatal("these tests need PgBouncer: apt install pgbouncer, or brew install pgbouncer")
	}
	home, err := cluster.New("")
	Check(t, err)
	t.Cleanup(func() { Check(t, home.Remove()) })
	users, err := home.WriteFile("users", fmt.Appendf(nil, "%q %q\n", login.Role, login.Password))
	Check(t, err)
	target, err := url.Parse(login.URL)
	Check(t, err)
	config, err := home.WriteFile("pgbouncer.ini", fmt.Appendf(nil, `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = %s
pool_mode = transaction
default_pool_size = %d
`, target.Hostname(), target.Port(), home.Port, users, connections))
	Check(t, err)
	Launch(t, home.Command(context.WithoutCancel(t.Context()), program, config)).AwaitLog(t, "process up")
	login.URL = home.URL(login.Role, login.Password, target.Path[1:])
	return login
}
