// Package authconfig describes an auth service and checks the description, for the flags and for tools.yaml alike.
package authconfig

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// A Service is an OAuth or OpenID Connect issuer whose tokens are accepted.
type Service struct {
	Name, Issuer, Audience string
	// Scopes must all be granted by a token.
	Scopes []string
	// RequiresAuth makes every request need a token in Authorization, or an access key. At most one service may set it.
	// Any other service reads the optional header NAME_token, and only adds claims.
	RequiresAuth bool
	// ExactIssuer means that Issuer is spelled as the issuer spells it, so nobody need ask.
	ExactIssuer bool
}

// A Field is the part of a Service that is at fault, by its key in tools.yaml.
type Field string

// The fields that Check can blame.
const (
	Name         Field = "name"
	Issuer       Field = "authorizationServer"
	Audience     Field = "audience"
	Scopes       Field = "scopesRequired"
	RequiresAuth Field = "mcpEnabled"
)

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// Check returns the first fault of a service that is declared after the earlier ones.
func (s Service) Check(earlier []Service) (Field, error) {
	switch {
	case s.Name == "":
		return Name, errors.New("the name is empty; give it one")
	case !s.RequiresAuth && !headerName.MatchString(s.Name):
		return Name, errors.New("the name cannot name an HTTP header, NAME_token; use letters, digits, _ and -")
	case strings.TrimSpace(s.Audience) == "":
		return Audience, errors.New("the audience is empty; set it to the aud claim of the tokens meant for this server")
	case !s.RequiresAuth && len(s.Scopes) > 0:
		return Scopes, errors.New("scopesRequired needs mcpEnabled: true")
	}
	for _, scope := range s.Scopes {
		if err := CheckScope(scope); err != nil {
			return Scopes, err
		}
	}
	issuer, err := ParseBaseURL(s.Issuer)
	if err == nil {
		err = RequireSecure(issuer)
	}
	if err != nil {
		return Issuer, fmt.Errorf("issuer: %w", err)
	}
	for _, other := range earlier {
		if strings.EqualFold(s.Name, other.Name) {
			return Name, errors.New("another has the same name, letter case aside; rename one")
		}
		if s.RequiresAuth && other.RequiresAuth {
			return RequiresAuth, fmt.Errorf("only one may read the Authorization header, and %q does; keep one", other.Name)
		}
	}
	return "", nil
}
