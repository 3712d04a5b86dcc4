package db

import (
	"cmp"
	_ "embed"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

var (
	//go:embed sql/open.sql
	openSQL string
	//go:embed sql/become.sql
	becomeSQL string
)

var (
	begin         = step{sql: "BEGIN READ ONLY"}
	localSettings = step{sql: settingsSQL, args: [][]byte{Integer(0)}}
)

// openingSteps is how many steps PostgreSQL is made to answer at once: BEGIN, and the one that tells the process ID.
const openingSteps = 2

// opening returns the steps that start every transaction, and that say who is asking.
func (s *Session) opening(conn *connection) []step {
	config := s.pool.config
	conn.timeout = config.Timeout
	if own := conn.state.statementTimeout; config.KeepLowerTimeout && own > 0 {
		conn.timeout = min(conn.timeout, own)
	}
	// A wait for a lock must end first, or it would pass for a slow statement.
	conn.lockTimeout = min(cmp.Or(config.LockTimeout, conn.timeout), cmp.Or(conn.state.lockTimeout, conn.timeout), conn.timeout*9/10)
	steps := append(make([]step, 0, 12), begin, step{
		sql:   openSQL,
		args:  [][]byte{milliseconds(conn.timeout), milliseconds(conn.lockTimeout), Text(s.applicationName())},
		reuse: true,
		read:  firstRow(func(conn *connection, row [][]byte) error { return conn.opened(row[0]) }),
	})
	if !conn.state.direct {
		steps = append(steps, localSettings)
	}
	if s.identity.Role != "" {
		steps = append(steps, s.become(conn))
	}
	if path := config.Address.SearchPath; path != "" {
		steps = append(steps, step{sql: "SELECT pg_catalog.set_config('search_path', $1, true)", args: [][]byte{Text(path)}, reuse: true})
	}
	return steps
}

// milliseconds never gives 0, which would turn a timeout off.
func milliseconds(d time.Duration) []byte { return Integer(max(1, d.Milliseconds())) }

// applicationName keeps to the characters that PostgreSQL allows there, which every encoding has.
func (s *Session) applicationName() string {
	if s.identity.Caller == "" {
		return s.pool.name
	}
	name := s.pool.name + " " + strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return '?'
		}
		return r
	}, s.identity.Caller)
	return name[:min(len(name), maxNameLength)]
}

const maxNameLength = 63

func (s *Session) become(conn *connection) step {
	role := s.identity.Role
	// With one database, as under PostgREST, CONNECT is often the login role's alone. Among several it keeps tenants apart.
	needsConnect := s.pool.server.hasSeveralDatabases()
	return step{
		sql:   becomeSQL,
		args:  [][]byte{Text(role), Text(s.identity.Claims), milliseconds(conn.timeout), Boolean(s.pool.config.KeepLowerTimeout), Boolean(needsConnect)},
		reuse: true,
		read: firstRow(func(conn *connection, row [][]byte) (err error) {
			conn.timeout, err = parseMilliseconds(row[0])
			return err
		}),
		explain: func(err *pgconn.PgError) error {
			switch reason, _ := raisedReason(err); reason {
			case "privileged":
				return failf(Unauthorized, "Unauthorized: this caller's role, %.63q, is privileged, so no grant or policy would contain it.", role)
			case "connect":
				return failf(Unauthorized, "Unauthorized: this caller's role, %.63q, has no CONNECT right on this database.", role)
			case "closed":
				return failf(Unauthorized, "Unauthorized: this caller's role, %.63q, does not exist or is not granted to the server's login role.", role)
			}
			return err
		},
	}
}

// checkIdentity returns the step, if one is needed, that follows whatever can run the schema's own code. It is never
// kept prepared, since that code could replace it.
func (s *Session) checkIdentity() []step {
	if s.identity.Role == "" {
		return nil
	}
	return []step{{
		sql: "SELECT current_user, pg_catalog.current_setting('request.jwt.claims')",
		read: firstRow(func(_ *connection, row [][]byte) error {
			if string(row[0]) != s.identity.Role || string(row[1]) != s.identity.Claims {
				return failf(Refused, "The result is withheld: something that the query reached changed the caller's role or claims.")
			}
			return nil
		}),
	}}
}
