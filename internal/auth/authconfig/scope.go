package authconfig

import (
	"fmt"
	"regexp"
	"slices"
)

// OfflineAccess is the scope that asks for a refresh token.
const OfflineAccess = "offline_access"

// WithOfflineAccess returns the scopes with OfflineAccess among them.
func WithOfflineAccess(scopes []string) []string {
	if slices.Contains(scopes, OfflineAccess) {
		return scopes
	}
	return append(slices.Clone(scopes), OfflineAccess)
}

// The grammar is that of RFC 6749, section 3.3.
var scopeToken = regexp.MustCompile(`^[!#-\[\]-~]+$`)

// CheckScope refuses what cannot be sent as one OAuth scope.
func CheckScope(scope string) error {
	if !scopeToken.MatchString(scope) {
		return fmt.Errorf("%q must be one scope, without spaces, quotes or backslashes", scope)
	}
	return nil
}
