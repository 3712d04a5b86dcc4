// Package db owns the connections and the one kind of transaction that this program opens: read-only, timed, and
// always rolled back. It runs nothing but a sqlguard.Statement.
package db

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

const (
	maxWireRow     = 4 << 20
	connectTimeout = 5 * time.Second
	// MaxWait is how long a call may queue for a connection.
	MaxWait = 8 * time.Second
	// answerGrace is how long past its own timeout PostgreSQL gets to report it.
	answerGrace = time.Second
)

// CallTimeout is the longest that one call may take, waiting and running together.
func CallTimeout(statementTimeout time.Duration) time.Duration {
	return MaxWait + statementTimeout + answerGrace
}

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
	Remedies       Remedies
}

// Remedies end the refusals that an operator can lift.
type Remedies struct{ PrivilegedRole, Function, Activity string }

// Pool is a set of connections to one database. It connects on first use.
type Pool struct {
	config      Config
	connections *pgxpool.Pool
	server      *server
	// name is the application_name of a connection that serves no named caller.
	name      string
	retired   atomic.Bool
	types     typeCache
	approvals approvals
	notViews  recentNames
}

// Open checks the configuration and makes no connection.
func Open(config Config) (*Pool, error) { return open(config, &server{poolSize: config.PoolSize}) }

// Sibling returns a pool for another database of the same server. Together they keep at most PoolSize connections.
func (p *Pool) Sibling(database string) (*Pool, error) {
	config := p.config
	config.Address = config.Address.WithDatabase(database)
	return open(config, p.server)
}

func open(config Config, s *server) (*Pool, error) {
	poolConfig := config.Address.Pool.Copy()
	connConfig := poolConfig.ConnConfig
	p := &Pool{config: config, server: s, name: cmp.Or(connConfig.RuntimeParams["application_name"], "pgreadonly")}
	connConfig.ConnectTimeout = cmp.Or(connConfig.ConnectTimeout, connectTimeout)
	connConfig.MaxProtocolMessageBodyLen = maxWireRow
	connConfig.RuntimeParams["application_name"] = p.name
	connConfig.RuntimeParams["client_encoding"] = "UTF8"
	// Admission keeps calls to PoolSize. The one more is the watcher's.
	poolConfig.MaxConns = int32(config.PoolSize + 1)
	// A ping would add a round trip to nearly every call. transact retries on a dead connection instead.
	poolConfig.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	setPassword := poolConfig.BeforeConnect
	poolConfig.BeforeConnect = func(ctx context.Context, c *pgx.ConnConfig) error {
		if s.closeSurplus(); setPassword == nil {
			return nil
		}
		return setPassword(ctx, c)
	}
	poolConfig.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error { return p.checkLogin(ctx, conn.PgConn()) }
	var err error
	if p.connections, err = pgxpool.NewWithConfig(context.Background(), poolConfig); err != nil {
		return nil, fmt.Errorf("opening the pool: %w", err)
	}
	s.add(p)
	return p, nil
}

// CallLimit is how many calls may run at once on this pool and its siblings: PoolSize, unless PostgreSQL allows fewer.
func (p *Pool) CallLimit() int { return p.server.callLimit() }

// Retire closes the idle connections, and each other one as its call ends. A call that still comes is served.
func (p *Pool) Retire() {
	p.retired.Store(true)
	p.connections.Reset()
}

// Close waits for running transactions and closes the connections.
func (p *Pool) Close() {
	p.server.watcher.forget(p)
	p.connections.Close()
}

// Usage returns how many connections are open and how many of those are running a call.
func (p *Pool) Usage() (open, busy int) {
	stat := p.connections.Stat()
	return int(stat.IdleConns() + stat.AcquiredConns()), int(stat.AcquiredConns())
}
