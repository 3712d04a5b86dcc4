package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
)

// A Caller is the sender of a request. The zero value is anonymous.
type Caller struct {
	// Name is the access key's name or a token's subject, for logs. Only ID tells callers apart.
	Name string
	// Claims holds each verified token's claims by service name, as the issuer wrote them, so numbers stay exact.
	Claims map[string]map[string]json.RawMessage
	// HasKey means that Name is an access key's.
	HasKey bool
	// Bearer holds the claims of the token that authenticated the request, if one did. Calls share it.
	Bearer map[string]json.RawMessage
}

// ID differs for a key, a bearer token and a NAME_token header of the same name.
func (c Caller) ID() string {
	switch {
	case c.HasKey && c.Bearer != nil:
		return "key " + strconv.Quote(c.Name) + " and token " + claimSet(c.Bearer).text("sub")
	case c.HasKey:
		return "key " + strconv.Quote(c.Name)
	case c.Bearer != nil:
		return "token " + c.Name
	case c.Name != "":
		return "header " + c.Name
	}
	return ""
}

// MissingScope returns the first of the scopes that no bearer token grants, or "".
func (c Caller) MissingScope(scopes []string) string { return claimSet(c.Bearer).missingScope(scopes) }

func (c *Caller) add(service string, claims claimSet) {
	if c.Claims == nil {
		c.Claims = map[string]map[string]json.RawMessage{}
	}
	c.Claims[service] = claims
	// Some issuers give a machine's token no subject, and its bearer must not pass for anonymous.
	c.Name = cmp.Or(c.Name, claims.text("sub"), claims.text("client_id"), service)
}

type callerKey struct{}

// WithCaller returns a context that carries caller.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns the Caller that ctx carries, or an anonymous one.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}
