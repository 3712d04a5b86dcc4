package servertest

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// Client is an MCP client that has finished its handshake.
type Client struct {
	*client.Client
	Server    *Server
	Handshake *mcp.InitializeResult
}

// Args are a call's arguments.
type Args = map[string]any

// HTTP starts the binary and connects to /mcp.
func (p Program) HTTP(t testing.TB) *Client {
	t.Helper()
	return p.Serve(t).Connect(t, "/mcp")
}

// Connect opens a Streamable HTTP client on a path.
func (s *Server) Connect(t testing.TB, path string, options ...transport.StreamableHTTPCOption) *Client {
	t.Helper()
	connection, err := transport.NewStreamableHTTP(s.URL+path, options...)
	if err != nil {
		t.Fatal(err)
	}
	return s.initialize(t, connection)
}

// ConnectSSE opens a legacy HTTP+SSE client on a path.
func (s *Server) ConnectSSE(t testing.TB, path string, options ...transport.ClientOption) *Client {
	t.Helper()
	connection, err := transport.NewSSE(s.URL+path, options...)
	if err != nil {
		t.Fatal(err)
	}
	return s.initialize(t, connection)
}

// Pipes starts the binary with --stdio, and returns the client's ends of its standard input and output.
func (p Program) Pipes(t testing.TB) (s *Server, requests io.WriteCloser, answers io.ReadCloser) {
	t.Helper()
	p.Args = append([]string{"--stdio"}, p.Args...)
	cmd := p.Command(t)
	requests, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	// StdoutPipe would be closed when the process exits, with its last answers unread.
	answers, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	cmd.Stdout = stdout
	s = Launch(t, cmd)
	t.Cleanup(func() { _ = answers.Close() })
	return s, requests, answers
}

// Stdio starts the binary with --stdio and connects to it.
func (p Program) Stdio(t testing.TB) *Client {
	t.Helper()
	s, requests, answers := p.Pipes(t)
	return s.initialize(t, transport.NewIO(answers, requests, io.NopCloser(strings.NewReader(""))))
}

func (s *Server) initialize(t testing.TB, connection transport.Interface) *Client {
	t.Helper()
	c := &Client{Client: client.NewClient(connection), Server: s}
	t.Cleanup(func() { _ = c.Close() })
	err := c.Start(t.Context())
	if err == nil {
		c.Handshake, err = c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
			ProtocolVersion: "2025-06-18", ClientInfo: mcp.Implementation{Name: "servertest", Version: "1"},
		}})
	}
	if err != nil {
		t.Fatal("handshake:", err)
	}
	return c
}

// Reply is a tool's result. Text is its blocks, one to a line.
type Reply struct {
	Text    string
	Blocks  []string
	IsError bool
}

// Try calls a tool. Its error is the protocol's, not the tool's.
func (c *Client) Try(ctx context.Context, tool string, args any) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{IsError: result.IsError}
	for _, content := range result.Content {
		reply.Blocks = append(reply.Blocks, mcp.GetTextFromContent(content))
	}
	reply.Text = strings.Join(reply.Blocks, "\n")
	return reply, nil
}

// Call calls a tool.
func (c *Client) Call(t testing.TB, tool string, args any) Reply {
	t.Helper()
	reply, err := c.Try(t.Context(), tool, args)
	if err != nil {
		t.Fatalf("calling %s: %v", tool, err)
	}
	return reply
}

// SQL calls execute_readonly_sql.
func (c *Client) SQL(t testing.TB, sql string) Reply {
	t.Helper()
	return c.Call(t, "execute_readonly_sql", Args{"sql": sql})
}
