// Package callers_test runs the binary for several callers at once: their roles, and their shares of the connections.
package callers_test

import (
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

type args = servertest.Args

func keyOf(name string) string { return name + "-key-0123456789abcdef" }

// withKeys gives the program an access key for each of the names.
func withKeys(names string, arguments ...string) servertest.Program {
	var keys []string
	for name := range strings.FieldsSeq(names) {
		keys = append(keys, name+":"+keyOf(name))
	}
	return servertest.Program{Args: arguments, Env: []string{"PGREADONLY_ACCESS_KEYS=" + strings.Join(keys, ",")}}
}

func connect(t *testing.T, s *servertest.Server, credential string) *servertest.Client {
	t.Helper()
	return s.Connect(t, "/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + credential}))
}
