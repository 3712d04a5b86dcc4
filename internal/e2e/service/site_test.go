package service

import (
	"slices"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const allowOrigin = "Access-Control-Allow-Origin"

func TestAForeignHostOrOriginIsRefusedOnEveryRouteAndMethod(t *testing.T) {
	t.Parallel()
	s := withKeys(noDatabase, "--sse").Serve(t)
	for header, values := range map[string][]string{
		"Host":   {"other.example", "other.example:5000", "localhost.other.example", "127.0.0.1.other.example"},
		"Origin": {"https://other.example", "null", "http://localhost.other.example", "http://localhost@other.example"},
	} {
		for _, value := range values {
			h := headers{header: value, "X-Api-Key": annKey, "Access-Control-Request-Method": "POST"}
			for _, path := range slices.Concat(openPaths, mcpPaths, []string{"/metrics", "/nowhere", "//mcp"}) {
				for _, method := range methods {
					send(t, s, method, path, h).want(t, 403).wantHeader(t, allowOrigin, "")
				}
			}
		}
	}
	send(t, s, "GET", "/", headers{"Host": "other.example"}).want(t, 403, "other.example", "--allowed-hosts")
	send(t, s, "GET", "/", headers{"Origin": "https://other.example"}).want(t, 403, "other.example", "--allowed-origins")
}

func TestListsOfHostsAndOriginsAdmitWhatTheyName(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args              []string
		header            string
		admitted, refused []string
	}{
		"default hosts":   {nil, "Host", []string{"localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"}, nil},
		"default origins": {nil, "Origin", []string{"http://localhost:6274", "https://127.0.0.1", "http://[::1]:9"}, nil},
		"any host":        {[]string{"--allowed-hosts", "*"}, "Host", []string{"other.example"}, nil},
		"any origin":      {[]string{"--allowed-origins", "*"}, "Origin", []string{"https://other.example"}, nil},
		"hosts add to loopback": {
			[]string{"--allowed-hosts", "a.example, b.example:8443"}, "Host",
			[]string{"a.example", "A.example:1", "b.example:8443", "localhost"},
			[]string{"b.example:1", "sub.a.example"},
		},
		"the public URL's host": {
			[]string{"--public-url", "https://a.example"}, "Host", []string{"a.example"}, []string{"b.example"},
		},
		"origins replace loopback": {
			[]string{"--allowed-origins", "https://a.example,https://b.example/,https://c.example:443"}, "Origin",
			[]string{"https://a.example", "https://b.example", "https://c.example"},
			[]string{"http://a.example", "https://a.example:8443", "http://c.example", "http://localhost"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := servertest.With(append(c.args, noDatabase)...).Serve(t)
			for _, value := range c.admitted {
				send(t, s, "POST", "/mcp", headers{c.header: value}).want(t, 200, "list_tables")
			}
			for _, value := range c.refused {
				send(t, s, "POST", "/mcp", headers{c.header: value}).want(t, 403)
			}
		})
	}
}

func TestAnAllowedOriginGetsWorkingCORS(t *testing.T) {
	t.Parallel()
	const origin = "https://app.example"
	s := withKeys(noDatabase, "--sse", "--allowed-origins", origin).Serve(t)

	// A browser sends no credential with a preflight.
	const asked = "authorization,content-type,login_token,mcp-protocol-version,mcp-session-id,x-api-key"
	for _, path := range slices.Concat(openPaths, mcpPaths) {
		for _, method := range []string{"GET", "POST", "DELETE"} {
			preflight := send(t, s, "OPTIONS", path, headers{
				"Origin": origin, "Access-Control-Request-Method": method, "Access-Control-Request-Headers": asked,
			}).want(t, 204)
			preflight.wantHeader(t, allowOrigin, origin)
			preflight.wantHeader(t, "Access-Control-Allow-Methods", method)
			preflight.wantHeader(t, "Access-Control-Allow-Headers", asked)
		}
	}
	page := headers{"Origin": origin, "X-Api-Key": annKey}
	for _, a := range []answer{
		send(t, s, "POST", "/mcp", page).want(t, 200),
		send(t, s, "GET", "/mcp/sse", page).want(t, 200),
		send(t, s, "POST", "/mcp/sse?sessionId=1", page).want(t, 404),
		send(t, s, "POST", "/mcp", headers{"Origin": origin}).want(t, 401),
	} {
		a.wantHeader(t, allowOrigin, origin)
		a.wantHeader(t, "Access-Control-Expose-Headers", "Mcp-Session-Id, Www-Authenticate")
	}
	send(t, s, "GET", "/mcp/sse", bearer(annKey)).want(t, 200).wantHeader(t, allowOrigin, "")
}
