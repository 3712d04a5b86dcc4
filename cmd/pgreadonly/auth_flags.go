package main

import (
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/pgreadonly/pgreadonly/internal/service"
)

// declareAccessFlags declares the flags that say who may call the server, and from where.
func (s *settings) declareAccessFlags(flags *pflag.FlagSet) {
	a, t := &s.server.Authentication, &s.server.Transport
	flags.StringSliceVar(&t.AllowedHosts, "allowed-hosts", nil, "")
	flags.StringSliceVar(&t.AllowedOrigins, "allowed-origins", nil, "")
	flags.BoolVar(&a.AllowUnauthenticated, "allow-unauthenticated", false, "")
	flags.StringVar(&a.AccessKeysFile, "access-keys-file", "", "")
	flags.StringVar(&a.OIDCIssuer, "oidc-issuer", "", "")
	flags.StringVar(&a.OIDCAudience, "oidc-audience", "", "")
	flags.StringSliceVar(&a.OIDCScopes, "oidc-scopes", nil, "")
	flags.StringVar(&a.PublicURL, "public-url", "", "")
}

// completeAccess checks those flags, and adds the variables that have no flag.
func (s *settings) completeAccess() error {
	a, t := &s.server.Authentication, &s.server.Transport
	a.AccessKeys = os.Getenv(service.AccessKeysVariable)
	return errors.Join(
		require((a.OIDCIssuer == "") == (a.OIDCAudience == ""), "--oidc-issuer and --oidc-audience go together"),
		require(len(a.OIDCScopes) == 0 || a.OIDCIssuer != "", "--oidc-scopes needs --oidc-issuer"),
		require(!slices.ContainsFunc(t.AllowedHosts, func(host string) bool { return host != "*" && strings.ContainsAny(host, "/*") }),
			"--allowed-hosts takes whole host names, such as db.example.com, with no scheme, path or pattern"),
		require(!slices.ContainsFunc(t.AllowedOrigins, isNotOrigin),
			"--allowed-origins takes origins, such as https://app.example.com, with a scheme and no path or pattern"),
	)
}

func isNotOrigin(entry string) bool {
	address, err := url.Parse(entry)
	return entry != "*" && (err != nil || address.Host == "" || strings.Contains(entry, "*") || strings.Trim(address.Path, "/") != "")
}
