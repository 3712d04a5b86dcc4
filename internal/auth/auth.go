// Package auth decides who is calling, from an access key or a token signed by an OpenID Connect issuer.
package auth

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

// Config lists the credentials to accept. The zero value lets everyone in as an anonymous Caller.
type Config struct {
	Keys     []Key
	Services []authconfig.Service
	// PublicURL is where clients reach the server, with or without /mcp on its end.
	// When empty it is taken from each request, whose Host the transport must have checked.
	PublicURL string
	// Previous, if set, is the Authenticator that this one replaces. The signing keys that it has fetched carry over,
	// so that a reload shuts nobody out while an issuer is down.
	Previous *Authenticator
	// Log, if set, gets a line for each fetch of an issuer's keys.
	Log *slog.Logger
}

// An Authenticator checks the credentials of requests. It is safe for concurrent use.
type Authenticator struct {
	keys      keyring
	bearer    *verifier          // of the service with RequiresAuth, or nil
	claimOnly []*verifier        // the other services
	issuers   map[string]*issuer // by URL
	site      site
}

// New validates config. Issuers are first contacted when a token arrives, so the server can start while one is down.
func New(config Config) (*Authenticator, error) {
	site, err := parseSite(config.PublicURL)
	if err != nil {
		return nil, fmt.Errorf("public URL: %w", err)
	}
	a := &Authenticator{site: site, issuers: map[string]*issuer{}}
	for i, key := range config.Keys {
		if err := a.keys.add(key); err != nil {
			return nil, fmt.Errorf("access key %d: %w", i+1, err)
		}
	}
	for i, service := range config.Services {
		if _, err := service.Check(config.Services[:i]); err != nil {
			return nil, fmt.Errorf("auth service %q: %w", service.Name, err)
		}
		v := &verifier{service, a.issuerAt(service.Issuer, config)}
		if service.RequiresAuth {
			a.bearer = v
		} else {
			a.claimOnly = append(a.claimOnly, v)
		}
	}
	return a, nil
}

func (a *Authenticator) issuerAt(url string, config Config) *issuer {
	if config.Previous != nil {
		a.issuers[url] = cmp.Or(a.issuers[url], config.Previous.issuers[url])
	}
	a.issuers[url] = cmp.Or(a.issuers[url], newIssuer(url, cmp.Or(config.Log, slog.New(slog.DiscardHandler))))
	return a.issuers[url]
}

// Required reports whether a request with no credential is refused.
func (a *Authenticator) Required() bool {
	return len(a.keys) > 0 || a.bearer != nil
}

// Identify returns who sent r, or why r must go no further.
func (a *Authenticator) Identify(r *http.Request) (Caller, *Refusal) {
	var caller Caller
	if a.Required() {
		var refusal *Refusal
		if caller, refusal = a.authenticate(r); refusal != nil {
			if a.bearer != nil {
				refusal.metadataURL, refusal.scopes = a.site.metadataURL(r), a.bearer.Scopes
			}
			return Caller{}, refusal
		}
	}
	for _, service := range a.claimOnly {
		// The Google token helpers of Toolbox's SDKs put "Bearer " in front.
		raw, _ := cutBearer(r.Header.Get(service.Name + "_token"))
		if raw == "" {
			continue
		}
		claims, refusal := service.verify(r.Context(), raw, "")
		if refusal != nil {
			return Caller{}, refusal
		}
		caller.add(service.Name, claims)
	}
	return caller, nil
}

// authenticate accepts an access key or a bearer token. With both, the token adds its claims.
func (a *Authenticator) authenticate(r *http.Request) (Caller, *Refusal) {
	bearer, isBearer := cutBearer(r.Header.Get("Authorization"))
	if name := a.keys.nameOf(bearer); isBearer && name != "" {
		return Caller{Name: name, HasKey: true}, nil
	}
	apiKey := r.Header.Get("X-Api-Key")
	caller := Caller{Name: a.keys.nameOf(apiKey)}
	caller.HasKey = caller.Name != ""

	var refusal *Refusal
	switch {
	case isBearer && a.bearer != nil && (len(a.keys) == 0 || looksLikeJWT(bearer)):
		var claims claimSet
		if claims, refusal = a.bearer.verify(r.Context(), bearer, a.site.trustedEndpoint(r, a.bearer.Audience)); refusal == nil {
			caller.add(a.bearer.Name, claims)
			caller.Bearer = claims
		}
	case len(a.keys) == 0:
		refusal = missingCredential("send a token as Authorization: Bearer TOKEN")
	case isBearer || apiKey != "":
		refusal = invalidCredential("the access key is not one of this server's")
	default:
		refusal = missingCredential("send it as Authorization: Bearer CREDENTIAL, or an access key as X-Api-Key")
	}
	if caller.Name == "" {
		return Caller{}, refusal
	}
	return caller, nil
}

// RequireScopes refuses a bearer token that lacks one of a tool's scopes, so that its client can ask for more. Any
// other caller has nothing to step up, and is left to the tool's own error.
func (a *Authenticator) RequireScopes(r *http.Request, caller Caller, scopes []string) *Refusal {
	missing := caller.MissingScope(scopes)
	if missing == "" || caller.Bearer == nil || a.bearer == nil {
		return nil
	}
	refusal := insufficientScope("this tool needs a bearer token with scope " + missing)
	// The new token replaces the old one, so it must satisfy the server too.
	refusal.scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.bearer.Scopes, scopes))))
	refusal.metadataURL = a.site.metadataURL(r)
	return refusal
}

// cutBearer returns value without its Bearer scheme, and whether it had one.
func cutBearer(value string) (string, bool) {
	if scheme, rest, found := strings.Cut(value, " "); found && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(rest), true
	}
	return value, false
}
