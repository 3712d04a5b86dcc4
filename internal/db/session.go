package db

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pgreadonly/pgreadonly/internal/secret"
)

const (
	// minAttempts is how often a call tries when PostgreSQL allows no connection at all. Attempts made together count
	// against each other, so the first refusals prove nothing.
	minAttempts = 4
	// refusalPause lets a backend that has just been refused or closed end, since until then it counts.
	refusalPause = 50 * time.Millisecond
)

// Identity says who is asking.
type Identity struct {
	// Caller is shown to a DBA in application_name.
	Caller string
	// Role, unless empty, is the role of each transaction, and Claims its request.jwt.claims.
	Role, Claims string
}

// Slot is a call's place in the admission of its source.
type Slot interface {
	// Acquire waits for the place, unless the call holds it already.
	Acquire(context.Context) error
	// Release gives the place up.
	Release()
}

// Session runs one call's transactions, one after another, as one identity.
type Session struct {
	pool     *Pool
	identity Identity
	// slot is nil for this program's own checks, which are not admitted.
	slot Slot
	// unwatched marks the watcher's own session.
	unwatched bool
	// overLimit means that PostgreSQL has refused this session a connection for having too many.
	overLimit bool
	// namingLocks is set while a lock timeout is being explained, which could meet another.
	namingLocks bool
	// approved is what this session has vetted.
	approved reach
	// runsSchemaCode means that a statement has named a function of the schema, or a view that is not plain.
	runsSchemaCode bool
	// unstopped counts the backends that did not stop when told to, and is nil if all did.
	unstopped *sync.WaitGroup
}

// Session returns a session that has no connection yet. The slot may be nil.
func (p *Pool) Session(identity Identity, slot Slot) *Session {
	return &Session{pool: p, identity: identity, slot: slot}
}

// Identity returns who is asking.
func (s *Session) Identity() Identity { return s.identity }

// Secrets says which columns this session must not volunteer.
func (s *Session) Secrets() secret.Filter { return s.pool.config.Secrets }

// Close releases the slot, though not before the session's backends have ended: retries would otherwise pile up.
func (s *Session) Close() {
	switch {
	case s.slot == nil:
		s.pool.server.closeSurplus()
	case s.unstopped == nil:
		s.slot.Release()
	default:
		go func() {
			s.unstopped.Wait()
			s.slot.Release()
		}()
	}
}

// keepSlotUntilEnd has Close wait for a backend.
func (s *Session) keepSlotUntilEnd(pid uint32) {
	if s.unstopped == nil {
		s.unstopped = new(sync.WaitGroup)
	}
	s.unstopped.Add(1)
	s.pool.server.watcher.add(&watch{pool: s.pool, pid: pid, forEnd: true, then: s.unstopped.Done})
}

// acquire waits for the slot and takes a connection. If PostgreSQL allows no more, it queues for those that are open.
func (s *Session) acquire(ctx context.Context) (*pgxpool.Conn, error) {
	for attempt, started := 1, time.Now(); ; attempt++ {
		if s.slot != nil {
			if err := s.slot.Acquire(ctx); err != nil {
				return nil, err
			}
		}
		conn, err := s.pool.connections.Acquire(ctx)
		if err == nil {
			return conn, nil
		}
		if s.overLimit = hasCode(err, tooManyConnections); !s.overLimit || s.slot == nil {
			return nil, connectFailure(err)
		}
		if open := s.pool.server.noteRefusal(); open == 0 && attempt >= minAttempts || time.Since(started) > MaxWait {
			return nil, connectFailure(err)
		}
		if s.slot.Release(); attempt > 1 {
			time.Sleep(refusalPause)
		}
	}
}
