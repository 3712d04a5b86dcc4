package db

import (
	"context"
	"crypto/tls"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
)

func connectFailure(err error) error {
	if own, explained := errors.AsType[*Error](err); explained {
		return own
	}
	if errors.Is(err, context.Canceled) {
		return ErrCancelled
	}
	if password, lacking := errors.AsType[*connstring.PasswordError](err); lacking {
		return failf(Unavailable, "The database is unavailable: %s.", password)
	}
	cause := ConnectCause(err)
	failure := &Error{Kind: Unavailable, Message: "The database is unavailable: " + cause + ". " + connectFix(err, cause)}
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		failure.Code = refusal.Code
	}
	return failure
}

// ConnectCause says on one line why a connection failed.
func ConnectCause(err error) string {
	// pgconn reports each attempt on a line of its own, and attempts often fail alike.
	attempts := slices.Compact(strings.Split(err.Error(), "\n\t"))
	if _, answered := errors.AsType[*pgconn.PgError](err); answered {
		// With sslmode=prefer that attempt is routine, and the next one tells the cause.
		attempts = slices.DeleteFunc(attempts, func(attempt string) bool { return strings.Contains(attempt, tlsOff) })
	}
	return strings.Join(attempts, " ")
}

const tlsOff = "server refused TLS"

func connectFix(err error, text string) string {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case hasCode(err, "28P01"), strings.Contains(text, "authentication failed"):
		return "Check the role's name and password (READONLY_POSTGRES_PASSWORD, the URL, ~/.pgpass, --password-file or --password-command)."
	case hasCode(err, "3D000"):
		return "Check the database's name (the URL, READONLY_POSTGRES_DATABASE or --databases); psql -l lists them."
	case hasCode(err, "28000"):
		return "Check that the role may log in and that pg_hba.conf admits this host; if it requires TLS, set sslmode=require or verify-full."
	case hasCode(err, "42501"):
		return "Grant the role CONNECT: pgreadonly setup prints a script that does."
	case hasCode(err, "42704"), strings.Contains(text, "unsupported startup parameter"):
		return "Take that parameter out of the URL."
	case untrusted, strings.Contains(text, "x509:"):
		return "Set sslrootcert to the CA that signed the server's certificate, and connect by a name that the certificate holds."
	case hasCode(err, "53300"), hasCode(err, "57P03"):
		return "Try again shortly."
	case strings.Contains(text, tlsOff):
		return "The server has TLS off: turn ssl on there, or set sslmode=disable on a network that you trust."
	case errors.Is(err, context.DeadlineExceeded):
		return "It did not answer in time: check the host, the port and any firewall."
	}
	return "Check that PostgreSQL is running at that host and port. The next call connects afresh."
}
