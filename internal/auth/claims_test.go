package auth_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
)

func TestEntraIDsShortScopesCountNowhereElse(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	const entra, web = "api://app/db.read", "https://db.invalid/db.read"
	for _, test := range []struct {
		required string
		token    claims
		granted  bool
	}{
		{entra, claims{"scp": "profile db.read"}, true},
		{entra, claims{"roles": []string{"db.read"}}, true},
		{web, claims{"tid": "t", "scp": "db.read"}, true},
		{"db.read", claims{"tid": "t", "roles": []string{"db.read"}}, true},
		{web, claims{"scope": web}, true},

		{entra, claims{"scp": "profile", "roles": []string{"db.read"}}, false},
		{entra, claims{"scp": "api://other/db.read"}, false},
		{entra, claims{"scope": "db.read"}, false},
		{entra, claims{"roles": []string{"not db.read"}}, false},
		{web, claims{"scp": []string{"db.read"}}, false},
		{web, claims{"roles": []string{"db.read"}}, false},
		{"db.read", claims{"roles": []string{"db.read"}}, false},
		{"db.read", claims{"tid": "t", "scope": "openid", "roles": []string{"db.read"}}, false},
		{"db/read", claims{"tid": "t", "scp": "read"}, false},
	} {
		t.Run(fmt.Sprint(test.required, test.token), func(t *testing.T) {
			a, r := build(t, auth.Config{Services: sso(issuer.URL, test.required)}), bearer(issuer.Token(test.token))
			if test.granted {
				admitted(t, a, r, authtest.Subject)
			} else {
				refused(t, a, r, 403, test.required)
			}
		})
	}
}

func TestOnlyCognitosAccessTokensMayNameAClientInPlaceOfAnAudience(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL)})
	admitted(t, a, bearer(issuer.Token(claims{"aud": nil, "token_use": "access", "client_id": authtest.Audience})), authtest.Subject)
	for _, token := range []claims{
		{"aud": nil, "token_use": "access", "client_id": "other"},
		{"aud": nil, "token_use": "access"},
		{"aud": nil, "client_id": authtest.Audience},
		{"aud": "other", "token_use": "access", "client_id": authtest.Audience},
		{"aud": []string{}, "token_use": "access", "client_id": authtest.Audience},
		{"aud": "other " + authtest.Audience},
		{"aud": ""},
	} {
		refused(t, a, bearer(issuer.Token(token)), 401, "audience")
	}
}

func TestAnIDTokenIsNoAccessToken(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL)})
	for _, token := range []claims{{"token_use": "id"}, {"typ": "ID"}, {"nonce": "n", "scope": nil}} {
		refused(t, a, bearer(issuer.Token(token)), 401, "ID token")
	}
	admitted(t, a, bearer(issuer.Token(claims{"typ": "Bearer", "nonce": "n", "scope": "openid"})), authtest.Subject)
}

func TestATokenForTheEndpointCountsOnlyWhereTheAddressIsKnownToBeOurs(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	listening := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 5000})
	for _, test := range []struct {
		publicURL, audience, sentTo, tokenFor string
		accepted                              bool
	}{
		{"", "app", local + "/mcp/a", local + "/mcp/a", true},
		{"", "app", local + "/mcp/a", local + "/mcp/b", false},
		{"", "app", local + "/mcp", local + "/mcp/a", false},
		{"", "app", "http://localhost:6000/mcp", "http://localhost:6000/mcp", false},
		{"", "app", "https://other.invalid/mcp", "https://other.invalid/mcp", false},
		{"", "https://db.invalid/mcp", "https://db.invalid/mcp/a", "https://db.invalid/mcp/a", true},
		{"", "https://db.invalid/mcp", "https://db.invalid/mcp/a", "https://db.invalid/mcp", true},
		{"", "https://db.invalid/mcp", "https://db.in/mcp", "https://db.in/mcp", false},
		{"https://db.invalid/pg", "app", local + "/mcp/a", "https://db.invalid/pg/mcp/a", true},
		{"https://db.invalid/pg", "app", "https://other.invalid/mcp", "https://other.invalid/mcp", false},
	} {
		services := sso(issuer.URL)
		services[0].Audience = test.audience
		r := httptest.NewRequestWithContext(listening, http.MethodPost, test.sentTo, nil)
		r.Header.Set("Authorization", "Bearer "+issuer.Token(claims{"aud": test.tokenFor}))
		if _, refusal := build(t, auth.Config{Services: services, PublicURL: test.publicURL}).Identify(r); (refusal == nil) != test.accepted {
			t.Errorf("%+v: got %+v", test, refusal)
		}
	}
}

func TestARememberedTokenStillExpires(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL)})
	admitted(t, a, bearer(issuer.Token(nil)), authtest.Subject)
	expiry := time.Now().Add(2 * time.Second).Truncate(time.Second)
	r := bearer(issuer.Token(claims{"exp": expiry.Unix()}))
	a.Identify(r)
	time.Sleep(time.Until(expiry) + time.Millisecond)
	refused(t, a, r, 401, "expired")
}

func TestMetadataIsFoundInEachPlaceThatAStandardNames(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	for place, path := range map[string]string{
		"/.well-known/oauth-authorization-server":        "",
		"/.well-known/oauth-authorization-server/tenant": "/tenant",
		"/tenant/.well-known/oauth-authorization-server": "/tenant",
		"/.well-known/openid-configuration/tenant":       "/tenant",
	} {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != place {
				_, _ = io.WriteString(w, "<html>a page for every other path")
				return
			}
			fmt.Fprintf(w, `{"issuer":"http://%s%s","jwks_uri":"%s/keys"}`, r.Host, path, issuer.URL)
		}) + path
		admitted(t, build(t, auth.Config{Services: sso(url)}), bearer(issuer.Token(claims{"iss": url})), authtest.Subject)
	}
}

func TestAKeyATokenAndAHeaderOfOneNameAreThreeCallers(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	side := []authconfig.Service{{Name: "side", Issuer: issuer.URL, Audience: authtest.Audience}}
	guarded := build(t, auth.Config{Keys: keys, Services: append(sso(issuer.URL), side...)})
	token := issuer.Token(claims{"sub": "ci"})
	key := admitted(t, guarded, request("X-Api-Key", secret, "side_token", token), "ci")
	signedIn := admitted(t, guarded, bearer(token), "ci")
	header := admitted(t, build(t, auth.Config{Services: side}), request("side_token", token), "ci")
	if !key.HasKey || key.Bearer != nil || signedIn.HasKey || signedIn.Bearer == nil || header.HasKey || header.Bearer != nil {
		t.Errorf("key %+v, token %+v, header %+v", key, signedIn, header)
	}
	if ids := map[string]bool{key.ID(): true, signedIn.ID(): true, header.ID(): true, auth.Caller{}.ID(): true}; len(ids) != 4 {
		t.Errorf("IDs %v", ids)
	}
	if header.MissingScope([]string{"a"}) != "a" || !strings.Contains(key.ID(), "ci") {
		t.Errorf("header %+v, key %s", header, key.ID())
	}
}
