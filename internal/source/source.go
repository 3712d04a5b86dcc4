// Package source is one database that is served: its name, pool, admission, health and index.
package source

import (
	"context"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

// Config says which database to use, under what limits, and as whom.
type Config struct {
	db.Config
	Roles Roles
	// SeveralCallers keeps the last connections for callers who hold none.
	SeveralCallers bool
}

var remedies = db.Remedies{
	PrivilegedRole: "Make a proper role with: pgreadonly setup URL, given this same URL, or pgreadonly setup | psql. " +
		"(--allow-superuser is for throwaway databases.)",
	Function: "An operator can allow it with --allow-function.",
	Activity: "The diagnose tool shows it without them, on a server that has --diagnostics.",
}

// Source is one database.
type Source struct {
	Name      string
	config    Config
	pool      *db.Pool
	admission *admission
	indexes   catalog.Indexes
}

// Open makes no connection.
func Open(name string, config Config) (*Source, error) {
	config.Remedies = remedies
	pool, err := db.Open(config.Config)
	if err != nil {
		return nil, err
	}
	return &Source{Name: name, config: config, pool: pool, admission: newAdmission(pool.CallLimit, config.SeveralCallers)}, nil
}

// Sibling returns the source of another database on the same server, named for it. The two share one bound
// on connections, and neither can take it all.
func (s *Source) Sibling(database string) (*Source, error) {
	pool, err := s.pool.Sibling(database)
	if err != nil {
		return nil, err
	}
	s.admission.addDatabase()
	return &Source{Name: database, config: s.config, pool: pool, admission: s.admission}, nil
}

// Database returns the name that the database has on its server.
func (s *Source) Database() string { return s.config.Address.Database() }

// Session is one call's way to a source. It is admitted at its first transaction.
type Session struct {
	DB      *db.Session
	Catalog catalog.Catalog
}

// Close ends the call's use of the source.
func (s *Session) Close() { s.DB.Close() }

// As is how a call reaches the database. The caller closes the session.
func (s *Source) As(caller auth.Caller) (*Session, error) {
	identity, err := s.config.Roles.identityOf(caller, s.config.Address.Pool.ConnConfig.User)
	if err != nil {
		return nil, err
	}
	return s.session(identity, caller.ID()), nil
}

// AsRole is for this program's own checks. With "" they run as the login role.
func (s *Source) AsRole(role string) *Session {
	return s.session(db.Identity{Role: role, Claims: "{}"}, "")
}

func (s *Source) session(identity db.Identity, callerID string) *Session {
	session := s.pool.Session(identity, s.admission.newSlot(s.Name, callerID))
	return &Session{DB: session, Catalog: catalog.Catalog{DB: session, Indexes: &s.indexes}}
}

// Ready tells whether the database can serve, and never queues. A busy one can: taking this instance out of service
// would only load the others.
func (s *Source) Ready(ctx context.Context) error {
	if _, busy := s.Usage(); busy > 0 && s.admission.isFull() {
		return nil
	}
	session := s.pool.Session(db.Identity{}, nil)
	defer session.Close()
	_, err := session.Describe(ctx)
	return err
}

// Usage returns how many of this database's connections are open, and how many of those are running a call.
func (s *Source) Usage() (open, busy int) { return s.pool.Usage() }

// Retire is for a source that a reload has replaced. It keeps no idle connection, and closes once its calls must have ended.
func (s *Source) Retire() {
	s.pool.Retire()
	time.AfterFunc(db.CallTimeout(s.config.Timeout), s.Close)
}

// Close waits for running calls and closes the connections.
func (s *Source) Close() { s.pool.Close() }
