package service

import (
	"fmt"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestABadTokenIsRefusedOnEveryRouteAndTransport(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	bad := map[string]string{
		"not a JWT":        "opaque-token",
		"expired":          issuer.Expired(nil),
		"never expires":    issuer.Token(authtest.Claims{"exp": nil}),
		"not yet valid":    issuer.Token(authtest.Claims{"nbf": 1 << 33}),
		"unsigned":         issuer.Unsigned(nil),
		"wrong key":        issuer.WrongKey(nil),
		"unknown key":      issuer.UnknownKey(nil),
		"symmetric":        issuer.HMAC(nil),
		"wrong audience":   issuer.Token(authtest.Claims{"aud": "another-service"}),
		"no audience":      issuer.Token(authtest.Claims{"aud": nil}),
		"wrong issuer":     issuer.Token(authtest.Claims{"iss": "https://other.example"}),
		"another's issuer": authtest.NewIssuer(t).Token(nil),
	}
	for origin, program := range map[string]servertest.Program{
		"flags": withIssuer(issuer, noDatabase, "--sse"),
		"file, beside keys": withKeys("--sse", "--prebuilt", "postgres",
			"--config", newFile(t, unreachableSource+authService("login", issuer, true))),
	} {
		t.Run(origin, func(t *testing.T) {
			s := program.Serve(t)
			send(t, s, "POST", "/mcp", bearer(issuer.Token(nil))).want(t, 200)
			wantRefusedEverywhere(t, s, nil, 401)
			for name, token := range bad {
				t.Run(name, func(t *testing.T) { wantRefusedEverywhere(t, s, bearer(token), 401) })
			}
			servertest.WantNone(t, finalLog(t, s), "eyJ", "opaque-token")
		})
	}
}

func TestATokenNeedsEveryRequiredScope(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	s := withIssuer(issuer, newDatabase(t).Reader.URL, "--sse", "--oidc-scopes", "db.read,mcp").Serve(t)
	narrow := bearer(issuer.Token(authtest.Claims{"scope": "db.read mcp.other"}))
	wantRefusedEverywhere(t, s, narrow, 403)
	servertest.WantAll(t, send(t, s, "POST", "/mcp", narrow).Get("WWW-Authenticate"), `error="insufficient_scope"`, `scope="db.read mcp"`)

	eachTransport(t, s, func(t *testing.T, as func(headers) *servertest.Client) {
		as(bearer(issuer.Token(authtest.Claims{"scope": "mcp db.read"}))).SQL(t, "SELECT count(*) FROM notes").WantRows(t, "[[3]]")
	})
	s.AwaitLog(t, "caller="+authtest.Subject)
}

func TestKeyRotationIsFollowed(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	s := withIssuer(issuer, noDatabase).Serve(t)
	old := bearer(issuer.Token(nil))
	send(t, s, "POST", "/mcp", old).want(t, 200)
	issuer.Rotate()
	send(t, s, "POST", "/mcp", bearer(issuer.Token(nil))).want(t, 200)
	send(t, s, "POST", "/mcp", old).want(t, 401)
}

func TestAnIssuerThatIsDownAdmitsNoTokenUntilItsKeysAreKnown(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	issuer.SetDown(true)
	s := withKeys(withIssuer(issuer, noDatabase).Args...).Serve(t)
	token := bearer(issuer.Token(nil))
	servertest.WantNone(t, send(t, s, "POST", "/mcp", token).want(t, 503, "try again").body, issuer.URL)
	send(t, s, "POST", "/mcp", bearer(annKey)).want(t, 200)

	issuer.SetDown(false)
	send(t, s, "POST", "/mcp", token).want(t, 200)
	issuer.SetDown(true)
	send(t, s, "POST", "/mcp", token).want(t, 200)
}

func TestTheChallengeLeadsToMetadataThatNamesTheIssuer(t *testing.T) {
	t.Parallel()
	issuer := authtest.NewIssuer(t)
	for publicURL, base := range map[string]string{
		"":                              "http://localhost:9",
		"https://db.example":            "https://db.example",
		"https://db.example/tools/mcp/": "https://db.example/tools",
	} {
		s := withIssuer(issuer, noDatabase, "--oidc-scopes", "db.read", "--public-url", publicURL).Serve(t)
		h := headers{"Host": "localhost:9"}
		// A toolset that does not exist answers alike, so that nothing tells which do.
		for _, path := range []string{"/mcp", "/mcp/postgres_readonly", "/mcp/no_such_toolset"} {
			send(t, s, "POST", path, h).want(t, 401).wantHeader(t, "WWW-Authenticate",
				fmt.Sprintf(`Bearer realm="pgreadonly", scope="db.read", resource_metadata=%q`, base+metadataPath+path))
			send(t, s, "GET", metadataPath+path, h).want(t, 200, fmt.Sprintf(
				`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["db.read"],"bearer_methods_supported":["header"]}`,
				base+path, issuer.URL)).wantHeader(t, "Content-Type", "application/json")
		}
		send(t, s, "GET", metadataPath, h).want(t, 200, `"resource":"`+base+`/mcp"`)
	}
}

func TestKeysAloneAdvertiseNoOAuth(t *testing.T) {
	t.Parallel()
	s := withKeys(noDatabase).Serve(t)
	send(t, s, "POST", "/mcp", nil).want(t, 401, "X-Api-Key").wantHeader(t, "WWW-Authenticate", `Bearer realm="pgreadonly"`)
	send(t, s, "GET", metadataPath, nil).want(t, 404)
}

func TestUnsafeOAuthSettingsStopStartUp(t *testing.T) {
	t.Parallel()
	wantNoStart(t, servertest.With(noDatabase, "--oidc-issuer", "https://login.example"), "--oidc-audience")
	wantNoStart(t, servertest.With(noDatabase, "--oidc-issuer", "http://login.example", "--oidc-audience", "a"), "must use https")
	wantNoStart(t, servertest.With(noDatabase, "--public-url", "db.example"), "public URL", "https://")
}
