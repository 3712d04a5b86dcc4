package service

import (
	"errors"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

// HasRoles reports whether callers read as roles of their own, and so never as the login role.
func (s Settings) HasRoles() bool {
	return len(s.Source.Roles.ByCaller) > 0 || s.Source.Roles.Claim != ""
}

func (s *runningServer) takesTokens(file *toolfile.File) bool {
	return s.Authentication.OIDCIssuer != "" ||
		slices.ContainsFunc(file.AuthServices, func(service toolfile.AuthService) bool { return service.MCPEnabled })
}

// checkRoles refuses a mapping of callers to roles that no request could use.
func (s *runningServer) checkRoles(authenticator *auth.Authenticator, file *toolfile.File) error {
	switch {
	case !s.HasRoles():
	case s.Stdio:
		return errors.New("--caller-roles and --role-claim need HTTP, since stdio carries no credential; " +
			"for stdio, put the caller's own role in the URL")
	case s.Source.Roles.Claim != "" && !s.takesTokens(file):
		return errors.New("--role-claim needs tokens: set --oidc-issuer, or an auth service with mcpEnabled")
	case !authenticator.Required():
		return errors.New("--caller-roles needs authentication by this server: set " + AccessKeysVariable +
			", --access-keys-file or --oidc-issuer")
	}
	return nil
}

// warnOfKeysWithoutRole tells the operator at start-up what those callers would otherwise find out first.
func (s *runningServer) warnOfKeysWithoutRole() {
	for _, name := range s.Source.Roles.KeyNames {
		if s.HasRoles() && s.Source.Roles.ByCaller[name] == "" {
			s.Log.Warn("this access key has no role in --caller-roles, so its calls are refused", "key", name)
		}
	}
}
