package auth_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "0123456789abcdef"

var keys = []auth.Key{{Name: "ci", Secret: secret}, {Name: "ada", Secret: "fedcba.98765.43210"}}

func sso(issuer string, scopes ...string) []authconfig.Service {
	return []authconfig.Service{{Name: "sso", Issuer: issuer, Audience: authtest.Audience, Scopes: scopes, RequiresAuth: true}}
}

func build(t testing.TB, config auth.Config) *auth.Authenticator {
	t.Helper()
	a, err := auth.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// request takes header names and values alternately.
func request(headers ...string) *http.Request {
	r := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:5000/mcp", nil)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func bearer(token string) *http.Request { return request("Authorization", "Bearer "+token) }

func admitted(t testing.TB, a *auth.Authenticator, r *http.Request, name string) auth.Caller {
	t.Helper()
	caller, refusal := a.Identify(r)
	if refusal != nil || caller.Name != name {
		t.Errorf("got caller %q and refusal %+v, want caller %q", caller.Name, refusal, name)
	}
	return caller
}

// refused also checks that no header of the request shows in the log or the answer.
func refused(t *testing.T, a *auth.Authenticator, r *http.Request, status int, reason string) *httptest.ResponseRecorder {
	t.Helper()
	w := httptest.NewRecorder()
	caller, refusal := a.Identify(r)
	if refusal == nil {
		t.Errorf("%q was let in, want status %d", caller.Name, status)
		return w
	}
	refusal.Write(w)
	if refusal.Status != status || w.Code != status || !strings.Contains(refusal.Reason, reason) {
		t.Errorf("got %d %q, want %d with %q", w.Code, refusal.Reason, status, reason)
	}
	if caller.Name != "" || caller.Claims != nil {
		t.Errorf("a refusal came with caller %+v", caller)
	}
	for name := range r.Header {
		sent := strings.TrimPrefix(r.Header.Get(name), "Bearer ")
		if len(sent) > 8 && strings.Contains(refusal.Reason+w.Body.String(), sent) {
			t.Errorf("the refusal repeats the %s header: %s", name, refusal.Reason)
		}
	}
	return w
}
