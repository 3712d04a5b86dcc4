package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

var rollback = step{sql: "ROLLBACK"}

// cleanUp follows the rollback, since a view, a policy or a function may take a session-level advisory lock, or run
// PREPARE and so replace a statement that we keep. This one is kept too only where nothing that is known to run could
// set out to forge it.
func (s *Session) cleanUp() step {
	return step{
		sql:   "SELECT pg_catalog.pg_advisory_unlock_all(), EXISTS (SELECT FROM pg_catalog.pg_prepared_statement() WHERE from_sql)",
		reuse: !s.runsSchemaCode && s.identity.Role == "" && len(s.pool.config.AllowFunctions) == 0,
		read: func(conn *connection, rows *pgconn.ResultReader) error {
			// The error has the connection closed. Behind a pooler that would not help.
			if conn.state.direct && (!rows.NextRow() || len(rows.Values()) != 2 || string(rows.Values()[1]) != "f") {
				return errors.New("a function left a prepared statement")
			}
			return nil
		},
	}
}

// closing returns the steps that end a transaction. After an error PostgreSQL skips to the next Sync, so the rollback
// must stand behind one. Our own SQL hardly ever fails, and when it does, closing the connection rolls back.
func (s *Session) closing(steps []step) []step {
	if slices.ContainsFunc(steps, func(s step) bool { return s.onUserData }) {
		return []step{syncPoint, rollback, s.cleanUp()}
	}
	return []step{rollback}
}

// transact runs the steps in one read-only transaction and one round trip, as the session's identity, and rolls back.
func (s *Session) transact(ctx context.Context, steps ...step) error {
	for retried := false; ; retried = true {
		pooled, err := s.acquire(ctx)
		if err != nil {
			return err
		}
		conn, started := s.newConnection(pooled), time.Now()
		conn.mayRetry = !retried
		all := append(s.opening(conn), steps...)
		err = conn.run(ctx, append(all, s.closing(steps)...), len(all))
		if conn.unstopped && !s.unwatched {
			s.keepSlotUntilEnd(conn.pid)
		}
		if err == nil {
			return nil
		}
		elapsed := time.Since(started)
		if (conn.stale || conn.lost) && !conn.unstopped && ctx.Err() == nil && !isTooLarge(err) {
			// What ended this connection, such as a restart, has ended the others too, or is about to.
			s.pool.connections.Reset()
		}
		if !conn.stale || retried || ctx.Err() != nil || elapsed >= conn.timeout {
			return conn.explain(ctx, err, elapsed)
		}
	}
}

func isTooLarge(err error) bool {
	_, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	return tooLarge
}

const unstoppable = "the database did not answer the request to stop it. It may be inside a function that cannot be " +
	"interrupted, and holds a connection until it ends. Do not repeat it: give it less data."

// explain words a transaction's failure for the caller.
func (c *connection) explain(ctx context.Context, err error, elapsed time.Duration) error {
	if _, explained := errors.AsType[*Error](err); explained {
		return err
	}
	pgErr, raised := errors.AsType[*pgconn.PgError](err)
	interrupted := !raised && c.lost || raised && pgErr.Code == queryCanceled
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ErrCancelled
	case isTooLarge(err):
		return failf(TooLarge, "A row is larger than the limit of %d MiB. Select fewer columns, or shorten long values with left(column::text, 1000).", maxWireRow>>20)
	case interrupted && c.gaveWay && c.unstopped:
		return failf(GaveWay, "This statement is blocking another session, which waits for a lock on what it reads, and %s", unstoppable)
	case interrupted && c.gaveWay:
		return failf(GaveWay, "Stopped after %v: this statement was blocking another session, which waited for a lock on what it reads, "+
			"as a schema change does. It gave way so as not to hold up the application. Run it again later, or make it quicker.", elapsed.Round(100*time.Millisecond))
	case interrupted && elapsed >= c.timeout:
		return c.timeoutFailure(pgErr)
	case interrupted && ctx.Err() != nil:
		return failf(Timeout, "Timeout: the call passed the limit of %v for waiting and running together.", CallTimeout(c.timeout))
	case raised && pgErr.Code == lockNotAvailable:
		return c.session.lockFailure(ctx, c.lockTimeout)
	case raised:
		located, ok := errors.AsType[*SQLError](err)
		if !ok {
			located = &SQLError{PgError: pgErr, Offset: -1}
		}
		return located
	case c.lost:
		return failf(Unavailable, "The call to the database failed: %v. Try again.", err)
	}
	return err
}

func (c *connection) timeoutFailure(reported *pgconn.PgError) error {
	switch {
	case reported != nil:
		return &Error{Kind: Timeout, Reported: true, Message: fmt.Sprintf("Timeout: the statement passed the limit of %v and was stopped: %s (SQLSTATE %s). "+
			"Filter on indexed columns, or read fewer rows (TABLESAMPLE, a narrower range).", c.timeout, reported.Message, reported.Code)}
	case c.unstopped:
		return failf(Timeout, "Timeout: the statement passed the limit of %v, and %s", c.timeout, unstoppable)
	}
	return failf(Timeout, "Timeout: the database did not answer within the limit of %v, and the connection was dropped. Try again.", c.timeout)
}
