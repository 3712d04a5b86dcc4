// Package service tests the built binary as a shared service: its authentication, its log and its probes.
package service

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

const (
	annKey = "ann-0123456789abcdef"
	bobKey = "bob-0123456789abcdef"
	keys   = "PGREADONLY_ACCESS_KEYS=ann:" + annKey + ",bob:" + bobKey

	// noDatabase is for tests that never reach a tool.
	noDatabase   = "host=/nonexistent user=nobody"
	metadataPath = "/.well-known/oauth-protected-resource"
	listTools    = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
)

var (
	methods   = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
	openPaths = []string{"/", "/healthz", "/readyz", metadataPath, metadataPath + "/mcp/postgres_readonly"}
	mcpPaths  = []string{
		"/mcp", "/mcp/", "/mcp/postgres_readonly", "/mcp/postgres_readonly/", "/mcp/no_such_toolset",
		"/mcp/sse", "/mcp/postgres_readonly/sse", "/mcp/sse?sessionId=1", "/mcp/postgres_readonly/sse?sessionId=1",
	}
)

type headers = map[string]string

func bearer(credential string) headers { return headers{"Authorization": "Bearer " + credential} }

func withKeys(args ...string) servertest.Program {
	return servertest.Program{Args: args, Env: []string{keys}}
}

func withIssuer(issuer *authtest.Issuer, args ...string) servertest.Program {
	return servertest.With(append(args, "--oidc-issuer", issuer.URL, "--oidc-audience", authtest.Audience)...)
}

func connect(t *testing.T, s *servertest.Server, h headers) *servertest.Client {
	t.Helper()
	return s.Connect(t, "/mcp", transport.WithHTTPHeaders(h))
}

// eachTransport runs a test over Streamable HTTP and over SSE.
func eachTransport(t *testing.T, s *servertest.Server, test func(t *testing.T, as func(headers) *servertest.Client)) {
	t.Run("Streamable HTTP", func(t *testing.T) {
		test(t, func(h headers) *servertest.Client { return connect(t, s, h) })
	})
	t.Run("SSE", func(t *testing.T) {
		test(t, func(h headers) *servertest.Client { return s.ConnectSSE(t, "/mcp/sse", transport.WithHeaders(h)) })
	})
}

// answer is an HTTP response. The body of an event stream is left unread.
type answer struct {
	http.Header
	request, body string
	status        int
}

func send(t *testing.T, s *servertest.Server, method, path string, h headers) answer {
	t.Helper()
	return sendMessage(t, s, method, path, h, listTools)
}

func sendMessage(t *testing.T, s *servertest.Server, method, path string, h headers, message string) answer {
	t.Helper()
	var body io.Reader
	if method == "POST" {
		body = strings.NewReader(message)
	}
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, body)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	for name, value := range h {
		request.Header.Set(name, value)
	}
	request.Host = h["Host"]
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	a := answer{Header: response.Header, request: method + " " + path, status: response.StatusCode}
	if a.Get("Content-Type") != "text/event-stream" {
		content, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		a.body = string(content)
	}
	return a
}

func (a answer) want(t *testing.T, status int, parts ...string) answer {
	t.Helper()
	if a.status != status {
		t.Errorf("%s: status %d, want %d: %.300s", a.request, a.status, status, a.body)
	}
	servertest.WantAll(t, a.body, parts...)
	return a
}

func (a answer) wantHeader(t *testing.T, name, want string) {
	t.Helper()
	if got := strings.Join(a.Values(name), ", "); got != want {
		t.Errorf("%s: %s is %q, want %q", a.request, name, got, want)
	}
}

// wantNoStart returns what the program said.
func wantNoStart(t *testing.T, p servertest.Program, parts ...string) string {
	t.Helper()
	exit := p.Run(t)
	if exit.Status != 1 {
		t.Errorf("%v: exit status %d, want 1", p.Args, exit.Status)
	}
	servertest.WantAll(t, exit.Stderr, parts...)
	return exit.Stderr
}

// finalLog stops the server, so that its log is complete.
func finalLog(t *testing.T, s *servertest.Server) string {
	t.Helper()
	if err := s.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	s.ExitStatus(t)
	return s.Log()
}

func newFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	rewrite(t, path, content)
	return path
}

func rewrite(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func newDatabase(t *testing.T) *pgtest.Database {
	t.Helper()
	return pgtest.New(t, "CREATE TABLE notes AS SELECT n AS id, 'stored-value' AS body FROM generate_series(1, 3) n")
}
