package toolbox_test

import (
	"net/http"
	"path"
	"slices"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func withFlags(p servertest.Program, flags ...string) servertest.Program {
	p.Args = slices.Concat(p.Args, flags)
	return p
}

// everyTransport connects to a toolset, or with "" to all tools, in each way.
func everyTransport(t *testing.T, p servertest.Program, toolset string) map[string]*servertest.Client {
	t.Helper()
	s := withFlags(p, "--sse").Serve(t)
	return map[string]*servertest.Client{
		"HTTP":  s.Connect(t, path.Join("/mcp", toolset)),
		"SSE":   s.ConnectSSE(t, path.Join("/mcp", toolset, "sse")),
		"stdio": withFlags(p, "--toolset", toolset).Stdio(t),
	}
}

func TestSSEIsOffUnlessAskedFor(t *testing.T) {
	t.Parallel()
	s := configured(t, pgtest.New(t).Reader, twoToolsets).Serve(t)
	wantStatus(t, http.MethodGet, s.URL+"/mcp/sse", http.StatusNotFound)
	wantStatus(t, http.MethodGet, s.URL+"/mcp/first/sse", http.StatusNotFound)
}

func TestSSENeedsTheAccessKey(t *testing.T) {
	t.Parallel()
	const key = "0123456789abcdef0123456789abcdef"
	p := configured(t, pgtest.New(t).Reader, twoToolsets, "--sse")
	p.Env = append(p.Env, "PGREADONLY_ACCESS_KEYS=test:"+key)
	s := p.Serve(t)
	wantStatus(t, http.MethodGet, s.URL+"/mcp/first/sse", http.StatusUnauthorized)
	c := s.ConnectSSE(t, "/mcp/first/sse", transport.WithHeaders(map[string]string{"X-Api-Key": key}))
	wantBlocks(t, c.Call(t, "a", nil), `{"a":1}`)
	wantStatus(t, http.MethodPost, client.GetEndpoint(c.Client).String(), http.StatusUnauthorized)
}

func TestAllFiveProtocolVersionsWork(t *testing.T) {
	t.Parallel()
	p := configured(t, pgtest.New(t).Reader, twoToolsets)
	s := p.Serve(t)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		overHTTP, err := transport.NewStreamableHTTP(s.URL + "/mcp")
		if err != nil {
			t.Fatal(err)
		}
		_, requests, answers := p.Pipes(t)
		for name, connection := range map[string]transport.Interface{"HTTP": overHTTP, "stdio": transport.NewIO(answers, requests, http.NoBody)} {
			t.Run(version+" over "+name, func(t *testing.T) {
				c := &servertest.Client{Client: client.NewClient(connection)}
				defer c.Close()
				if err := c.Start(t.Context()); err != nil {
					t.Fatal(err)
				}
				agreed, err := c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
					ProtocolVersion: version, ClientInfo: mcp.Implementation{Name: "test", Version: "1"},
				}})
				if err != nil || agreed.ProtocolVersion != version {
					t.Fatalf("the handshake gave %+v, %v", agreed, err)
				}
				wantTools(t, c, "a", "b")
				wantBlocks(t, c.Call(t, "a", nil), `{"a":1}`)
			})
		}
	}
}
