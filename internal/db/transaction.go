package db

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// step is one statement of a transaction.
type step struct {
	sql  string
	args [][]byte
	// reuse keeps the statement prepared on a direct connection. It is only for SQL on pg_catalog, which no DDL outdates.
	reuse bool
	// reach says what the statement may leave behind that a rollback does not remove.
	reach reach
	// parseOnly has PostgreSQL check the statement and not run it.
	parseOnly bool
	// read consumes the rows. Without it they are dropped.
	read func(*connection, *pgconn.ResultReader) error
	// explain rewords an error that PostgreSQL raised in this step.
	explain func(*pgconn.PgError) error
}

type reach uint8

const (
	// ownSQL on pg_catalog leaves nothing, and is harmless to run twice.
	ownSQL reach = iota
	// A view or a policy may take a session-level advisory lock.
	usersTables
	// A function may also run PREPARE, and so replace a statement that we keep.
	usersFunctions
)

var (
	begin         = step{sql: "BEGIN READ ONLY"}
	localSettings = step{sql: settingsSQL, args: [][]byte{Integer(0)}}
	syncPoint     = step{}
	rollback      = step{sql: "ROLLBACK"}
	// cleanups run outside the read-only transaction, so they are never among the statements that a function could replace.
	cleanups = map[reach]step{
		usersTables: {sql: "SELECT pg_catalog.pg_advisory_unlock_all()"},
		usersFunctions: {
			sql:  "SELECT pg_catalog.pg_advisory_unlock_all(), EXISTS (SELECT FROM pg_catalog.pg_prepared_statement() WHERE from_sql)",
			read: refuseLeftovers,
		},
	}
)

// refuseLeftovers has the connection closed if SQL has prepared a statement on it. Behind a pooler that would not help.
func refuseLeftovers(conn *connection, rows *pgconn.ResultReader) error {
	if rows.NextRow() && string(rows.Values()[1]) == "t" && stateOf(conn.PgConn()).direct {
		return errors.New("a function left a prepared statement")
	}
	return nil
}

// transact runs the steps in one read-only transaction and one round trip, and rolls back.
func (p *Pool) transact(ctx context.Context, steps ...step) error {
	if err := p.awaitTurn(ctx); err != nil {
		return err
	}
	defer p.endTurn()
	return p.transactInTurn(ctx, steps...)
}

func (p *Pool) transactInTurn(ctx context.Context, steps ...step) error {
	for retried := false; ; retried = true {
		pooled, err := p.connections.Acquire(ctx)
		if err != nil {
			return connectFailure(err)
		}
		conn := &connection{Conn: pooled}
		started := time.Now()
		err = conn.run(ctx, p.config.Timeout+answerGrace, slices.Concat(p.opening(conn), steps))
		if err == nil {
			return nil
		}
		elapsed := time.Since(started)
		err = p.explain(ctx, err, elapsed)
		stale := conn.stale && ctx.Err() == nil
		if stale || lostConnection(err) {
			// What ended this connection, such as a restart, has ended the others too, or is about to.
			p.connections.Reset()
		}
		if !stale || retried || elapsed >= p.config.Timeout {
			return err
		}
	}
}

func lostConnection(err error) bool {
	if raised, ok := errors.AsType[*SQLError](err); ok {
		return raised.SeverityUnlocalized == "FATAL"
	}
	own, ok := errors.AsType[*Error](err)
	return ok && own.Kind == Unavailable
}

func (p *Pool) opening(conn *connection) []step {
	if stateOf(conn.PgConn()).direct {
		return []step{begin, p.setTimeout}
	}
	return []step{begin, p.setTimeout, localSettings}
}

func (p *Pool) explain(ctx context.Context, err error, elapsed time.Duration) error {
	if _, explained := errors.AsType[*Error](err); explained {
		return err
	}
	pgErr, raised := errors.AsType[*pgconn.PgError](err)
	_, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	interrupted := !raised || pgErr.Code == queryCanceled
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return errCancelled
	case tooLarge:
		return failf(TooLarge, "A row is larger than the limit of %d MiB. Select fewer columns, or shorten long values with left(column::text, 1000).", maxWireRow>>20)
	case interrupted && elapsed >= p.config.Timeout:
		return timeoutFailure(p.config.Timeout, pgErr)
	case interrupted && ctx.Err() != nil:
		return failf(Timeout, "Timeout: the call passed the limit of %v for waiting and running together. Try again.", CallTimeout(p.config.Timeout))
	case raised:
		located, ok := errors.AsType[*SQLError](err)
		if !ok {
			located = &SQLError{PgError: pgErr, Offset: -1}
		}
		return located
	}
	return failf(Unavailable, "The call to the database failed: %v. Try again.", err)
}
