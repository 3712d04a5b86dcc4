package db

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Read is one of this program's own queries, and where its rows go.
type Read struct {
	step
	// subject is set for a read of users' tables, which is guarded like a caller's query.
	subject subject
}

// OfTable spares a read the check for views, where the catalog has just said that it names a table.
func (r Read) OfTable() Read {
	r.subject.names = nil
	return r
}

// Into reads every row of a constant query on pg_catalog into structs, column by field in order.
func Into[T any](rows *[]T, statement sqlguard.Statement, args ...[]byte) Read {
	return Read{step: step{sql: statement.Text(), args: args, reuse: true, read: collect(rows)}}
}

// Each is Into for rows that are used as they arrive and not kept.
func Each[T any](use func(T), statement sqlguard.Statement, args ...[]byte) Read {
	return Read{step: step{sql: statement.Text(), args: args, reuse: true, read: each(use)}}
}

// Select is Into for a query on users' tables that this program put together and that bounds its own rows. It is
// parsed with the role's search path.
func Select[T any](rows *[]T, statement sqlguard.Statement, args ...[]byte) Read {
	return Read{step{sql: statement.Text(), args: args, onUserData: true, read: collect(rows)}, subjectOf(statement)}
}

// Probe is Select for what a call can do without. It waits for no lock, shares a second or so with the other probes of
// its transaction, and on failure only leaves its rows nil.
func Probe[T any](rows *[]T, statement sqlguard.Statement, args ...[]byte) Read {
	probe := Select(rows, statement, args...)
	probe.optional = true
	return probe
}

// collect leaves the rows as they are on failure, and not nil on success.
func collect[T any](rows *[]T) reader {
	return func(conn *connection, result *pgconn.ResultReader) error {
		found := []T{}
		err := each(func(row T) { found = append(found, row) })(conn, result)
		if err == nil {
			*rows = found
		}
		return err
	}
}

func each[T any](use func(T)) reader {
	return func(conn *connection, result *pgconn.ResultReader) error {
		rows := pgx.RowsFromResultReader(conn.pooled.Conn().TypeMap(), result)
		for rows.Next() {
			row, err := pgx.RowToStructByPos[T](rows)
			if err != nil {
				return err
			}
			use(row)
		}
		return rows.Err()
	}
}

var (
	// Planning a catalog query takes longer than running it, so each is planned once. That plan must use indexes even
	// if the catalog is tiny now, or it would crawl after a migration adds thousands of tables.
	planOnce = step{reuse: true, sql: `SELECT pg_catalog.set_config('jit', 'off', true),
		pg_catalog.set_config('plan_cache_mode', 'force_generic_plan', true), pg_catalog.set_config('enable_seqscan', 'off', true)`}
	withoutJIT = step{sql: "SET LOCAL jit = off", reuse: true}
	savepoint  = step{sql: "SAVEPOINT reads"}
	// toSavepoint undoes settings, releases locks and recovers from an error.
	toSavepoint = step{sql: "ROLLBACK TO reads"}
	// Each probe may take half of what is left of the transaction's first 1.5 seconds.
	probeLimits = step{reuse: true, optional: true, sql: `SELECT pg_catalog.set_config('lock_timeout', '1', true),
		pg_catalog.set_config('jit', 'off', true), pg_catalog.set_config('max_parallel_workers_per_gather', '0', true),
		pg_catalog.set_config('statement_timeout', greatest(10, 750 OPERATOR(pg_catalog.-) (500 OPERATOR(pg_catalog.*)
			extract(epoch FROM pg_catalog.clock_timestamp() OPERATOR(pg_catalog.-) pg_catalog.now()))::integer)::pg_catalog.text, true)`}
)

// Fetch runs reads in one transaction, with no cap on their rows: first those on the catalog, and then the others.
func (s *Session) Fetch(ctx context.Context, reads ...Read) error {
	return s.guarded(ctx, requiredOf(reads), func() error { return s.transact(ctx, s.stepsOf(reads)...) })
}

// FetchQualified is Fetch for reads on the catalog, with only pg_catalog on the search path throughout, so that every
// name prints with its schema. It is for reads that run once, so none is kept for the clean-up to look through.
func (s *Session) FetchQualified(ctx context.Context, reads ...Read) error {
	steps := []step{planOnce, pinPath}
	for _, read := range reads {
		read.reuse = false
		steps = append(steps, read.step)
	}
	return s.transact(ctx, steps...)
}

// requiredOf returns the subjects of the guard among the reads that may not fail.
func requiredOf(reads []Read) (subjects []subject) {
	for _, read := range reads {
		if read.onUserData && !read.optional {
			subjects = append(subjects, read.subject)
		}
	}
	return subjects
}

func (s *Session) stepsOf(reads []Read) []step {
	var own, others []step
	for _, read := range reads {
		switch {
		case !read.onUserData:
			own = append(own, read.step)
		case !read.optional:
			others = slices.Concat(others, []step{withoutJIT}, s.guard(read.subject), []step{read.step}, s.checkIdentity())
		default:
			others = append(others, s.probeSteps(read)...)
		}
	}
	if own != nil {
		own = append([]step{planOnce}, unshadowed(own...)...)
	}
	if others == nil {
		return own
	}
	return slices.Concat([]step{savepoint}, own, []step{toSavepoint}, others)
}

// probeSteps leaves out a probe of a catalog that the guard refuses.
func (s *Session) probeSteps(probe Read) []step {
	if probe.subject.namesClosedCatalog() {
		return nil
	}
	steps := slices.Concat([]step{probeLimits}, s.guard(probe.subject), []step{probe.step})
	for i := range steps {
		steps[i].optional = true
	}
	// The check of the identity is not optional, since one that failed to run must not pass.
	return slices.Concat(steps, s.checkIdentity(), []step{{optional: true}, toSavepoint})
}
