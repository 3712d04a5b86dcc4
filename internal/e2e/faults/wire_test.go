package faults_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// The messages here are written out, since a client library hides request IDs, session IDs and connections.
const (
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":` +
		`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"faults","version":"1"}}}`
	cancelFirst = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	modernMeta  = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}},`

	maxMessage = 4 << 20
)

func callMessage(id int, sql string) string {
	quoted, _ := json.Marshal(sql)
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"execute_readonly_sql","arguments":{"sql":%s}}}`, id, quoted)
}

// messageOfSize is a call of SELECT 1, filled out with an argument that the tool ignores.
func messageOfSize(id, size int) string {
	message := strings.Replace(callMessage(id, "SELECT 1"), `"sql"`, `"padding":"","sql"`, 1)
	return strings.Replace(message, `""`, `"`+strings.Repeat("x", size-len(message))+`"`, 1)
}

// peer posts messages as one client.
type peer struct {
	url    string
	header http.Header
	modern bool
}

type answer struct {
	status int
	header http.Header
	body   string
}

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 200}}

// post reports a failed request as an answer with no status.
func (p peer) post(ctx context.Context, message string) answer {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name := range p.header {
		header.Set(name, p.header.Get(name))
	}
	if p.modern {
		var envelope struct{ Method string }
		_ = json.Unmarshal([]byte(message), &envelope)
		message = strings.Replace(message, `"params":{`, `"params":{`+modernMeta, 1)
		header.Set("Mcp-Protocol-Version", "2026-07-28")
		header.Set("Mcp-Method", envelope.Method)
		header.Set("Mcp-Name", "execute_readonly_sql")
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, p.url, strings.NewReader(message))
	request.Header = header
	response, err := web.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, response.Header, string(body)}
}

// start posts in the background. The function that it returns waits for the answer's body.
func (p peer) start(ctx context.Context, message string) func() string {
	bodies := make(chan string, 1)
	go func() { bodies <- p.post(ctx, message).body }()
	return func() string { return <-bodies }
}

func withoutSession(_ *testing.T, s *servertest.Server) peer { return peer{url: s.URL + "/mcp"} }

func modern(_ *testing.T, s *servertest.Server) peer { return peer{url: s.URL + "/mcp", modern: true} }

func withSession(t *testing.T, s *servertest.Server) peer {
	t.Helper()
	p := withoutSession(t, s)
	id := p.post(t.Context(), initialize).header.Get("Mcp-Session-Id")
	if id == "" {
		t.Fatal("no session ID was issued")
	}
	p.header = http.Header{"Mcp-Session-Id": {id}}
	return p
}

var streamablePeers = map[string]func(*testing.T, *servertest.Server) peer{
	"with a session ID": withSession, "without a session ID": withoutSession, "on protocol 2026-07-28": modern,
}

// ssePeer is a peer whose answers arrive on a stream.
type ssePeer struct {
	peer
	stream io.Closer
	events *bufio.Reader
}

func openSSE(t *testing.T, s *servertest.Server) ssePeer {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/mcp/sse", nil)
	response, err := web.Do(request)
	servertest.Check(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	p := ssePeer{stream: response.Body, events: bufio.NewReader(response.Body)}
	p.url = s.URL + p.next()
	p.post(t.Context(), initialize)
	servertest.WantAll(t, p.next(), "serverInfo")
	return p
}

// next returns the data of the next event that is not a keep-alive, or why there is none.
func (p ssePeer) next() string {
	for {
		line, err := p.events.ReadString('\n')
		if err != nil {
			return err.Error()
		}
		if data, found := strings.CutPrefix(line, "data:"); found && !strings.Contains(data, `"method":"ping"`) {
			return strings.TrimSpace(data)
		}
	}
}

func send(t *testing.T, requests io.Writer, lines ...string) {
	t.Helper()
	_, err := io.WriteString(requests, strings.Join(lines, "\n")+"\n")
	servertest.Check(t, err)
}

func readAll(t *testing.T, answers io.Reader) string {
	t.Helper()
	all, err := io.ReadAll(answers)
	servertest.Check(t, err)
	return string(all)
}

func wantCleanExit(t *testing.T, s *servertest.Server) {
	t.Helper()
	if status := s.ExitStatus(t); status != 0 {
		t.Errorf("exit status = %d", status)
	}
}
