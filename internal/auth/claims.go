package auth

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// A claimSet is the payload of a verified token.
type claimSet map[string]json.RawMessage

// text returns a claim that is a string, and "" for any other.
func (c claimSet) text(name string) string {
	var text string
	if c[name] == nil || json.Unmarshal(c[name], &text) != nil {
		return ""
	}
	return text
}

// list returns a claim that is a string or a list of strings.
func (c claimSet) list(name string) []string {
	var list []string
	if c[name] != nil && json.Unmarshal(c[name], &list) != nil {
		return []string{c.text(name)}
	}
	return list
}

// words is list for a claim whose string form is separated by spaces.
func (c claimSet) words(name string) []string {
	if text := c.text(name); text != "" {
		return strings.Split(text, " ")
	}
	return c.list(name)
}

// audiences returns whom the token is meant for. Cognito's access tokens have no aud, and name the app client instead.
func (c claimSet) audiences() []string {
	if c["aud"] == nil && c.text("token_use") == "access" {
		return c.list("client_id")
	}
	return c.list("aud")
}

func (c claimSet) missingScope(scopes []string) string {
	for _, scope := range scopes {
		if !c.grants(scope) {
			return scope
		}
	}
	return ""
}

func (c claimSet) grants(scope string) bool {
	if slices.Contains(c.words("scope"), scope) || slices.Contains(c.words("scp"), scope) {
		return true
	}
	// Only Entra ID has tenant IDs and api:// scopes. Elsewhere a short name or a role is no grant of the scope.
	if c["scope"] != nil || c["tid"] == nil && !strings.HasPrefix(scope, "api://") {
		return false
	}
	// It is asked for api://APP/db.read, and puts db.read in a user's scp or in an application's roles.
	granted := c.words("scp")
	if c["scp"] == nil {
		granted = c.list("roles")
	}
	if strings.Contains(scope, "://") {
		scope = path.Base(scope)
	}
	return slices.Contains(granted, scope)
}
