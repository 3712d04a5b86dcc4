package db

import "github.com/pgreadonly/pgreadonly/internal/secret"

// Identity says who is asking.
type Identity struct {
	// Caller is shown to a DBA in application_name.
	Caller string
	// Role, unless empty, is the role of each transaction, and Claims its request.jwt.claims.
	Role, Claims string
}

// Session runs one call's transactions, one after another, as one identity.
type Session struct {
	*Pool
	identity Identity
}

// Session returns a session that has no connection yet.
func (p *Pool) Session(identity Identity) *Session { return &Session{p, identity} }

// Identity returns who is asking.
func (p *Session) Identity() Identity { return p.identity }

// Secrets says which columns this session must not volunteer.
func (p *Session) Secrets() secret.Filter { return p.config.Secrets }
