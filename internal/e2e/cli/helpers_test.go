package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// query is the command that runs one query, with the given variables.
func query(sql string, env ...string) servertest.Program {
	arguments, _ := json.Marshal(servertest.Args{"sql": sql})
	return servertest.Program{Args: []string{"invoke", "execute_readonly_sql", string(arguments)}, Env: env}
}

func with(program servertest.Program, args ...string) servertest.Program {
	program.Args = append(program.Args, args...)
	return program
}

// fill puts a login's parts in place of <user>, <password>, <host>, <port> and <database>.
func fill(t *testing.T, login pgtest.Login, text string) string {
	t.Helper()
	address, err := url.Parse(login.URL)
	servertest.Check(t, err)
	return strings.NewReplacer("<user>", login.Role, "<password>", login.Password, "<host>", address.Hostname(),
		"<port>", address.Port(), "<database>", address.Path[1:]).Replace(text)
}

const (
	afterScheme     = "://<user>:<password>@<host>:<port>/<database>"
	withoutPassword = "postgres://<user>@<host>:<port>/<database>"
)

// write replaces a file in one step, as a server may be reading it.
func write(t *testing.T, path, content string) string {
	t.Helper()
	servertest.Check(t, os.WriteFile(path+".new", []byte(content), 0o600))
	servertest.Check(t, os.Rename(path+".new", path))
	return path
}

func tempFile(t *testing.T, content string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "file"), content)
}

// sourceYAML declares a source, with further lines of its own.
func sourceYAML(t *testing.T, name string, login pgtest.Login, more ...string) string {
	t.Helper()
	return fill(t, login, fmt.Sprintf("---\nkind: source\nname: %s\ntype: postgres\nhost: <host>\nport: <port>\n"+
		"database: <database>\nuser: <user>\n%s\n", name, strings.Join(more, "\n")))
}

const passwordLine = "password: <password>"

// backends selects the connections of a database's reader, to any database.
func backends(d *pgtest.Database) string {
	return " FROM pg_stat_activity WHERE usename = '" + d.Reader.Role + "'"
}

func readiness(t *testing.T, c *servertest.Client) (status int) {
	t.Helper()
	response, err := http.Get(c.Server.URL + "/readyz")
	servertest.Check(t, err)
	defer response.Body.Close()
	return response.StatusCode
}
