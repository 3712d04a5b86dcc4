package faults_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`

func rpc(id, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q,"params":%s}`, id, method, params)
}

func batch(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

// outline reduces a reply to the ID of each response, with its error code or "ok".
func outline(reply string) string {
	var responses []json.RawMessage
	if json.Unmarshal([]byte(reply), &responses) == nil {
		outlines := make([]string, len(responses))
		for i, response := range responses {
			outlines[i] = outline(string(response))
		}
		return batch(outlines...)
	}
	var response struct {
		ID     json.RawMessage
		Result *struct{ IsError bool }
		Error  *struct{ Code int }
	}
	switch err := json.Unmarshal([]byte(reply), &response); {
	case err == nil && response.Error != nil:
		return fmt.Sprintf("%s %d", response.ID, response.Error.Code)
	case err == nil && response.Result != nil && !response.Result.IsError:
		return fmt.Sprintf("%s ok", response.ID)
	}
	return reply
}

func TestEveryTransportFollowsJSONRPC(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	ping, one := rpc("2", "ping", "{}"), callMessage(1, "SELECT 1")
	cases := [][2]string{
		{batch(one, initialized, ping, rpc(`"x"`, "tools/list", "{}")), `[1 ok,2 ok,"x" ok]`},
		{" " + batch(one), "[1 ok]"},
		{batch("7", one, batch(ping), rpc("3", "nothing", "{}")), "[null -32600,1 ok,null -32600,3 -32601]"},
		{batch(strings.Repeat(ping+",", 99) + ping), batch(strings.Repeat("2 ok,", 99) + "2 ok")},
		{batch(strings.Repeat(ping+",", 100) + ping), "null -32600"},
		{"[]", "null -32600"},
		{"[" + one + ",", "null -32700"},
		{one + one, "null -32700"},
		{"\uFEFF" + one + "\r", "1 ok"},
		{`"text"`, "null -32600"},
		{rpc("null", "ping", "{}"), "null -32600"},
		{rpc("null", "tools/call", `{"name":"list_schemas"}`), "null -32600"},
		{rpc("{}", "ping", "{}"), "null -32600"},
		{rpc("9007199254740993", "tools/call", `{"name":"list_schemas"}`), "9007199254740993 ok"},
		{rpc(`""`, "ping", "null"), `"" ok`},
		{`{"jsonrpc":"1.0","id":1,"method":"ping"}`, "1 -32600"},
		{`{"jsonrpc":"2.0","id":1}`, "1 -32600"},
		{`{"jsonrpc":"2.0","id":1,"method":"ping","Method":"tools/list"}`, "1 -32600"},
		{rpc("1", "tools/call", `{"name":"list_tables","name":"list_schemas"}`), "1 -32602"},
		{rpc("1", "tools/call", `{"name":7}`), "1 -32602"},
		{rpc("1", "tools/call", `"list_schemas"`), "1 -32602"},
		{rpc("1", "tools/call", `{"name":"list_schemas","_meta":[]}`), "1 -32602"},
		{rpc("1", "tools/call", `{"name":"no_such_tool"}`), "1 -32602"},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, "1 -32602"},
		{rpc("1", "tools/list", `{"cursor":7}`), "1 -32602"},
		{rpc("1", "initialize", `{"protocolVersion":7}`), "1 -32602"},
	}
	// These get no reply, so the next that comes is the ping's.
	silent := []string{initialized, batch(initialized, cancelFirst), `{"jsonrpc":"2.0","id":1,"result":{}}`}
	check := func(t *testing.T, ask func(messages ...string) string) {
		for _, c := range cases {
			if got := outline(ask(c[0])); got != c[1] {
				t.Errorf("%.200s\n got %.300s\nwant %.300s", c[0], got, c[1])
			}
		}
		if got := outline(ask(append(silent, ping)...)); got != "2 ok" {
			t.Errorf("a notification got %s", got)
		}
	}
	s := servertest.With(d.Reader.URL, "--sse").Serve(t)
	t.Run("Streamable HTTP", func(t *testing.T) {
		p := withSession(t, s)
		p.header.Set("Mcp-Protocol-Version", "2025-03-26")
		check(t, func(messages ...string) (replies string) {
			for _, message := range messages {
				answer, want := p.post(t.Context(), message), http.StatusOK
				if answer.body == "" {
					want = http.StatusAccepted
				} else if strings.HasPrefix(outline(answer.body), "null") {
					want = http.StatusBadRequest
				}
				if replies += answer.body; answer.status != want {
					t.Errorf("%.200s: status %d, want %d", message, answer.status, want)
				}
			}
			return replies
		})
	})
	t.Run("SSE", func(t *testing.T) {
		p := openSSE(t, s)
		check(t, func(messages ...string) string {
			for _, message := range messages {
				p.post(t.Context(), message)
			}
			return p.next()
		})
	})
	t.Run("stdio", func(t *testing.T) {
		_, requests, answers := servertest.With(d.Reader.URL).Pipes(t)
		lines := bufio.NewScanner(answers)
		check(t, func(messages ...string) string {
			send(t, requests, messages...)
			lines.Scan()
			return lines.Text()
		})
	})
}

func TestOneCallOfABatchCanBeCancelledAndItsIDCannotBeReused(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	p := withSession(t, servertest.With(d.Reader.URL, noTimeout).Serve(t))
	body := p.start(t.Context(), batch(callMessage(1, endless), callMessage(2, "SELECT 1")))
	awaitWaiting(t, d, 1)
	servertest.WantAll(t, p.post(t.Context(), callMessage(1, "SELECT 1")).body, `"id":null`, "already in use")
	p.post(t.Context(), cancelFirst)
	servertest.WantAll(t, body(), "cancelled", "[[1]]")
}

func TestHeadersMustAgreeWithTheProtocolVersion(t *testing.T) {
	t.Parallel()
	s := servertest.With(pgtest.New(t).Reader.URL).Serve(t)
	call := rpc("1", "tools/call", `{`+modernMeta+`"name":"list_schemas"}`)
	const version, method, name = "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name"
	for _, c := range []struct {
		message string
		headers map[string]string
		status  int
		want    string
	}{
		{call, nil, 200, `"resultType":"complete"`},
		{call, map[string]string{name: "=?base64?bGlzdF9zY2hlbWFz?="}, 200, "serverInfo"},
		{call, map[string]string{name: "list_tables"}, 400, `"code":-32020`},
		{call, map[string]string{method: ""}, 400, `"code":-32020`},
		{call, map[string]string{version: ""}, 400, `"code":-32020`},
		{call, map[string]string{version: "2025-06-18"}, 400, `"code":-32020`},
		{call, map[string]string{"Last-Event-Id": "1"}, 400, `"code":-32020`},
		{strings.Replace(call, "2026", "2099", 1), map[string]string{version: "2099-07-28"}, 400, `"supported":["2026-07-28"`},
		{strings.Replace(call, "clientCapabilities", "other", 1), nil, 400, `"code":-32602`},
		{callMessage(1, "SELECT 1"), nil, 400, `"code":-32602`},
		{batch(call), nil, 200, "has no batches"},
		{rpc("1", "ping", `{`+modernMeta+`"a":1}`), map[string]string{method: "ping"}, 404, `"code":-32601`},
		{rpc("1", "server/discover", `{`+modernMeta+`"a":1}`), map[string]string{method: "server/discover"}, 200, "list_tables"},
		{rpc("1", "subscriptions/listen", `{`+modernMeta+`"notifications":{"toolsListChanged":true}}`), map[string]string{method: "subscriptions/listen"},
			200, `data: {"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged"`},
		{callMessage(1, "SELECT 1"), map[string]string{version: "2020-01-01"}, 400, "supported"},
		{initialize, map[string]string{version: "2020-01-01"}, 200, "serverInfo"},
		{initialize, map[string]string{"Content-Type": "text/plain"}, 400, "application/json"},
	} {
		p := peer{url: s.URL + "/mcp", header: http.Header{version: {"2026-07-28"}, method: {"tools/call"}, name: {"list_schemas"}}}
		for header, value := range c.headers {
			p.header.Set(header, value)
		}
		if answer := p.post(t.Context(), c.message); answer.status != c.status || !strings.Contains(answer.body, c.want) {
			t.Errorf("%s with %v: got %d %s", c.message, c.headers, answer.status, answer.body)
		}
	}
}
