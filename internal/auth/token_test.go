package auth_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/auth/authtest"
)

type claims = authtest.Claims

func TestGoodTokens(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL)})
	admitted(t, a, bearer(issuer.Token(claims{"aud": []string{"other", authtest.Audience}})), authtest.Subject)
	admitted(t, a, bearer(issuer.Token(claims{"nbf": time.Now().Unix()})), authtest.Subject)
	admitted(t, a, bearer(issuer.Token(claims{"sub": nil, "client_id": "robot"})), "robot")
	admitted(t, a, bearer(issuer.Token(claims{"sub": nil})), "sso")

	const tenant = "9007199254740993"
	caller := admitted(t, a, bearer(issuer.Token(claims{"tenant": json.Number(tenant)})), authtest.Subject)
	if got := string(caller.Claims["sso"]["tenant"]); got != tenant {
		t.Errorf("tenant %s, want %s", got, tenant)
	}
}

func TestBadTokens(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	mine, theirs := strings.Split(issuer.Token(nil), "."), strings.Split(issuer.Token(claims{"sub": "admin"}), ".")
	side := authconfig.Service{Name: "side", Issuer: issuer.URL, Audience: authtest.Audience}
	for name, test := range map[string]struct{ token, reason string }{
		"expired":        {issuer.Expired(nil), "expired"},
		"no expiry":      {issuer.Token(claims{"exp": nil}), "no exp claim"},
		"zero expiry":    {issuer.Token(claims{"exp": 0}), "expired"},
		"not yet valid":  {issuer.Token(claims{"nbf": time.Now().Add(10 * time.Minute).Unix()}), "not before"},
		"wrong audience": {issuer.Token(claims{"aud": "other"}), "audience"},
		"no audience":    {issuer.Token(claims{"aud": nil}), "audience"},
		"wrong issuer":   {issuer.Token(claims{"iss": issuer.URL + "/other"}), "different provider"},
		"no issuer":      {issuer.Token(claims{"iss": nil}), "different provider"},
		"unsigned":       {issuer.Unsigned(nil), "not signed"},
		"HMAC":           {issuer.HMAC(nil), "public-key"},
		"wrong key":      {issuer.WrongKey(nil), "signature"},
		"unknown key":    {issuer.UnknownKey(nil), "signature"},
		"edited":         {mine[0] + "." + theirs[1] + "." + mine[2], "signature"},
		"cut":            {mine[0] + "." + mine[1] + ".", "signature"},
		"opaque":         {"an-opaque-token", "not a JWT"},
		"garbage":        {"gar.ba.ge!", "malformed"},
	} {
		t.Run(name, func(t *testing.T) {
			a := build(t, auth.Config{Services: sso(issuer.URL)})
			challenge := refused(t, a, bearer(test.token), 401, test.reason).Header().Get("WWW-Authenticate")
			if !strings.Contains(challenge, `error="invalid_token"`) {
				t.Errorf("challenge %s", challenge)
			}
			a = build(t, auth.Config{Services: []authconfig.Service{side}})
			refused(t, a, request("side_token", test.token), 401, test.reason)
		})
	}
}

func TestReasonQuotesNothingUnsigned(t *testing.T) {
	a := build(t, auth.Config{Services: sso(authtest.NewIssuer(t).URL)})
	header := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"chosen by the client"}`))
	if _, refusal := a.Identify(bearer(header + ".e30.")); refusal == nil || strings.Contains(refusal.Reason, "chosen") {
		t.Errorf("got %+v", refusal)
	}
}

func TestScopes(t *testing.T) {
	issuer := authtest.NewIssuer(t)
	a := build(t, auth.Config{Services: sso(issuer.URL, "db:read", "mcp")})
	for _, enough := range []claims{
		{"scope": "mcp openid db:read"}, {"scp": "db:read mcp"},
		{"scp": []string{"db:read", "mcp"}}, {"scope": []string{"db:read", "mcp"}},
	} {
		admitted(t, a, bearer(issuer.Token(enough)), authtest.Subject)
	}
	const want = `Bearer realm="pgreadonly", error="insufficient_scope", scope="db:read mcp", ` +
		`resource_metadata="http://127.0.0.1:5000/.well-known/oauth-protected-resource/mcp"`
	for _, lacking := range []claims{nil, {"scope": "mcp"}, {"scope": "db:readers mcp"}, {"scope": "DB:READ mcp"}, {"scp": 7}} {
		if got := refused(t, a, bearer(issuer.Token(lacking)), 403, "scope db:read").Header().Get("WWW-Authenticate"); got != want {
			t.Errorf("challenge %s", got)
		}
	}
	refused(t, a, bearer(issuer.Expired(nil)), 401, "expired")
}

func TestOtherAlgorithmsAndIssuerEndingInSlash(t *testing.T) {
	rsaKey, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	edKey := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	set, err := json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: rsaKey.Public()}, {Key: edKey.Public()}}})
	if err != nil {
		t.Fatal(err)
	}
	url := publish(t, `{"issuer":"URL/","jwks_uri":"URL/keys"}`, string(set))
	a := build(t, auth.Config{Services: sso(url)})
	for algorithm, key := range map[jose.SignatureAlgorithm]any{jose.RS256: rsaKey, jose.PS384: rsaKey, jose.EdDSA: edKey} {
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
		if err != nil {
			t.Fatal(err)
		}
		signed, err := signer.Sign(fmt.Appendf(nil, `{"iss":"%s/","aud":%q,"sub":%q,"exp":%d}`,
			url, authtest.Audience, algorithm, time.Now().Add(time.Hour).Unix()))
		if err != nil {
			t.Fatal(err)
		}
		token, err := signed.CompactSerialize()
		if err != nil {
			t.Fatal(err)
		}
		admitted(t, a, bearer(token), string(algorithm))
	}
}
