package tools

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/telemetry"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// outcomeOf classifies a failure for the log, which must not quote its message: that may hold values.
func outcomeOf(err error) (outcome, sqlState string) {
	if own, ok := errors.AsType[*db.Error](err); ok {
		return string(own.Kind), own.Code
	}
	if raised, ok := errors.AsType[*db.SQLError](err); ok {
		if raised.Code == db.ReadOnlyViolation {
			return telemetry.Refused, raised.Code
		}
		return "sql_error", raised.Code
	}
	if refusal, ok := errors.AsType[*sqlguard.Refusal](err); ok && !refusal.Malformed {
		return telemetry.Refused, ""
	}
	switch {
	case errors.Is(err, errUnauthorized):
		return telemetry.Unauthorized, ""
	case errors.Is(err, errInternal):
		return "internal_error", ""
	}
	return "bad_request", ""
}

func isSyntaxError(err error) bool {
	if raised, ok := errors.AsType[*db.SQLError](err); ok {
		return raised.Code == syntaxError
	}
	refusal, ok := errors.AsType[*sqlguard.Refusal](err)
	return ok && refusal.Malformed
}

// messageOf words a failure for the model.
func messageOf(err error) string {
	if ambiguous, ok := errors.AsType[*catalog.Ambiguous](err); ok {
		return fmt.Sprintf(`Table name "%s" is ambiguous. Use one of: %s.`,
			ambiguous.Written, enumerate(ambiguous.Matches, 20, func(name catalog.Name) string { return name.SQL }))
	}
	missing, ok := errors.AsType[*catalog.NotFound](err)
	if !ok {
		return err.Error()
	}
	what, place, fallback := `Table "`+shorten(missing.Table, 200), "", findTable
	if missing.Table == "" {
		what, fallback = `Schema "`+shorten(missing.Schema, 200), findSchema
	} else if missing.Schema != "" {
		place = " in schema " + missing.Schema
	}
	return fmt.Sprintf(`%s" does not exist%s or is closed to this role. %s`, what, place, cmp.Or(didYouMean(missing.Nearest), fallback))
}

// offsetOf returns the byte of the caller's text that an error points at, or -1.
func offsetOf(err error) int {
	if raised, ok := errors.AsType[*db.SQLError](err); ok {
		return raised.Offset
	}
	if refusal, ok := errors.AsType[*sqlguard.Refusal](err); ok && refusal.Malformed {
		return refusal.Offset
	}
	return -1
}

// locate adds to an error the place in the caller's text that it points at.
func locate(err error, text string) error {
	offset := offsetOf(err)
	if offset < 0 {
		return err
	}
	before := text[:offset]
	line, column := strings.Count(before, "\n")+1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])+1
	rest, _, _ := strings.Cut(text[offset:], "\n")
	if rest = strings.TrimSpace(rest); rest == "" {
		rest = "(the end)"
	}
	return annotate(err, fmt.Sprintf("At line %d, column %d: %s", line, column, shorten(rest, 40)))
}

// annotate adds a line, if there is one, to an error.
func annotate(err error, line string) error {
	if line == "" {
		return err
	}
	return annotated{err, line}
}

// annotated, unlike fmt.Errorf, words its error only when asked, so that advise can still withhold a part of it.
type annotated struct {
	error
	line string
}

func (a annotated) Error() string { return a.error.Error() + "\n" + a.line }
func (a annotated) Unwrap() error { return a.error }
