package db

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	//go:embed sql/functions.sql
	functionsSQL string
	//go:embed sql/check_functions.sql
	checkFunctionsSQL string
	//go:embed sql/check_views.sql
	checkViewsSQL string

	checkFunctions = strings.Replace(checkFunctionsSQL, ":functions", functionsSQL, 1)
)

// subject is what the guard judges of a statement.
type subject struct {
	calls []sqlguard.Call
	names []string
	// reviewed trusts an operator's statement with the views that it names, and with other sessions' SQL.
	reviewed bool
}

func subjectOf(statement sqlguard.Statement) subject {
	return subject{calls: statement.Calls(), names: statement.Names()}
}

// namesClosedCatalog reports whether only Vet can say that the statement may run.
func (s subject) namesClosedCatalog() bool {
	return slices.ContainsFunc(s.names, func(name string) bool {
		return sqlguard.HoldsCredentials(name) || !s.reviewed && sqlguard.ShowsActivity(name)
	})
}

// errUnvetted is how the guard stops a transaction at a function or a view whose source must be read first.
var errUnvetted = failf(Refused, "A function or a view that the statement reaches keeps changing, so it could not be checked. Try again.")

// guarded runs a transaction whose steps include the subjects' guards, and vets the subjects if those ask for it.
func (s *Session) guarded(ctx context.Context, subjects []subject, transact func() error) error {
	err := errUnvetted
	if !slices.ContainsFunc(subjects, subject.namesClosedCatalog) {
		err = transact()
	}
	for attempt := 0; attempt < 2 && errors.Is(err, errUnvetted); attempt++ {
		for _, subject := range subjects {
			if err := s.approve(ctx, subject); err != nil {
				return err
			}
		}
		err = transact()
	}
	return err
}

// guard returns the steps that run just before a statement. They ask the live catalog, so they also know a function
// that was made or replaced a moment ago, at any depth.
func (s *Session) guard(subject subject) (steps []step) {
	reach := s.pool.approvals.of(subject)
	reach.merge(s.approved)
	if !subject.reviewed {
		reach.names = append(reach.names, subject.names...)
	}
	s.runsSchemaCode = s.runsSchemaCode || len(reach.versions) > 0
	versions := Array(reach.versions)
	if calls := slices.Concat(reach.calls, subject.calls); len(calls) > 0 {
		steps = unshadowed(step{sql: checkFunctions, args: append(s.callArguments(calls), versions), reuse: true, explain: s.explainCheck(subject)})
	}
	if !s.pool.notViews.holdsAll(reach.names) {
		steps = append(steps, step{
			sql: checkViewsSQL, args: [][]byte{Array(reach.names), versions}, reuse: true,
			read: s.pool.notViews.addIfNoRows(reach.names), explain: s.explainCheck(subject),
		})
	}
	return steps
}

// callArguments returns the parameters of functions.sql.
func (s *Session) callArguments(calls []sqlguard.Call) [][]byte {
	var names, schemas, bare, listed []string
	for _, call := range calls {
		names = append(names, call.Name)
		schemas = append(schemas, call.Schema)
		bare = append(bare, strconv.FormatBool(call.Bare))
		listed = append(listed, strconv.FormatBool(call.Harmless()))
	}
	allowed := s.pool.config.AllowFunctions
	if s.identity.Role != "" {
		allowed = slices.DeleteFunc(slices.Clone(allowed), func(name string) bool { return strings.TrimPrefix(name, "pg_catalog.") == setConfig })
	}
	return [][]byte{Array(names), Array(schemas), Array(bare), Array(listed), Array(allowed)}
}

func (s *Session) explainCheck(subject subject) func(*pgconn.PgError) error {
	return func(err *pgconn.PgError) error {
		reason, name := raisedReason(err)
		switch {
		case reason == "":
			return err
		case functionHazards[reason] != 0 && slices.ContainsFunc(subject.calls, func(call sqlguard.Call) bool { return call.Name == name }):
			return s.refuse(Finding{Hazard: functionHazards[reason], Path: []string{name}}, subject)
		}
		return errUnvetted
	}
}

// approve refuses a subject, or lets the guard pass the versions of all that it reaches.
func (s *Session) approve(ctx context.Context, subject subject) error {
	names := subject.names
	if subject.reviewed {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !sqlguard.HoldsCredentials(name) })
	}
	report, err := s.Vet(ctx, subject.calls, names)
	if err != nil {
		return err
	}
	lasting := true
	for _, finding := range report.Findings {
		switch {
		case finding.Hazard == Activity && (subject.reviewed || !s.pool.config.RefuseActivity && !report.seesOthers):
			lasting = false // It depends on the role, and on who wrote the statement.
		case finding.Hazard.leaks() || !finding.InView || s.identity.Role != "" && finding.Hazard.ChangesIdentity():
			return s.refuse(finding, subject)
		}
	}
	if s.approved.merge(report.reach); lasting {
		s.pool.approvals.remember(report.roots, report.reach)
	}
	return nil
}
