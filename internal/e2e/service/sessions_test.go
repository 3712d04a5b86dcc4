package service

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestATokenCannotUseTheStreamOrSessionOfAKeyOfItsName(t *testing.T) {
	t.Parallel()
	issuer, d := authtest.NewIssuer(t), newDatabase(t)
	s := withKeys(withIssuer(issuer, d.Reader.URL, "--sse", "--timeout", "10m").Args...).Serve(t)
	key, token := bearer(annKey), bearer(issuer.Token(authtest.Claims{"sub": "ann"}))

	request, _ := http.NewRequestWithContext(t.Context(), "GET", s.URL+"/mcp/sse", nil)
	request.Header.Set("X-Api-Key", annKey)
	stream, err := http.DefaultClient.Do(request)
	servertest.Check(t, err)
	defer stream.Body.Close()
	events := bufio.NewScanner(stream.Body)
	events.Scan() // The event's name comes before its data.
	events.Scan()
	path := strings.TrimPrefix(events.Text(), "data: ")
	send(t, s, "POST", path, token).want(t, 404)
	send(t, s, "POST", path, key).want(t, 202)

	// A request ID is refused while the same caller has it running in the same session, and only then.
	key["Mcp-Session-Id"], token["Mcp-Session-Id"] = "shared", "shared"
	const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute_readonly_sql","arguments":{"sql":"SELECT pg_sleep(600)"}}}`
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`
	probe := strings.Replace(call, "pg_sleep(600)", "7", 1)
	ended := make(chan answer, 1)
	go func() { ended <- sendMessage(t, s, "POST", "/mcp", key, call) }()
	servertest.Eventually(t, "the call runs", func() bool {
		return d.Admin.Value(t, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") == "1"
	})
	sendMessage(t, s, "POST", "/mcp", token, cancel).want(t, 202)
	sendMessage(t, s, "POST", "/mcp", token, probe).want(t, 200, "[[7]]")
	sendMessage(t, s, "POST", "/mcp", key, probe).want(t, 400, "already in use")
	sendMessage(t, s, "POST", "/mcp", key, cancel).want(t, 202)
	(<-ended).want(t, 200, "cancelled")
}
