package auth_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

const local = "http://127.0.0.1:5000"

// neverAsked is a service whose issuer need not run, as its name is known.
func neverAsked(scopes ...string) []authconfig.Service {
	services := sso("http://127.0.0.1:1", scopes...)
	services[0].ExactIssuer = true
	return services
}

func askMetadata(a *auth.Authenticator, method, url string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	a.Metadata().ServeHTTP(w, httptest.NewRequest(method, url, nil))
	return w
}

func wantResource(t *testing.T, a *auth.Authenticator, suffix, want string) {
	t.Helper()
	var got struct{ Resource string }
	w := askMetadata(a, http.MethodGet, local+auth.MetadataPath+suffix)
	if err := json.Unmarshal(w.Body.Bytes(), &got); err != nil || got.Resource != want {
		t.Errorf("%s: got %s, want resource %s", suffix, w.Body, want)
	}
}

func TestMetadataDocument(t *testing.T) {
	w := askMetadata(build(t, auth.Config{Services: neverAsked("read")}), http.MethodGet, local+auth.MetadataPath)
	const want = `{"resource":"http://127.0.0.1:5000/mcp","authorization_servers":["http://127.0.0.1:1"],` +
		`"scopes_supported":["read"],"bearer_methods_supported":["header"]}` + "\n"
	if w.Code != 200 || w.Body.String() != want || w.Header().Get("Content-Type") != "application/json" {
		t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
	}
}

func TestChallengeLeadsToEachEndpointsMetadata(t *testing.T) {
	for publicURL, want := range map[string]struct{ origin, prefix string }{
		"":                               {local, ""},
		"https://db.invalid":             {"https://db.invalid", ""},
		"https://db.invalid/mcp":         {"https://db.invalid", ""},
		"https://mcp":                    {"https://mcp", ""},
		"https://db.invalid:8443/a%20b/": {"https://db.invalid:8443", "/a%20b"},
		"https://db.invalid/pg/mcp/":     {"https://db.invalid", "/pg"},
		"https://db.invalid/mcp/pg/mcp":  {"https://db.invalid", "/mcp/pg"},
	} {
		a := build(t, auth.Config{Services: neverAsked("read"), PublicURL: publicURL})
		base := want.origin + want.prefix
		for _, path := range []string{"/mcp", "/mcp/", "/mcp/sales", "/mcp/sales/sse", "/mcp/a%22b"} {
			w := refused(t, a, httptest.NewRequest(http.MethodPost, local+path+"?sessionId=1", nil), 401, "required")
			challenge := `Bearer realm="pgreadonly", scope="read", resource_metadata="` + base + auth.MetadataPath + path + `"`
			if got := w.Header().Get("WWW-Authenticate"); got != challenge {
				t.Errorf("got  %s\nwant %s", got, challenge)
			}
			wantResource(t, a, path, base+path)
			wantResource(t, a, want.prefix+path, base+path)
		}
		wantResource(t, a, "", base+"/mcp")
	}
}

func TestTheResourceIsTheEndpointWhateverTheAudience(t *testing.T) {
	for _, audience := range []string{local, local + "/mcp", "an-app"} {
		services := neverAsked()
		services[0].Audience = audience
		wantResource(t, build(t, auth.Config{Services: services}), "/mcp/sales", local+"/mcp/sales")
	}
}

func TestTheIssuerIsAdvertisedAsItSpellsItself(t *testing.T) {
	for own, typed := range map[string]string{"/": "", "": "/"} {
		url := publish(t, `{"issuer":"URL`+own+`","jwks_uri":"URL/keys"}`, `{"keys":[]}`)
		got := askMetadata(build(t, auth.Config{Services: sso(url + typed)}), http.MethodGet, local+auth.MetadataPath).Body.String()
		if !strings.Contains(got, `["`+url+own+`"]`) {
			t.Errorf("typed as %s, got %s", url+typed, got)
		}
	}
}

func TestChallengeKeepsHTTPS(t *testing.T) {
	a := build(t, auth.Config{Services: neverAsked()})
	for _, r := range []*http.Request{
		httptest.NewRequest(http.MethodGet, "https://127.0.0.1:5000/metrics", nil),
		request("X-Forwarded-Proto", "https"),
	} {
		got := refused(t, a, r, 401, "required").Header().Get("WWW-Authenticate")
		if !strings.HasSuffix(got, `"https://127.0.0.1:5000`+auth.MetadataPath+`/mcp"`) {
			t.Errorf("challenge %s", got)
		}
	}
}

func TestMetadataRefuses(t *testing.T) {
	guarded := build(t, auth.Config{Services: neverAsked()})
	for _, path := range []string{auth.MetadataPath + "/other", auth.MetadataPath + "x", auth.MetadataPath + "/mcpx", "/mcp"} {
		if got := askMetadata(guarded, http.MethodGet, path).Code; got != 404 {
			t.Errorf("%s: status %d", path, got)
		}
	}
	if got := askMetadata(guarded, http.MethodPost, auth.MetadataPath).Code; got != 405 {
		t.Errorf("POST: status %d", got)
	}
	if got := askMetadata(build(t, auth.Config{Keys: keys}), http.MethodGet, auth.MetadataPath).Code; got != 404 {
		t.Errorf("with no bearer service: status %d", got)
	}
}
