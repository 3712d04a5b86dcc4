//go:build scaleout

package scaleout

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func signIn(issuer *authtest.Issuer) map[string]string {
	return map[string]string{"Authorization": "Bearer " + issuer.Token(authtest.Claims{"aud": publicURL + "/mcp", "scope": "db.read"})}
}

func TestTwoInstancesBehindNginxServeOneConversation(t *testing.T) {
	d, issuer := pgtest.New(t, "CREATE TABLE notes AS SELECT 7 AS id"), authtest.NewIssuer(t)
	first, second := startInstance(t, d, issuer), startInstance(t, d, issuer)
	proxy, web := startNginx(t, first, second)
	c := proxy.Connect(t, "/mcp/postgres_readonly", transport.WithHTTPBasicClient(web), transport.WithHTTPHeaders(signIn(issuer)))

	const rounds, callsPerRound = 20, 5
	converse := func() {
		for range rounds {
			if listing, err := c.ListTools(t.Context(), mcp.ListToolsRequest{}); err != nil || len(listing.Tools) != 5 {
				t.Fatalf("listing tools: %v, %v", listing, err)
			}
			c.Call(t, "list_schemas", nil).Want(t, "public")
			c.Call(t, "list_tables", nil).Want(t, "notes")
			c.Call(t, "describe_table", servertest.Args{"table_name": "notes"}).Want(t, "integer")
			c.Call(t, "sample_rows", servertest.Args{"table_name": "notes"}).WantRows(t, "[[7]]")
			c.SQL(t, "SELECT id + 1 FROM notes").WantRows(t, "[[8]]")
		}
	}
	served := func(s *servertest.Server) int { return strings.Count(s.Log(), `"outcome":"ok"`) }
	awaitServed := func(calls int) {
		servertest.Eventually(t, "every call is logged", func() bool { return served(first)+served(second) == calls })
	}

	converse()
	awaitServed(rounds * callsPerRound)
	if served(first) == 0 || served(second) == 0 {
		t.Error("one instance served every call")
	}
	t.Logf("one session over HTTPS: %d calls on one instance and %d on the other", served(first), served(second))

	servertest.Check(t, first.Process.Signal(os.Interrupt))
	first.ExitStatus(t)
	before := served(second)
	converse()
	awaitServed(2 * rounds * callsPerRound)
	t.Logf("the same session with one instance stopped: %d of %d calls served", served(second)-before, rounds*callsPerRound)
}

func TestClosingARequestCancelsItsCallThroughNginx(t *testing.T) {
	d, issuer := pgtest.New(t), authtest.NewIssuer(t)
	proxy, web := startNginx(t, startInstance(t, d, issuer, "--timeout", "1h"), startInstance(t, d, issuer, "--timeout", "1h"))
	c := proxy.Connect(t, "/mcp", transport.WithHTTPBasicClient(web), transport.WithHTTPHeaders(signIn(issuer)))
	sleeping := func() bool {
		return d.Admin.Value(t, "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'") != ""
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go func() { _, _ = c.Try(ctx, "execute_readonly_sql", servertest.Args{"sql": "SELECT pg_sleep(90)"}) }()
	servertest.Eventually(t, "the call runs", sleeping)
	cancel()
	servertest.Eventually(t, "the call has stopped", func() bool { return !sleeping() })
}

func TestTheChallengeAndMetadataPassThroughNginx(t *testing.T) {
	d, issuer := pgtest.New(t), authtest.NewIssuer(t)
	instance := startInstance(t, d, issuer)
	_, web := startNginx(t, instance, instance)
	get := func(url string) servertest.Reply {
		response, err := web.Get(url)
		servertest.Check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		servertest.Check(t, err)
		return servertest.Reply{Text: response.Header.Get("WWW-Authenticate") + string(body), IsError: response.StatusCode != http.StatusOK}
	}
	const metadata = publicURL + "/.well-known/oauth-protected-resource/mcp/postgres_readonly"
	get(publicURL+"/readyz").Want(t, "ok")
	get(publicURL+"/mcp/postgres_readonly").WantError(t, `resource_metadata="`+metadata+`"`)
	get(metadata).Want(t, `"resource":"`+publicURL+`/mcp/postgres_readonly"`, issuer.URL)
}

func TestSSEAndTokenHeadersPassThroughNginxToOneInstance(t *testing.T) {
	d, issuer := pgtest.New(t), authtest.NewIssuer(t)
	config := filepath.Join(t.TempDir(), "tools.yaml")
	servertest.Check(t, os.WriteFile(config, fmt.Appendf(nil, "{kind: authService, name: staff, type: generic, authorizationServer: %q, audience: %s}",
		issuer.URL, authtest.Audience), 0o600))
	instance := startInstance(t, d, issuer, "--sse", "--config", config, "--prebuilt", "postgres")
	proxy, web := startNginx(t, instance, instance)
	headers := signIn(issuer)
	c := proxy.ConnectSSE(t, "/mcp/sse", transport.WithHTTPClient(web), transport.WithHeaders(headers))
	c.SQL(t, "SELECT 1").WantRows(t, "[[1]]")

	// The instance can refuse this token only if nginx has passed it on.
	headers["staff_token"] = issuer.Expired(nil)
	if _, err := c.Try(t.Context(), "list_schemas", nil); err == nil {
		t.Fatal("nginx dropped the header staff_token")
	}
	instance.AwaitLog(t, "auth service staff")
}
