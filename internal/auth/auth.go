// Package auth decides who is calling, from an access key or a token signed by an OpenID Connect issuer.
package auth

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// Config lists the credentials to accept. The zero value lets everyone in as an anonymous Caller.
type Config struct {
	Keys     []Key
	Services []Service
	// PublicURL is where clients reach the server, with or without /mcp on its end.
	// When empty it is taken from each request, whose Host the transport must have checked.
	PublicURL string
	// Previous, if set, is the Authenticator that this one replaces. The signing keys that it has fetched carry over,
	// so that a reload shuts nobody out while an issuer is down.
	Previous *Authenticator
}

// An Authenticator checks the credentials of requests. It is safe for concurrent use.
type Authenticator struct {
	keys      keyring
	door      *verifier          // nil when no service guards the door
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
	taken := map[string]bool{}
	for _, service := range config.Services {
		v, err := newVerifier(service, a.issuerAt(service.Issuer, config.Previous))
		switch {
		case err != nil:
			return nil, fmt.Errorf("auth service %q: %w", service.Name, err)
		case taken[v.header]:
			return nil, fmt.Errorf("auth service %q: another has the same name, letter case aside; rename one", v.Name)
		case !v.GuardsDoor:
			a.claimOnly = append(a.claimOnly, v)
		case a.door != nil:
			return nil, fmt.Errorf("auth services %q and %q both claim the Authorization header; keep one", a.door.Name, v.Name)
		default:
			a.door = v
		}
		taken[v.header] = true
	}
	return a, nil
}

func (a *Authenticator) issuerAt(url string, previous *Authenticator) *issuer {
	if previous != nil {
		a.issuers[url] = cmp.Or(a.issuers[url], previous.issuers[url])
	}
	a.issuers[url] = cmp.Or(a.issuers[url], newIssuer(url))
	return a.issuers[url]
}

// Required reports whether a request with no credential is refused.
func (a *Authenticator) Required() bool {
	return len(a.keys) > 0 || a.door != nil
}

// Identify returns who sent r, or why r must go no further.
func (a *Authenticator) Identify(r *http.Request) (Caller, *Refusal) {
	var caller Caller
	if a.Required() {
		var refusal *Refusal
		if caller, refusal = a.admit(r); refusal != nil {
			if a.door != nil {
				refusal.metadataURL, refusal.scopes = a.site.metadataURL(r), a.door.Scopes
			}
			return Caller{}, refusal
		}
	}
	for _, service := range a.claimOnly {
		// The Google token helpers of Toolbox's SDKs put "Bearer " in front.
		raw, _ := cutBearer(r.Header.Get(service.header))
		if raw == "" {
			continue
		}
		claims, refusal := service.verify(r.Context(), raw)
		if refusal != nil {
			return Caller{}, refusal
		}
		caller.add(service.Name, claims)
	}
	return caller, nil
}

// admit lets r in on an access key or on a token of the door service. With both, the token adds its claims.
func (a *Authenticator) admit(r *http.Request) (Caller, *Refusal) {
	bearer, isBearer := cutBearer(r.Header.Get("Authorization"))
	if name := a.keys.nameOf(bearer); isBearer && name != "" {
		return Caller{Name: name, HasKey: true}, nil
	}
	apiKey := r.Header.Get("X-Api-Key")
	caller := Caller{Name: a.keys.nameOf(apiKey)}
	caller.HasKey = caller.Name != ""

	var refusal *Refusal
	switch {
	case isBearer && a.door != nil && (len(a.keys) == 0 || looksLikeJWT(bearer)):
		var claims claimSet
		if claims, refusal = a.door.verify(r.Context(), bearer); refusal == nil {
			caller.add(a.door.Name, claims)
			caller.Scopes, caller.Bearer = claims.scopes(), claims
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

// cutBearer returns value without its Bearer scheme, and whether it had one.
func cutBearer(value string) (string, bool) {
	if scheme, rest, found := strings.Cut(value, " "); found && strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(rest), true
	}
	return value, false
}
