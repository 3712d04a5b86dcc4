package service

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/auth/authconfig"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

// AccessKeysVariable holds access keys. It has no flag, since others can read a command line.
const AccessKeysVariable = "PGREADONLY_ACCESS_KEYS"

// Authentication says which credentials a server accepts, beside those of the config file.
type Authentication struct {
	// AccessKeys is the value of AccessKeysVariable.
	AccessKeys, AccessKeysFile string
	OIDCIssuer, OIDCAudience   string
	OIDCScopes                 []string
	PublicURL                  string
	// AllowUnauthenticated means that a gateway in front does it.
	AllowUnauthenticated bool
}

func (a Authentication) readKeys() (keys []auth.Key, err error) {
	if a.AccessKeys != "" {
		if keys, err = auth.ParseKeys(AccessKeysVariable, []byte(a.AccessKeys)); err != nil {
			return nil, err
		}
	}
	if a.AccessKeysFile == "" {
		return keys, nil
	}
	content, err := os.ReadFile(a.AccessKeysFile)
	if err != nil {
		return nil, fmt.Errorf("--access-keys-file: %w", err)
	}
	more, err := auth.ParseKeys(a.AccessKeysFile, content)
	return append(keys, more...), err
}

// authenticators makes the authenticator of each version of the config file.
type authenticators struct {
	Authentication
	log             *slog.Logger
	configFile      string
	stdio, loopback bool
	keys            []auth.Key
	// current is nil until something is served.
	current *auth.Authenticator
}

func (s *runningServer) newAuthenticators() (*authenticators, error) {
	keys, err := s.Authentication.readKeys()
	return &authenticators{
		Authentication: s.Authentication, log: s.Log, configFile: s.ConfigFile,
		stdio: s.Stdio, loopback: authconfig.IsLoopback(s.Listener.host()), keys: keys,
	}, err
}

// next joins the flags' authentication to the config file's. It runs on each reload too, so that no edit can open
// a server: even one on loopback may have a proxy in front.
func (a *authenticators) next(declared []toolfile.AuthService) (*auth.Authenticator, error) {
	if a.stdio && slices.ContainsFunc(declared, func(d toolfile.AuthService) bool { return d.MCPEnabled }) {
		return nil, fmt.Errorf("%s: an auth service with mcpEnabled needs HTTP, since stdio carries no token", a.configFile)
	}
	config := auth.Config{Keys: a.keys, PublicURL: a.PublicURL, Previous: a.current, Log: a.log}
	if a.OIDCIssuer != "" {
		config.Services = []authconfig.Service{{Name: "oidc", Issuer: a.OIDCIssuer, Audience: a.OIDCAudience, Scopes: a.OIDCScopes, RequiresAuth: true}}
	}
	for _, d := range declared {
		config.Services = append(config.Services, authconfig.Service{
			Name: d.Name, Issuer: d.Issuer, Audience: d.Audience, Scopes: d.Scopes,
			RequiresAuth: d.MCPEnabled, ExactIssuer: d.Type == toolfile.AuthGoogle,
		})
	}
	next, err := auth.New(config)
	if err != nil {
		return nil, err
	}
	switch {
	case a.stdio || next.Required() || a.AllowUnauthenticated:
	case a.current != nil && a.current.Required():
		return nil, fmt.Errorf("%s: this edit would leave the server with no authentication; keep an auth service "+
			"with mcpEnabled, or restart the server", a.configFile)
	case !a.loopback:
		return nil, errors.New("listening beyond loopback needs authentication: set " + AccessKeysVariable +
			", --access-keys-file or --oidc-issuer, or pass --allow-unauthenticated if a gateway in front does it")
	}
	return next, nil
}
