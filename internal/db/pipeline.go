package db

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"
)

// step is one statement of a transaction.
type step struct {
	sql  string
	args [][]byte
	// reuse keeps the statement prepared on a direct connection. It is only for SQL on pg_catalog, which no DDL outdates.
	reuse bool
	// onUserData means that the statement may run the schema's own code, which can leave behind what no rollback removes.
	onUserData bool
	// parseOnly has PostgreSQL check the statement and not run it.
	parseOnly bool
	// optional means that an error from PostgreSQL costs only the steps up to the next syncPoint.
	optional bool
	// read consumes the rows. Without it they are dropped.
	read reader
	// explain rewords an error that PostgreSQL raised in this step.
	explain func(*pgconn.PgError) error

	// preparedAs is the name under which this pipeline prepares the statement, if it does.
	preparedAs string
}

type reader func(*connection, *pgconn.ResultReader) error

// syncPoint is where PostgreSQL goes on after an error.
var syncPoint = step{}

func firstRow(use func(*connection, [][]byte) error) reader {
	return func(conn *connection, rows *pgconn.ResultReader) error {
		if !rows.NextRow() {
			return nil // Closing the rows gives the error.
		}
		return use(conn, rows.Values())
	}
}

// exchange sends all the steps in one write and reads their answers. The last of them, from closing on, end the
// transaction. It returns the first error of the others, and whether the connection is fit for another call.
func (c *connection) exchange(steps []step, closing int) (clean bool, failure error) {
	pipeline := c.pg.StartPipeline(context.Background())
	for i := range steps {
		if c.send(pipeline, steps, i); i == openingSteps-1 {
			// PostgreSQL would hold these answers back, and a connection lost in mid-query would then pass for stale.
			pipeline.SendFlushRequest()
		}
	}
	_ = pipeline.Sync() // A failure shows in the first result.

	clean = true
	for i, skipping := 0, false; i < len(steps) && !c.pg.IsClosed(); i++ {
		s := &steps[i]
		if skipping && s.sql != syncPoint.sql {
			clean = clean && i < closing
			continue
		}
		raised, err := c.receive(pipeline, s)
		if skipping = raised != nil; skipping && s.sql == syncPoint.sql {
			i-- // A late timeout can come in the place of this answer, which is then still to come.
		}
		switch {
		case err == nil || failure != nil && i < closing:
		case i >= closing:
			clean = false
		case raised == nil || !s.optional || c.pg.IsClosed():
			failure = err
			c.stale = i < openingSteps && c.pg.IsClosed() || s.reuse && raised != nil && raised.Code == unknownStatement
		}
	}
	return pipeline.Close() == nil && clean && !c.stale && !c.pg.IsClosed() && c.pg.TxStatus() == 'I', failure
}

func (c *connection) send(pipeline *pgconn.Pipeline, steps []step, i int) {
	s := &steps[i]
	keep := s.reuse && c.state.direct
	switch name, known := c.state.prepared[s.sql]; {
	case s.sql == syncPoint.sql:
		pipeline.SendPipelineSync()
	case s.parseOnly:
		pipeline.SendPrepare("", s.sql, nil)
	case keep && known:
		pipeline.SendQueryPrepared(name, s.args, nil, nil)
	// An error may skip the step that prepares a statement, so a second step of the same text cannot rely on it.
	case keep && !slices.ContainsFunc(steps[:i], func(earlier step) bool { return earlier.sql == s.sql }):
		c.state.named++
		s.preparedAs = "pgreadonly_" + strconv.Itoa(c.state.named)
		pipeline.SendPrepare(s.preparedAs, s.sql, nil)
		pipeline.SendQueryPrepared(s.preparedAs, s.args, nil, nil)
	default:
		pipeline.SendQueryParams(s.sql, s.args, nil, nil, nil)
	}
}

// receive reads one step's answer. raised is PostgreSQL's own error, if there is one.
func (c *connection) receive(pipeline *pgconn.Pipeline, s *step) (raised *pgconn.PgError, err error) {
	var readErr error
	result, err := pipeline.GetResults()
	if err == nil && s.preparedAs != "" {
		c.state.prepared[s.sql] = s.preparedAs
		result, err = pipeline.GetResults()
	}
	if rows, ok := result.(*pgconn.ResultReader); ok {
		if s.read != nil {
			readErr = s.read(c, rows)
		}
		_, err = rows.Close()
	}
	if err == nil {
		return nil, readErr
	}
	raised, _ = errors.AsType[*pgconn.PgError](err)
	if raised != nil && c.pg.ParameterStatus("server_encoding") == "SQL_ASCII" {
		allowForRawBytes(raised, s.sql)
	}
	if raised != nil && s.explain != nil {
		return raised, s.explain(raised)
	}
	return raised, err
}
