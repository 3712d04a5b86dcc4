package service

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// settingsFor returns an issuer's row of the table in docs/deploy.md, with only the path of the issuer's URL.
func settingsFor(t *testing.T, vendor string) (path, audience, scope string) {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(pgtest.Root(), "docs", "deploy.md"))
	servertest.Check(t, err)
	row := regexp.MustCompile("(?m)^\\| " + vendor + " \\| `(.+?)` \\| `(.+?)` \\| `(.+?)` \\|").FindStringSubmatch(string(manual))
	if row == nil {
		t.Fatal("docs/deploy.md has no row for", vendor)
	}
	issuer, err := url.Parse(row[1])
	servertest.Check(t, err)
	return issuer.Path, row[2], row[3]
}

func TestEachIssuerOfTheManualWorksAsImitated(t *testing.T) {
	t.Parallel()
	type claims = authtest.Claims
	const site, endpoint = "https://db-tools.example.com", "/mcp/postgres_readonly"
	d := newDatabase(t)
	for vendor, c := range map[string]struct {
		offline                 bool
		good                    []claims
		forAnother, lacksAScope claims
	}{
		"Keycloak": {
			true, []claims{{"aud": []string{site + "/mcp", "account"}, "azp": "xpert", "typ": "Bearer", "scope": "profile db.read email"}},
			claims{"aud": "account", "azp": site + "/mcp", "scope": "db.read"},
			claims{"aud": site + "/mcp", "scope": "profile", "roles": []string{"db.read"}},
		},
		"Auth0": {
			true, []claims{{"aud": site + endpoint, "sub": "auth0|7", "scope": "db.read offline_access"}},
			claims{"aud": "https://other.example.com/mcp", "scope": "db.read"},
			claims{"aud": site + endpoint, "permissions": []string{"db.read"}},
		},
		"Okta": {
			true, []claims{{"aud": site + "/mcp", "cid": "0oa1", "scp": []string{"offline_access", "db.read"}}, {"aud": site + endpoint, "scp": []string{"db.read"}}},
			claims{"aud": "api://default", "scp": []string{"db.read"}},
			claims{"aud": site + "/mcp", "scp": []string{"openid"}},
		},
		"Entra ID": {
			true, []claims{{"aud": "APP_ID", "tid": "TENANT", "scp": "db.read"}, {"aud": "APP_ID", "tid": "TENANT", "roles": []string{"db.read"}}},
			claims{"aud": "OTHER_APP", "tid": "TENANT", "scp": "db.read"},
			claims{"aud": "APP_ID", "tid": "TENANT", "scp": "profile", "roles": []string{"db.read"}},
		},
		"Cognito": {
			false, []claims{{"aud": nil, "client_id": "CLIENT_ID", "token_use": "access", "scope": site + "/db.read"}},
			claims{"aud": nil, "client_id": "OTHER_CLIENT", "token_use": "access", "scope": site + "/db.read"},
			claims{"aud": nil, "client_id": "CLIENT_ID", "token_use": "access", "scope": "https://other.example.com/db.read"},
		},
	} {
		t.Run(vendor, func(t *testing.T) {
			path, audience, scope := settingsFor(t, vendor)
			style, wantScopes := authtest.Style{Path: path, Scopes: []string{"openid"}}, []string{scope}
			if c.offline {
				style.Scopes, wantScopes = append(style.Scopes, "offline_access"), append(wantScopes, "offline_access")
			}
			issuer := authtest.NewIssuerLike(t, style)
			s := servertest.With(d.Reader.URL, "--public-url", site, "--oidc-issuer", issuer.URL, "--oidc-audience", audience, "--oidc-scopes", scope).Serve(t)

			var metadata struct {
				Resource string
				Servers  []string `json:"authorization_servers"`
				Scopes   []string `json:"scopes_supported"`
			}
			servertest.Check(t, json.Unmarshal([]byte(send(t, s, "GET", metadataPath+endpoint, nil).want(t, 200).body), &metadata))
			if metadata.Resource != site+endpoint || !slices.Equal(metadata.Servers, []string{issuer.URL}) || !slices.Equal(metadata.Scopes, wantScopes) {
				t.Errorf("the metadata is %+v", metadata)
			}
			const call = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_tables"}}`
			for _, token := range c.good {
				sendMessage(t, s, "POST", endpoint, bearer(issuer.Token(token)), call).want(t, 200, "notes")
			}
			send(t, s, "POST", endpoint, bearer(issuer.Token(c.forAnother))).want(t, 401, "audience")
			send(t, s, "POST", endpoint, bearer(issuer.Token(c.lacksAScope))).want(t, 403, "insufficient_scope")
		})
	}
}
