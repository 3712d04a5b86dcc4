package db

import (
	"context"
	"crypto/tls"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	//go:embed sql/login.sql
	loginSQL string
	//go:embed sql/settings.sql
	settingsSQL string
)

// connState is what we know of one connection.
type connState struct {
	// direct means that no pooler is in between, so settings and prepared statements last as long as the connection.
	direct bool
	// These are the role's own, or 0.
	statementTimeout, lockTimeout time.Duration
	// prepared maps our own SQL to its statement name.
	prepared map[string]string
	// named counts the statement names given out.
	named int
}

func stateOf(conn *pgconn.PgConn) *connState { return conn.CustomData()["state"].(*connState) }

// checkLogin refuses a privileged role and prepares a new connection for use.
func (p *Pool) checkLogin(ctx context.Context, conn *pgconn.PgConn) error {
	version := conn.ParameterStatus("server_version")
	var major int
	if _, err := fmt.Sscanf(version, "%d", &major); err == nil && major < oldestVersion {
		return failf(Unavailable, "The server runs PostgreSQL %s, and pgreadonly needs %d or later.", version, oldestVersion)
	}
	var batch pgconn.Batch
	// Outside a transaction block, SET LOCAL would draw a warning.
	batch.ExecParams("SELECT pg_catalog.set_config('search_path', '"+ownPath+"', true)", nil, nil, nil, nil)
	batch.ExecParams(loginSQL, nil, nil, nil, nil)
	batch.ExecParams(settingsSQL, [][]byte{Integer(int64(conn.PID()))}, nil, nil, nil)
	// A pooler accepts a login at once, and queues the first statement.
	ctx, cancel := context.WithTimeout(ctx, MaxWait)
	defer cancel()
	results, err := conn.ExecBatch(ctx, &batch).ReadAll()
	if errors.Is(err, context.DeadlineExceeded) {
		return failf(Busy, "The database is busy: it accepted the login and then ran no statement for %v, "+
			"as a pooler does whose connections are all in use. Try again shortly.", MaxWait)
	} else if err != nil {
		return err
	}
	row := results[1].Rows[0]
	if role, privilege := row[1], row[4]; privilege != nil && !p.config.AllowSuperuser {
		return failf(Privileged, "Role %s is %s, which a read-only transaction cannot contain. %s", role, privilege, p.config.Remedies.PrivilegedRole)
	}
	roleLimit, _ := strconv.ParseInt(string(row[5]), 10, 64) // NULL is no limit.
	p.server.roleLimit.Store(roleLimit)
	// A pooler makes up the process ID that it announces.
	state := &connState{direct: string(row[0]) == strconv.FormatUint(uint64(conn.PID()), 10), prepared: map[string]string{}}
	conn.CustomData()["state"] = state
	if state.statementTimeout, err = parseMilliseconds(row[2]); err == nil {
		state.lockTimeout, err = parseMilliseconds(row[3])
	}
	return err
}

const oldestVersion = 13

func parseMilliseconds(text []byte) (time.Duration, error) {
	return time.ParseDuration(string(text) + "ms")
}

// Connection describes the far end of a working connection.
type Connection struct {
	Database, Role, Version string
	// Address is the socket of the server, or of the pooler in front of it.
	Address net.Addr
	TLS     bool
}

func (c Connection) String() string {
	return fmt.Sprintf("database %s at %s as role %s (PostgreSQL %s)", c.Database, c.Address, c.Role, c.Version)
}

var identify = sqlguard.MustTrust(
	"SELECT current_database()::text, current_user::text, split_part(current_setting('server_version'), ' ', 1)")

// Describe runs a transaction, and so also tells whether the database is usable.
func (s *Session) Describe(ctx context.Context) (Connection, error) {
	var c Connection
	err := s.transact(ctx, pinPath, step{sql: identify.Text(), read: func(conn *connection, rows *pgconn.ResultReader) error {
		for rows.NextRow() {
			values := rows.Values()
			c.Database, c.Role, c.Version = string(values[0]), string(values[1]), string(values[2])
		}
		socket := conn.pg.Conn()
		c.Address = socket.RemoteAddr()
		_, c.TLS = socket.(*tls.Conn)
		return nil
	}})
	return c, err
}
