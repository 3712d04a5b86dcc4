package auth_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
)

func TestNothingConfigured(t *testing.T) {
	a, r := build(t, auth.Config{}), bearer("anything")
	admitted(t, a, r, "")
	if allocations := testing.AllocsPerRun(10, func() { a.Identify(r) }); a.Required() || allocations != 0 {
		t.Errorf("required %v, %v allocations", a.Required(), allocations)
	}
}

func TestNewRefuses(t *testing.T) {
	const issuer = "https://issuer.invalid"
	second := authconfig.Service{Name: "second", Issuer: issuer, Audience: "a", RequiresAuth: true}
	for _, test := range []struct {
		config auth.Config
		want   string
	}{
		{auth.Config{Keys: []auth.Key{{Name: "a", Secret: "hunter2"}}}, "access key 1: the key is shorter"},
		{auth.Config{Keys: []auth.Key{keys[0], keys[0]}}, "access key 2: the key is the same"},
		{auth.Config{Services: append(sso(issuer), second)}, "keep one"},
		{auth.Config{PublicURL: "db.invalid/mcp"}, "public URL: it must be a full URL"},
		{auth.Config{PublicURL: "https://db.invalid/?key=hunter2"}, "query"},
		{auth.Config{PublicURL: "https://db.invalid/mcp/sales"}, "no toolset name"},
	} {
		_, err := auth.New(test.config)
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, test.want)
		}
	}
}

func TestRequired(t *testing.T) {
	for _, config := range []auth.Config{
		{Keys: keys}, {Services: sso("http://localhost:1")}, {Services: sso("http://[::1]:1/realm/")},
	} {
		if !build(t, config).Required() {
			t.Errorf("%+v requires nothing", config.Services)
		}
	}
}

func TestKeyOrTokenAuthenticates(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Keys: keys, Services: sso(issuer.URL)})
	admitted(t, a, bearer(keys[1].Secret), "ada")
	refused(t, a, bearer("a-mistyped-access-key"), 401, "not one of")
	refused(t, a, request(), 401, "required")
	if issuer.Requests() != 0 {
		t.Error("the issuer was contacted before any token came")
	}
	token, expired := "Bearer "+issuer.Token(nil), "Bearer "+issuer.Expired(nil)
	refused(t, a, request("Authorization", expired), 401, "expired")
	admitted(t, a, request("Authorization", token, "X-Api-Key", "wrong"), authtest.Subject)
	if caller := admitted(t, a, request("Authorization", token, "X-Api-Key", secret), "ci"); caller.Claims["sso"] == nil {
		t.Error("a key hid the token's claims")
	}
	if caller := admitted(t, a, request("Authorization", expired, "X-Api-Key", secret), "ci"); caller.Claims != nil {
		t.Error("an expired token gave claims")
	}
}

func TestServiceHeaderOnlyAddsClaims(t *testing.T) {
	main, other := authtest.NewIssuer(t), authtest.NewIssuer(t)
	side := authconfig.Service{Name: "my-google", Issuer: other.URL, Audience: authtest.Audience}
	token := other.Token(authtest.Claims{"sub": "grace"})

	open := build(t, auth.Config{Services: []authconfig.Service{side}})
	if open.Required() {
		t.Error("a service that guards nothing made a credential required")
	}
	admitted(t, open, request(), "")
	admitted(t, open, bearer(token), "")
	admitted(t, open, request("my-google_token", token), "grace")
	admitted(t, open, request("my-google_token", "Bearer "+token), "grace")

	guarded := build(t, auth.Config{Services: append(sso(main.URL), side)})
	pass := main.Token(nil)
	refused(t, guarded, request("my-google_token", token), 401, "required")
	refused(t, guarded, request("sso_token", pass), 401, "required")
	refused(t, guarded, bearer(token), 401, "signature")
	refused(t, guarded, request("Authorization", "Bearer "+pass, "my-google_token", pass), 401, "my-google")
	caller := admitted(t, guarded, request("Authorization", "Bearer "+pass, "my-google_token", token), authtest.Subject)
	if got := string(caller.Claims["sso"]["sub"]) + string(caller.Claims["my-google"]["sub"]); got != `"test-user""grace"` {
		t.Errorf("subjects %s", got)
	}
}

func TestCallerInContext(t *testing.T) {
	if got := auth.CallerFrom(t.Context()).Name; got != "" {
		t.Errorf("a bare context has caller %q", got)
	}
	if got := auth.CallerFrom(auth.WithCaller(t.Context(), auth.Caller{Name: "ada"})).Name; got != "ada" {
		t.Errorf("got caller %q", got)
	}
}

func BenchmarkIdentify(b *testing.B) {
	issuer := authtest.NewIssuer(b)
	a := build(b, auth.Config{Keys: keys, Services: sso(issuer.URL)})
	for name, credential := range map[string]string{"ci": secret, authtest.Subject: issuer.Token(nil)} {
		b.Run(name, func(b *testing.B) {
			r := bearer(credential)
			for b.Loop() {
				if _, refusal := a.Identify(r); refusal != nil {
					b.Fatal(refusal.Reason)
				}
			}
		})
	}
}
