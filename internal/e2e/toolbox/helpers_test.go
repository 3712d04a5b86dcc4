// Package toolbox_test runs the binary on Toolbox's files and flags.
package toolbox_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

type args = servertest.Args

const pages = `CREATE TABLE pages (id int PRIMARY KEY, team text NOT NULL);
	INSERT INTO pages VALUES (1, 'billing'), (2, 'billing'), (3, 'mobile')`

var five = []string{"describe_table", "execute_readonly_sql", "list_schemas", "list_tables", "sample_rows"}

// variables describes a login as PREFIX_HOST and so on.
func variables(t *testing.T, prefix string, login pgtest.Login) []string {
	t.Helper()
	address, err := url.Parse(login.URL)
	if err != nil {
		t.Fatal(err)
	}
	return []string{
		prefix + "_HOST=" + address.Hostname(), prefix + "_PORT=" + address.Port(), prefix + "_DATABASE=" + address.Path[1:],
		prefix + "_USER=" + login.Role, prefix + "_PASSWORD=" + login.Password,
	}
}

// source is a document of ten lines that reads the variables with its name in capitals as their prefix.
func source(name string) string {
	return fmt.Sprintf(`kind: source
name: %s
type: postgres
host: ${%[2]s_HOST}
port: ${%[2]s_PORT}
database: ${%[2]s_DATABASE}
user: ${%[2]s_USER}
password: ${%[2]s_PASSWORD}
connectTimeout: 30
---
`, name, strings.ToUpper(name))
}

// query is a document of eight lines, with the statement on the sixth, for a tool on the source db.
// Each parameter is given as the keys of a flow map.
func query(name, statement string, parameters ...string) string {
	declared := make([]string, len(parameters))
	for i, keys := range parameters {
		declared[i] = "{description: A value., " + keys + "}"
	}
	return fmt.Sprintf("kind: tool\nname: %s\ntype: postgres-sql\nsource: db\ndescription: A query.\nstatement: %q\nparameters: [%s]\n---\n",
		name, statement, strings.Join(declared, ", "))
}

func toolset(name string, tools ...string) string {
	return fmt.Sprintf("kind: toolset\nname: %s\ntools: [%s]\n---\n", name, strings.Join(tools, ", "))
}

func arrayOf(itemType string) string {
	return "type: array, items: {name: item, description: An item., type: " + itemType + "}"
}

// configured is the binary with --config tools.yaml, in a folder with that file, and with the login as DB_*.
func configured(t *testing.T, login pgtest.Login, content string, flags ...string) servertest.Program {
	t.Helper()
	p := servertest.Program{Args: append([]string{"--config", "tools.yaml"}, flags...), Env: variables(t, "DB", login), Dir: t.TempDir()}
	edit(t, p, content)
	return p
}

// edit replaces the program's file in one step.
func edit(t *testing.T, p servertest.Program, content string) {
	t.Helper()
	draft := filepath.Join(p.Dir, "draft")
	if err := os.WriteFile(draft, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(draft, filepath.Join(p.Dir, "tools.yaml")); err != nil {
		t.Fatal(err)
	}
}

func listTools(t *testing.T, c *servertest.Client) []mcp.Tool {
	t.Helper()
	list, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	return list.Tools
}

func wantTools(t *testing.T, c *servertest.Client, want ...string) {
	t.Helper()
	var names []string
	for _, tool := range listTools(t, c) {
		names = append(names, tool.Name)
	}
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(names, want) {
		t.Errorf("tools = %v, want %v", names, want)
	}
}

func wantNoTool(t *testing.T, c *servertest.Client, name string) {
	t.Helper()
	if reply, err := c.Try(t.Context(), name, args{"sql": "SELECT 1"}); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("calling %s gave %v, %v; want no such tool", name, reply, err)
	}
}

func wantBlocks(t *testing.T, reply servertest.Reply, want ...string) {
	t.Helper()
	if reply.IsError || !slices.Equal(reply.Blocks, want) {
		t.Errorf("blocks = %q (isError %v), want %q", reply.Blocks, reply.IsError, want)
	}
}

// wantStatus returns the body.
func wantStatus(t *testing.T, method, address string, want int) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != want {
		t.Fatalf("%s %s = %d, want %d", method, address, response.StatusCode, want)
	}
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}
