package db

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// connection is a pooled connection for the length of one transaction.
type connection struct {
	*pgxpool.Conn
	// stale means that the connection proved unusable before any of the caller's SQL could start.
	stale bool
	// preparing holds the names of the statements whose preparation PostgreSQL has yet to confirm.
	preparing []string
	// interrupt stops the running statement.
	interrupt context.CancelFunc
}

func (c *connection) PgConn() *pgconn.PgConn { return c.Conn.Conn().PgConn() }

// run sends the whole transaction at once, reads the answers and gives the connection back.
func (c *connection) run(ctx context.Context, limit time.Duration, steps []step) error {
	ctx, c.interrupt = context.WithTimeout(ctx, limit)
	defer c.interrupt()
	clean := false
	wasCancelled := c.cancelWhenDone(ctx)
	defer func() {
		// A cancel request may land late, so a connection that was sent one never serves another call.
		if wasCancelled() || !clean {
			_ = c.PgConn().Close(ctx)
			go c.discard()
		} else {
			c.Release()
		}
	}()

	reach := steps[len(steps)-1].reach
	// After an error PostgreSQL skips to the next Sync, so the rollback must stand behind one. Our own SQL hardly
	// ever fails, and when it does, closing the connection rolls back.
	closing := []step{rollback}
	if reach != ownSQL {
		closing = []step{syncPoint, rollback, cleanups[reach]}
	}
	pipeline := c.PgConn().StartPipeline(context.Background())
	for i, s := range steps {
		if c.send(pipeline, s); i == 0 && reach != ownSQL {
			// PostgreSQL would hold this answer back, and a connection lost in mid-query would then pass for stale.
			pipeline.SendFlushRequest()
		}
	}
	for _, s := range closing {
		c.send(pipeline, s)
	}
	_ = pipeline.Sync() // A failure shows in the first result.

	failed, err := c.receiveAll(pipeline, steps)
	c.stale = err != nil && (failed == 0 || steps[failed].reuse && hasCode(err, unknownStatement))
	_, closingErr := c.receiveAll(pipeline, closing)
	clean = pipeline.Close() == nil && closingErr == nil && !c.stale && c.PgConn().TxStatus() == 'I'
	return err
}

// receiveAll reads the steps' answers up to the first that fails.
func (c *connection) receiveAll(pipeline *pgconn.Pipeline, steps []step) (failed int, err error) {
	for i, s := range steps {
		if err := c.receive(pipeline, s); err != nil {
			return i, err
		}
	}
	return 0, nil
}

// discard gives up a closed connection. If it broke, pgconn is sending a cancel request, which a pooler passes on only
// while the socket is open.
func (c *connection) discard() {
	select {
	case <-c.PgConn().CleanupDone():
	case <-time.After(cancelGrace):
		_ = c.PgConn().Conn().Close()
	}
	c.Release()
}

// cancelWhenDone stops the backend when ctx ends. The function it returns ends the watch and tells whether it fired.
func (c *connection) cancelWhenDone(ctx context.Context) func() bool {
	conn := c.PgConn()
	sent := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(sent)
		_ = conn.Conn().SetDeadline(time.Now().Add(cancelGrace))
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
		defer cancel()
		_ = conn.CancelRequest(ctx) // At the deadline pgconn sends another and closes the connection.
	})
	return func() bool {
		if stop() {
			return false
		}
		<-sent
		return true
	}
}

func (c *connection) send(pipeline *pgconn.Pipeline, s step) {
	state := stateOf(c.PgConn())
	switch {
	case s.sql == syncPoint.sql:
		pipeline.SendPipelineSync()
	case s.parseOnly:
		pipeline.SendPrepare("", s.sql, nil)
	case s.reuse && state.direct:
		name, known := state.prepared[s.sql]
		if !known {
			state.named++
			name = "pgreadonly_" + strconv.Itoa(state.named)
			pipeline.SendPrepare(name, s.sql, nil)
			c.preparing = append(c.preparing, name)
		}
		pipeline.SendQueryPrepared(name, s.args, nil, nil)
	default:
		pipeline.SendQueryParams(s.sql, s.args, nil, nil, nil)
	}
}

func (c *connection) receive(pipeline *pgconn.Pipeline, s step) error {
	result, err := pipeline.GetResults()
	if _, prepared := result.(*pgconn.StatementDescription); prepared && s.reuse {
		stateOf(c.PgConn()).prepared[s.sql], c.preparing = c.preparing[0], c.preparing[1:]
		result, err = pipeline.GetResults()
	}
	if rows, ok := result.(*pgconn.ResultReader); ok {
		if s.read != nil {
			err = s.read(c, rows)
		}
		if _, closeErr := rows.Close(); err == nil {
			err = closeErr
		}
	}
	pgErr, raised := errors.AsType[*pgconn.PgError](err)
	if raised && c.PgConn().ParameterStatus("server_encoding") == "SQL_ASCII" {
		allowForRawBytes(pgErr, s.sql)
	}
	if raised && s.explain != nil {
		return s.explain(pgErr)
	}
	return err
}
