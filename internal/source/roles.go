package source

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

// Roles maps callers to database roles. With neither ByCaller nor Claim, every caller reads as the login role.
type Roles struct {
	// ByCaller gives the role of an access key's name or a token's subject.
	ByCaller map[string]string
	// Claim is the token's claim that names the role of a subject that ByCaller lacks.
	Claim string
	// KeyNames are the access keys' names, which no token's subject may pass for.
	KeyNames []string
}

func (r Roles) identityOf(caller auth.Caller, login string) (db.Identity, error) {
	identity := db.Identity{Caller: caller.Name}
	if len(r.ByCaller) == 0 && r.Claim == "" {
		return identity, nil
	}
	var claims any
	switch subject := oneName(caller.Bearer["sub"]); {
	case caller.HasKey:
		identity.Role, claims = r.ByCaller[caller.Name], map[string]string{"sub": caller.Name}
	case slices.Contains(r.KeyNames, subject):
		// Neither the mapping nor a policy on sub could tell the two apart.
		return db.Identity{}, unauthorized("this token's subject is also the name of an access key. An operator must rename the key.")
	case r.ByCaller[subject] != "":
		identity.Role, claims = r.ByCaller[subject], caller.Bearer
	case r.Claim != "" && caller.Bearer != nil:
		claim := claimAt(caller.Bearer, r.Claim)
		if claim == nil {
			return db.Identity{}, unauthorized("this caller has no database role: the token has no claim %q.", r.Claim)
		}
		if identity.Role, claims = oneName(claim), caller.Bearer; identity.Role == "" || identity.Role == login {
			return db.Identity{}, unauthorized("this caller has no database role: the token's claim %q must name exactly one, and not the login role.", r.Claim)
		}
	}
	if identity.Role == "" {
		return db.Identity{}, unauthorized("this caller has no database role. An operator can give it one with --caller-roles.")
	}
	text, err := json.Marshal(claims)
	identity.Claims = string(text)
	return identity, err
}

// claimAt follows a path such as app_metadata.role, unless a claim has that whole name, as Auth0's URLs do.
func claimAt(claims map[string]json.RawMessage, path string) json.RawMessage {
	var inner map[string]json.RawMessage
	if first, rest, _ := strings.Cut(path, "."); claims[path] == nil && json.Unmarshal(claims[first], &inner) == nil {
		return claimAt(inner, rest)
	}
	return claims[path]
}

// oneName returns a claim that is a string or a list of one string, and else "".
func oneName(claim json.RawMessage) (name string) {
	var list []string
	if json.Unmarshal(claim, &name) != nil && json.Unmarshal(claim, &list) == nil && len(list) == 1 {
		return list[0]
	}
	return name
}

func unauthorized(format string, args ...any) error {
	return &db.Error{Kind: db.Unauthorized, Message: "Unauthorized: " + fmt.Sprintf(format, args...)}
}
