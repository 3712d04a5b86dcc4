package db

import (
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
)

// Failure is a kind of Error. Its values appear in logs and metrics.
type Failure string

// The kinds of Error.
const (
	Refused      Failure = "refused"
	Timeout      Failure = "timeout"
	Locked       Failure = "locked"
	GaveWay      Failure = "gave_way"
	Unauthorized Failure = "unauthorized"
	TooLarge     Failure = "too_large"
	Busy         Failure = "busy"
	Cancelled    Failure = "cancelled"
	Unavailable  Failure = "unavailable"
	Privileged   Failure = "privileged_role"
)

// ReadOnlyViolation is the SQLSTATE of a write that the transaction stopped.
const ReadOnlyViolation = "25006"

const (
	queryCanceled      = "57014"
	unknownStatement   = "26000"
	lockNotAvailable   = "55P03"
	tooManyConnections = "53300"
	divisionByZero     = "22012"
	invalidBytes       = "22021"
)

// Error is a failure of this package's own finding, worded for the caller.
type Error struct {
	Kind    Failure
	Message string
	// Reported marks a Timeout at which PostgreSQL stopped the statement itself, and so still answers.
	Reported bool
	// Code is the SQLSTATE with which PostgreSQL refused a connection.
	Code string
}

func (e *Error) Error() string { return e.Message }

// SQLError is an error that PostgreSQL raised.
type SQLError struct {
	*pgconn.PgError
	// Offset is the byte of the statement's text that the error points at, or -1.
	Offset int
}

// Error bounds each part, since PostgreSQL may quote a whole value.
func (e *SQLError) Error() string {
	text := fmt.Sprintf("%s (SQLSTATE %s)", shortPart(e.Message), e.Code)
	if e.Detail != "" {
		text += "\nDetail: " + shortPart(e.Detail)
	}
	if e.Hint != "" {
		text += "\nHint: " + shortPart(e.Hint)
	}
	if e.Code == ReadOnlyViolation {
		text += "\nThis connection is read-only."
	}
	return text
}

func shortPart(part string) string {
	part, _ = Shorten(part, 1000)
	return part
}

func (e *SQLError) Unwrap() error { return e.PgError }

// ErrCancelled ends a call whose client has left or has cancelled it.
var ErrCancelled = failf(Cancelled, "The call was cancelled.")

func failf(kind Failure, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Is reports whether err is an Error of this kind.
func (kind Failure) Is(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}

func hasCode(err error, code string) bool {
	pgErr, raised := errors.AsType[*pgconn.PgError](err)
	return raised && pgErr.Code == code
}

// allowForRawBytes amends an error from a SQL_ASCII database, which counts in bytes and stores any that it is given.
func allowForRawBytes(err *pgconn.PgError, sql string) {
	if err.Position > 0 {
		err.Position = 1 + int32(utf8.RuneCountInString(sql[:min(int(err.Position)-1, len(sql))]))
	}
	if err.Code == invalidBytes && err.Hint == "" {
		err.Hint = "This database's encoding is SQL_ASCII, so a value may not be UTF-8. Name its real encoding, as in " +
			"convert_from(convert(convert_to(column, 'SQL_ASCII'), 'LATIN1', 'UTF8'), 'UTF8')."
	}
}

// Our own SQL refuses by casting "<<reason name>>" to an integer, as SQL has no other way to raise an error.
var raisedPattern = regexp.MustCompile(`(?s)<<(\w+) ?(.*)>>`)

func raisedReason(err *pgconn.PgError) (reason, name string) {
	if match := raisedPattern.FindStringSubmatch(err.Message); match != nil {
		return match[1], match[2]
	}
	return "", ""
}
