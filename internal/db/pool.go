// Package db owns the connections and the one kind of transaction that this program opens: read-only, timed, and
// always rolled back. It runs nothing but a sqlguard.Statement.
package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

const (
	maxWireRow     = 4 << 20
	connectTimeout = 5 * time.Second
	// longestWait is how long a call queues for a connection.
	longestWait = 8 * time.Second
	// answerGrace is how long past its own timeout PostgreSQL gets to report it.
	answerGrace = time.Second
	// cancelGrace is how long a backend gets to act on a cancel request before its connection is dropped.
	cancelGrace = 500 * time.Millisecond
)

// Config says which database to use and under what limits.
type Config struct {
	Address  connstring.Address
	PoolSize int
	Timeout  time.Duration
	// KeepLowerTimeout lets the role's own statement_timeout stand where it is lower than Timeout.
	KeepLowerTimeout bool
	// LockTimeout is how long a statement waits for a lock.
	LockTimeout time.Duration
	// Secrets says which columns are hidden.
	Secrets secret.Filter
	// RefuseActivity refuses the views and functions that show other sessions' SQL, whatever the role can see.
	RefuseActivity bool
	// AllowSuperuser accepts a role that a read-only transaction cannot contain.
	AllowSuperuser bool
	// AllowFunctions are names, with or without a schema, that the function check lets through.
	AllowFunctions []string
}

// Pool is a set of connections to one database. It connects on first use.
type Pool struct {
	config      Config
	connections *pgxpool.Pool
	// turns has a place for each connection.
	turns      chan struct{}
	setTimeout step
	types      typeCache
}

// Open checks the configuration and makes no connection.
func Open(config Config) (*Pool, error) {
	poolConfig := config.Address.Pool.Copy()
	connConfig := poolConfig.ConnConfig
	connConfig.ConnectTimeout = cmp.Or(connConfig.ConnectTimeout, connectTimeout)
	connConfig.MaxProtocolMessageBodyLen = maxWireRow
	connConfig.RuntimeParams["application_name"] = cmp.Or(connConfig.RuntimeParams["application_name"], "pgreadonly")
	connConfig.RuntimeParams["client_encoding"] = "UTF8"
	poolConfig.MaxConns = int32(config.PoolSize)
	// A ping would add a round trip to nearly every call. transact retries on a dead connection instead.
	poolConfig.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	poolConfig.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		ctx, cancel := context.WithTimeout(ctx, connConfig.ConnectTimeout)
		defer cancel()
		return admit(ctx, conn.PgConn(), config.AllowSuperuser)
	}
	connections, err := pgxpool.NewWithConfig(context.Background(), poolConfig)
	if err != nil {
		return nil, fmt.Errorf("opening the pool: %w", err)
	}
	setTimeout := step{sql: fmt.Sprintf("SET LOCAL statement_timeout = %d", config.Timeout.Milliseconds())}
	return &Pool{config: config, connections: connections, turns: make(chan struct{}, config.PoolSize), setTimeout: setTimeout}, nil
}

// Close waits for running transactions and closes the connections.
func (p *Pool) Close() { p.connections.Close() }

// CallTimeout is the longest that one call may take, waiting and running together.
func CallTimeout(statementTimeout time.Duration) time.Duration {
	return longestWait + statementTimeout + answerGrace
}

// Usage returns how many connections are open and how many of those are running a call.
func (p *Pool) Usage() (open, busy int) {
	stat := p.connections.Stat()
	return int(stat.TotalConns()), int(stat.AcquiredConns())
}

// awaitTurn queues for one of the pool's places. The caller gives it back with endTurn.
func (p *Pool) awaitTurn(ctx context.Context) error {
	select {
	case p.turns <- struct{}{}:
		return nil
	default: // Only now is a timer worth its cost.
	}
	select {
	case p.turns <- struct{}{}:
		return nil
	case <-time.After(longestWait):
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return errCancelled
	}
	if _, busy := p.Usage(); busy == 0 {
		return connectFailure(context.DeadlineExceeded)
	}
	return failf(Busy, "The server is busy: all %d database connections stayed in use. Try again shortly.", p.config.PoolSize)
}

func (p *Pool) endTurn() { <-p.turns }
