package plugin

import (
	"fmt"

	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
)

// Xpert's limits. Past them it drops all of its part of the manifest.
const (
	maxScopes      = 100
	maxScopeLength = 200
)

// OAuth says how Xpert signs in.
type OAuth struct {
	// Scopes replace those that the server advertises. The one for a refresh token is added.
	Scopes []string
	// Preregistered has Xpert ask its user for a client ID and secret, instead of registering a client.
	Preregistered bool
}

func (o *OAuth) connector() (object, error) {
	if o == nil {
		return nil, nil
	}
	connector := object{"type": "mcp_oauth"}
	if o.Preregistered {
		connector["clientRegistration"] = "preregistered"
	}
	if len(o.Scopes) == 0 {
		return connector, nil
	}
	scopes := authconfig.WithOfflineAccess(o.Scopes)
	for _, scope := range scopes {
		if len(scope) > maxScopeLength || len(scopes) > maxScopes {
			return nil, fmt.Errorf("Xpert takes at most %d scopes of %d characters", maxScopes, maxScopeLength)
		}
		if err := authconfig.CheckScope(scope); err != nil {
			return nil, fmt.Errorf("%w; put commas between scopes", err)
		}
	}
	connector["scopes"] = scopes
	return connector, nil
}
