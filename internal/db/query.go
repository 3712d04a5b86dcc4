package db

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Query is a statement whose rows go to a caller.
type Query struct {
	Statement sqlguard.Statement
	Args      [][]byte
	Layout    Layout
	// Reviewed marks an operator's statement, in whose result nothing is hidden or abbreviated.
	Reviewed bool
	// Sample is set for a statement that this program wrote to show one table's rows.
	Sample *Sample
	// Before are reads to run first, in the same round trip.
	Before []Read
}

// Sample says what the columns of a table's rows stand for.
type Sample struct {
	// Types are the OIDs of the types whose text the columns hold.
	Types []uint32
	// Hidden marks the columns to show as hidden, whatever they hold.
	Hidden []bool
}

// Query runs the statement and returns its rows up to the caps. The caller ends with Result.Release.
func (s *Session) Query(ctx context.Context, q Query) (*Result, error) {
	subject := subjectOf(q.Statement)
	subject.reviewed = q.Reviewed
	for again := false; ; again = true {
		r := s.newRowReader(q, subject.names)
		err := s.guarded(ctx, append(requiredOf(q.Before), subject), func() error {
			return r.finish(s.transact(ctx, slices.Concat(
				s.pool.types.refresh(), s.stepsOf(q.Before), r.hiding.steps(), s.guard(subject), r.steps(), s.checkIdentity())...))
		})
		if err == nil && r.Types == nil {
			err = r.addHeld(ctx, s)
		}
		switch {
		case err != nil:
			return nil, err
		case r.heldTooFew && !again: // Now that the types are known, no row has to be held.
		case r.room < 0 || r.MoreBytes && r.Count() == 0:
			return nil, failf(TooLarge, "Not even one row fits in the limit of %d bytes. Select fewer columns.", q.Layout.MaxBytes)
		default:
			return r.Result, nil
		}
	}
}

// Prepare has PostgreSQL check an operator's statement, and the functions that it names, without running it.
func (s *Session) Prepare(ctx context.Context, statement sqlguard.Statement) error {
	subject, parse := subjectOf(statement), capped(statement, 1)
	subject.reviewed, parse.parseOnly = true, true
	return s.runGuarded(ctx, subject, parse)
}

// Explain returns a query's plan as JSON, without running it.
func (s *Session) Explain(ctx context.Context, statement sqlguard.Statement, args [][]byte) (plan []byte, err error) {
	err = s.runGuarded(ctx, subjectOf(statement), step{
		sql: "EXPLAIN (VERBOSE, FORMAT JSON) " + statement.Text(), args: args, onUserData: true,
		read: firstRow(func(_ *connection, row [][]byte) error {
			plan = slices.Clone(row[0])
			return nil
		}),
	})
	return plan, err
}

func (s *Session) runGuarded(ctx context.Context, judged subject, statement step) error {
	return s.guarded(ctx, []subject{judged}, func() error {
		return s.transact(ctx, slices.Concat(s.guard(judged), []step{statement}, s.checkIdentity())...)
	})
}

// genericPlan returns the steps that open an EXPLAIN (GENERIC_PLAN) as a cursor, and the one that reads it. Sent as it
// is, the protocol would demand values for its placeholders, and PostgreSQL would then plan for those.
func genericPlan(statement sqlguard.Statement) (open []step, fetch step) {
	locate := locateIn(statement.Text(), 0)
	return []step{
		{sql: "SELECT pg_catalog.set_config('pgreadonly.explain', $1, true)", args: [][]byte{Text(statement.Text())}},
		{
			sql: "DO $$ DECLARE c pg_catalog.refcursor := 'plan'; BEGIN OPEN c FOR EXECUTE pg_catalog.current_setting('pgreadonly.explain'); END $$",
			explain: func(err *pgconn.PgError) error {
				err.Position = err.InternalPosition
				return locate(err)
			},
		},
	}, step{sql: "FETCH ALL FROM plan", onUserData: true, explain: locate}
}

// capped stops a query after one row too many. The WITH keeps the LIMIT from the planner, which would otherwise bet on
// finding those rows early. A cursor or a portal limit would turn parallel plans off.
func capped(statement sqlguard.Statement, maxRows int) step {
	text := statement.Text()
	prefix, suffix := "WITH capped AS MATERIALIZED (", "\n) SELECT * FROM capped LIMIT "+strconv.Itoa(maxRows+1)
	if statement.IsExplain() || statement.StopsWithin(maxRows+1) {
		prefix, suffix = "", ""
	}
	return step{sql: prefix + text + suffix, onUserData: true, explain: locateIn(text, len(prefix))}
}

// locateIn points an error into the caller's text, which starts after so many characters of ours.
func locateIn(text string, start int) func(*pgconn.PgError) error {
	return func(err *pgconn.PgError) error {
		if err.Position == 0 {
			return err
		}
		offset := prefixLength(text, int(err.Position)-1-start)
		if offset == len(text) {
			// The caller wrote no such bracket.
			err.Message = strings.Replace(err.Message, `at or near ")"`, "at end of input", 1)
		}
		return &SQLError{PgError: err, Offset: offset}
	}
}
