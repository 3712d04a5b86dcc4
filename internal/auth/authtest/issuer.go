// Package authtest runs an OpenID Connect issuer on loopback, for tests.
package authtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-jose/go-jose/v4"
)

// An Issuer publishes one signing key and mints tokens. It is safe for concurrent use.
type Issuer struct {
	URL string

	t        testing.TB
	style    Style
	key      atomic.Pointer[jose.JSONWebKey]
	down     atomic.Bool
	requests atomic.Int64
}

// NewIssuer starts an issuer that stops when the test ends. Besides discovery and keys it has a token endpoint,
// which gives any client a token for the resource and scope that it asks for.
func NewIssuer(t testing.TB) *Issuer { return NewIssuerLike(t, Style{}) }

// A Style is how one vendor's issuer differs from the plainest.
type Style struct {
	// Path ends the issuer's name.
	Path string
	// Scopes are its scopes_supported.
	Scopes []string
}

// NewIssuerLike is NewIssuer in a vendor's style.
func NewIssuerLike(t testing.TB, style Style) *Issuer {
	t.Helper()
	i := &Issuer{t: t, style: style}
	i.Rotate()
	server := httptest.NewUnstartedServer(http.HandlerFunc(i.serve))
	i.URL = "http://" + server.Listener.Addr().String() + style.Path
	server.Start()
	t.Cleanup(server.Close)
	return i
}

// Rotate replaces the signing key, and withdraws the old one.
func (i *Issuer) Rotate() { i.key.Store(i.newKey()) }

// SetDown makes the issuer answer every request with 503, or work again.
func (i *Issuer) SetDown(down bool) { i.down.Store(down) }

// Requests returns how many HTTP requests the issuer has received.
func (i *Issuer) Requests() int { return int(i.requests.Load()) }

func (i *Issuer) serve(w http.ResponseWriter, r *http.Request) {
	i.requests.Add(1)
	if i.down.Load() {
		http.Error(w, "down", http.StatusServiceUnavailable)
		return
	}
	var body any
	base := strings.TrimSuffix(i.URL, "/")
	switch strings.TrimPrefix(r.URL.Path, strings.TrimSuffix(i.style.Path, "/")) {
	case "/.well-known/openid-configuration", "/.well-known/oauth-authorization-server":
		body = map[string]any{
			"issuer":                                i.URL,
			"jwks_uri":                              base + "/keys",
			"token_endpoint":                        base + "/token",
			"authorization_endpoint":                base + "/authorize", // not served, but clients insist on the field
			"scopes_supported":                      i.style.Scopes,
			"response_types_supported":              []string{"code"},
			"code_challenge_methods_supported":      []string{"S256"},
			"subject_types_supported":               []string{"public"},
			"id_token_signing_alg_values_supported": []jose.SignatureAlgorithm{jose.ES256},
		}
	case "/keys":
		body = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}}
	case "/token":
		claims := Claims{"scope": r.FormValue("scope")}
		if resource := r.FormValue("resource"); resource != "" {
			claims["aud"] = []string{Audience, resource}
		}
		body = map[string]any{"access_token": i.Token(claims), "token_type": "Bearer", "expires_in": lifetime.Seconds()}
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has left
}
