// Package source is one database that is served: its name, pool, admission, health and index.
package source

import (
	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

// Config says which database to use, under what limits, and as whom.
type Config struct {
	db.Config
	Roles Roles
}

// Roles maps callers to database roles. With the zero value every caller reads as the login role.
type Roles struct {
	// ByCaller gives the role of an access key's name or a token's subject.
	ByCaller map[string]string
	// Claim is the token's claim that names the role.
	Claim string
	// KeyNames are the access keys' names, which no token's subject may pass for.
	KeyNames []string
}

// Source is one database.
type Source struct {
	Name    string
	pool    *db.Pool
	indexes catalog.Indexes
}

// Open makes no connection.
func Open(name string, config Config) (*Source, error) {
	pool, err := db.Open(config.Config)
	return &Source{Name: name, pool: pool}, err
}

// Session is one call's way to a source.
type Session struct {
	DB      *db.Session
	Catalog catalog.Catalog
}

// As is how a call reaches the database. The caller closes the session.
func (s *Source) As(caller auth.Caller) (*Session, error) {
	return s.session(db.Identity{Caller: caller.Name}), nil
}

// AsRole is for this program's own checks. With "" they run as the login role.
func (s *Source) AsRole(role string) *Session { return s.session(db.Identity{Role: role}) }

func (s *Source) session(identity db.Identity) *Session {
	session := s.pool.Session(identity)
	return &Session{DB: session, Catalog: catalog.Catalog{DB: session, Indexes: &s.indexes}}
}

// Close ends the call's use of the source.
func (s *Session) Close() {}

// Usage returns how many connections are open and how many of those are running a call.
func (s *Source) Usage() (open, busy int) { return s.pool.Usage() }

// Close waits for running calls and closes the connections.
func (s *Source) Close() { s.pool.Close() }
