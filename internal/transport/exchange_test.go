package transport

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
)

const callOfT = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"sql":"SELECT * FROM film WHERE id = 7"}}}`

// serving returns a server with the one tool t.
func serving(t testing.TB, tool func() *mcp.CallToolResult) *Server {
	t.Helper()
	s := New(Options{Version: `1 "b"`, Recorder: telemetry.New(slog.New(slog.DiscardHandler), nil), CallTimeout: time.Minute})
	open, err := auth.New(auth.Config{})
	if err != nil {
		t.Fatal(err)
	}
	s.Update(map[string]Toolset{"": {Tools: []server.ServerTool{{
		Tool:    mcp.NewTool("t"),
		Handler: func(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) { return tool(), nil },
	}}}}, open)
	return s
}

func (s *Server) ask(input string) []byte {
	x := s.receive(sender{endpoint: s.endpoint("")}, []byte(input))
	if len(x.requests) == 0 {
		return nil
	}
	x.start(context.Background())
	reply := x.answer(nil)
	defer reply.release()
	var out bytes.Buffer
	_ = reply.writeTo(&out, "", "")
	return out.Bytes()
}

func TestAPanicFailsOnlyItsOwnRequest(t *testing.T) {
	s := serving(t, func() *mcp.CallToolResult { panic("an inner detail") })
	const want = `[{"jsonrpc":"2.0","id":1,"error":{"code":-32603,"message":"internal error"}},{"jsonrpc":"2.0","id":2,"result":{}}]` + "\n"
	if got := s.ask(`[` + callOfT + `,{"jsonrpc":"2.0","id":2,"method":"ping"}]`); string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAResultMeansWhatMCPGoWouldHaveSent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, "\n", "\x00", "\x7f", "<&>", "é", "😀", "\u0085", "\u2028", "\u2029", "\xff", "\xe2\x80", `\u2028`}
	var result mcp.CallToolResult
	s := serving(t, func() *mcp.CallToolResult { return new(result) })
	modern := strings.Replace(callOfT, `"name"`, `"_meta":{"`+mcp.MetaKeyProtocolVersion+`":"2026-07-28","`+mcp.MetaKeyClientCapabilities+`":{}},"name"`, 1)
	for range 500 {
		result = mcp.CallToolResult{IsError: random.IntN(2) == 0}
		for range random.IntN(4) {
			var text strings.Builder
			for range random.IntN(20) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			result.Content = append(result.Content, mcp.NewTextContent(text.String()))
		}
		for _, call := range []string{callOfT, modern} {
			ours, theirs := s.ask(call), marshal(s.endpoint("").mcp.HandleMessage(t.Context(), []byte(call)))
			var got, want any
			if json.Unmarshal(ours, &got) != nil || json.Unmarshal(theirs, &want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got  %s\nwant %s", ours, theirs)
			}
			if bytes.ContainsAny(bytes.TrimSuffix(ours, []byte("\n")), "\n\r\u0085\u2028\u2029") {
				t.Fatalf("not one line: %q", ours)
			}
		}
	}
}

func FuzzAnyInputGetsOneLineOfJSONOrNothing(f *testing.F) {
	for _, seed := range []string{
		"", "[", "{", "[]", "[1,]", `{"a"}`, `{"a":1}x`, "[[]] ]", callOfT, "[" + callOfT + ",null]",
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":7}}`,
		`{"jsonrpc":"2.0","id":"\ud800","method":"ping","result":1}`,
		`{"jsonrpc":"2.0","id":1.5e400,"method":"tools/list","params":{"cursor":"?"}}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled"}`,
	} {
		f.Add(seed)
	}
	s := serving(f, func() *mcp.CallToolResult { return mcp.NewToolResultText("ok") })
	f.Fuzz(func(t *testing.T, input string) {
		reply := s.ask(input)
		if reply != nil && (!json.Valid(reply) || bytes.IndexByte(reply, '\n') != len(reply)-1 || bytes.Contains(reply, []byte(`"code":-32603`))) {
			t.Errorf("got %q", reply)
		}
		valid := json.Valid(bytes.TrimSpace(bytes.TrimPrefix([]byte(input), []byte("\uFEFF"))))
		if !valid && !bytes.Contains(reply, []byte(`"id":null,"error"`)) {
			t.Errorf("what is not JSON got %q", reply)
		}
	})
}

type discardedResponse struct{ header http.Header }

func (d discardedResponse) Header() http.Header       { return d.header }
func (discardedResponse) WriteHeader(int)             {}
func (discardedResponse) Write(p []byte) (int, error) { return len(p), nil }

func BenchmarkCallOverHTTP(b *testing.B) {
	row := `{"id":12345,"title":"ACADEMY DINOSAUR","note":"A Epic Drama of a Feminist And a Mad Scientist","at":"2026-01-02 03:04:05"}`
	for _, shape := range []struct{ blocks, rows int }{{1, 1}, {1, 2000}, {500, 1}} {
		b.Run(fmt.Sprintf("%d blocks of %d rows", shape.blocks, shape.rows), func(b *testing.B) {
			result := &mcp.CallToolResult{}
			for range shape.blocks {
				result.Content = append(result.Content, mcp.NewTextContent(strings.Repeat(row, shape.rows)))
			}
			s := serving(b, func() *mcp.CallToolResult { return result })
			handler := s.checkSite(s.routes())
			r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(callOfT))
			r.Header = http.Header{"Content-Type": {"application/json"}, "Mcp-Session-Id": {"s"}, "Mcp-Protocol-Version": {"2025-06-18"}}
			b.ReportAllocs()
			for b.Loop() {
				r.Body = io.NopCloser(strings.NewReader(callOfT))
				handler.ServeHTTP(discardedResponse{http.Header{}}, r)
			}
		})
	}
}
