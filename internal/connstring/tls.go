package connstring

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// sslModes go from the weakest to the strongest.
var sslModes = []string{"disable", "allow", "prefer", "require", "verify-ca", "verify-full"}

// asksTLS makes the rule of a parameter that takes an sslmode, or one of the given VALUE=SSLMODE.
func asksTLS(meanings string) rule {
	return func(t *translation, value string) error {
		for meaning := range strings.FieldsSeq(meanings) {
			if spelling, mode, _ := strings.Cut(meaning, "="); strings.EqualFold(spelling, value) {
				t.tlsModes[t.name] = mode
				return nil
			}
		}
		if mode := strings.ToLower(value); mode == "" || slices.Contains(sslModes, mode) {
			t.tlsModes[t.name] = mode
			return nil
		}
		return fmt.Errorf("has an unknown value: use sslmode, with one of %s", strings.Join(sslModes, ", "))
	}
}

// sslMode returns the strongest sslmode that any parameter asks for, or "" to leave it to PGSSLMODE.
func (t *translation) sslMode(isJDBC bool) (strongest string) {
	for _, mode := range t.tlsModes {
		if slices.Index(sslModes, mode) > slices.Index(sslModes, strongest) {
			strongest = mode
		}
	}
	_, hasFactory := t.tlsModes["sslfactory"]
	switch {
	case isJDBC && strongest == "require" && t.tlsModes["sslmode"] == "" && !hasFactory:
		return "verify-full" // That is what ssl=true means to JDBC.
	case strongest == "" && os.Getenv("PGSSLMODE") == "no-verify":
		return "require"
	}
	return strongest
}

// tlsVersions never goes below Go's own minimum.
var tlsVersions = map[string]uint16{"": 0, "tlsv1": 0, "tlsv1.1": 0, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13}

func (t *translation) setMinTLSVersion(value string) error {
	t.minTLSVersion = strings.ToLower(value)
	if _, known := tlsVersions[t.minTLSVersion]; !known {
		return errors.New("must be TLSv1.2 or TLSv1.3")
	}
	return nil
}

// sslModeOf tells the mode from what pgx made of it, and so counts variables and service files too. It is "" for the default.
func sslModeOf(c *pgconn.Config) string {
	all := slices.DeleteFunc(targets(c), func(target *pgconn.FallbackConfig) bool { return isSocket(target.Host) })
	secure := slices.DeleteFunc(slices.Clone(all), func(target *pgconn.FallbackConfig) bool { return target.TLSConfig == nil })
	switch {
	case len(all) == 0, 0 < len(secure) && len(secure) < len(all):
		return ""
	case len(secure) == 0:
		return "disable"
	case !secure[0].TLSConfig.InsecureSkipVerify:
		return "verify-full"
	case secure[0].TLSConfig.VerifyPeerCertificate != nil:
		return "verify-ca"
	}
	return "require"
}
