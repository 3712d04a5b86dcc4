package db

import (
	"context"
	"crypto/tls"
	_ "embed"
	"fmt"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	//go:embed sql/admit.sql
	admitSQL string
	//go:embed sql/settings.sql
	settingsSQL string
)

// SetupCommand makes a role that is fit for this program.
const SetupCommand = `pgreadonly setup | psql "$ADMIN_URL" -v readonly_password="$NEW_PASSWORD"`

// connState is what we know of one connection.
type connState struct {
	// direct means that no pooler is in between, so settings and prepared statements last as long as the connection.
	direct bool
	// prepared maps our own SQL to its statement name.
	prepared map[string]string
	// named counts the statement names given out.
	named int
}

func stateOf(conn *pgconn.PgConn) *connState { return conn.CustomData()["session"].(*connState) }

// admit refuses a privileged role and prepares a new connection for use.
func admit(ctx context.Context, conn *pgconn.PgConn, allowSuperuser bool) error {
	var batch pgconn.Batch
	// Outside a transaction block, SET LOCAL would draw a warning.
	batch.ExecParams("SELECT pg_catalog.set_config('search_path', '"+ownPath+"', true)", nil, nil, nil, nil)
	batch.ExecParams(admitSQL, nil, nil, nil, nil)
	batch.ExecParams(settingsSQL, [][]byte{Integer(int64(conn.PID()))}, nil, nil, nil)
	results, err := conn.ExecBatch(ctx, &batch).ReadAll()
	if err != nil {
		return err
	}
	row := results[1].Rows[0]
	pid, role, privilege := string(row[0]), row[1], row[2]
	if privilege != nil && !allowSuperuser {
		return failf(Privileged, "Role %s is %s, which a read-only transaction cannot contain. Make a proper role with: "+
			"%s (--allow-superuser is for throwaway databases)", role, privilege, SetupCommand)
	}
	// A pooler makes up the process ID that it announces.
	direct := pid == strconv.FormatUint(uint64(conn.PID()), 10)
	conn.CustomData()["session"] = &connState{direct: direct, prepared: map[string]string{}}
	return nil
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
func (p *Session) Describe(ctx context.Context) (Connection, error) {
	var c Connection
	err := p.transact(ctx, pinPath, step{sql: identify.Text(), read: func(conn *connection, rows *pgconn.ResultReader) error {
		for rows.NextRow() {
			values := rows.Values()
			c.Database, c.Role, c.Version = string(values[0]), string(values[1]), string(values[2])
		}
		socket := conn.PgConn().Conn()
		c.Address = socket.RemoteAddr()
		_, c.TLS = socket.(*tls.Conn)
		return nil
	}})
	return c, err
}
