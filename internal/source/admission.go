package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

const (
	// maxQueued is how many calls of one caller may wait. Each holds about 50 KB.
	maxQueued = 400
	// limitMemory is how long a refusal for too many connections lowers the admission's size.
	limitMemory = 30 * time.Second
	// maxYields is how often a call tries again when PostgreSQL allows no connection at all. Attempts made together
	// count against each other, so the first refusals prove nothing.
	maxYields = 3
)

// admission hands out one slot for each connection. The next goes to the waiting caller who holds the fewest.
type admission struct {
	size int

	mutex sync.Mutex
	// shared means that there can be several callers, so the last slots are kept for those who hold none.
	shared bool
	// lowered replaces size until loweredUntil.
	lowered      int
	loweredUntil time.Time
	taken        int
	callers      map[callerKey]*share
	// waiting holds the callers that have a queue, the one served longest ago first.
	waiting []*share
}

type callerKey struct{ database, caller string }

// share is one caller's part of an admission.
type share struct {
	key   callerKey
	held  int
	queue []*slot
}

// slot is one call's place. It implements db.Slot.
type slot struct {
	admission *admission
	key       callerKey
	held      bool
	granted   chan struct{}
	deadline  time.Time
	yields    int
}

func newAdmission(size int, shared bool) *admission {
	return &admission{size: size, shared: shared, callers: map[callerKey]*share{}}
}

func (a *admission) newSlot(database, caller string) *slot {
	return &slot{admission: a, key: callerKey{database, caller}}
}

func (a *admission) markShared() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.shared = true
}

func (a *admission) isFull() bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.taken >= a.limit()
}

func (a *admission) limit() int {
	if a.lowered > 0 && time.Now().Before(a.loweredUntil) {
		return a.lowered
	}
	return a.size
}

func (a *admission) admits(caller *share) bool {
	limit := a.limit()
	if a.shared && caller.held > 0 {
		limit -= max(1, limit/4)
	}
	return a.taken < limit
}

// dispatch grants slots for as long as a waiting caller may have one.
func (a *admission) dispatch() {
	for len(a.waiting) > 0 {
		next := slices.MinFunc(a.waiting, func(x, y *share) int { return x.held - y.held })
		if !a.admits(next) {
			return
		}
		s := next.queue[0]
		a.dequeue(next, s)
		a.grant(next, s)
		close(s.granted)
	}
}

func (a *admission) grant(caller *share, s *slot) {
	a.taken++
	caller.held++
	s.held = true
}

// dequeue also moves a caller who still waits behind the others.
func (a *admission) dequeue(caller *share, s *slot) {
	caller.queue = slices.DeleteFunc(caller.queue, func(queued *slot) bool { return queued == s })
	a.waiting = slices.DeleteFunc(a.waiting, func(other *share) bool { return other == caller })
	if len(caller.queue) > 0 {
		a.waiting = append(a.waiting, caller)
	}
}

func (a *admission) forgetIfIdle(caller *share) {
	if caller.held == 0 && len(caller.queue) == 0 {
		delete(a.callers, caller.key)
	}
}

// enter takes the slot or queues for it, and then returns the channel to wait on.
func (s *slot) enter() (<-chan struct{}, error) {
	a := s.admission
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if s.held {
		return nil, nil
	}
	caller := a.callers[s.key]
	if caller == nil {
		caller = &share{key: s.key}
		a.callers[s.key] = caller
	}
	switch {
	case len(caller.queue) == 0 && a.admits(caller):
		a.grant(caller, s)
		return nil, nil
	case len(caller.queue) == maxQueued:
		return nil, busy("this caller has %d calls waiting", maxQueued)
	case len(caller.queue) == 0:
		a.waiting = append(a.waiting, caller)
	}
	s.granted, caller.queue = make(chan struct{}), append(caller.queue, s)
	return s.granted, nil
}

func (s *slot) Acquire(ctx context.Context) error {
	granted, err := s.enter()
	if granted == nil {
		return err
	}
	if s.deadline.IsZero() {
		s.deadline = time.Now().Add(db.MaxWait)
	}
	waiting, stop := context.WithDeadline(ctx, s.deadline)
	defer stop()
	select {
	case <-granted:
		return nil
	case <-waiting.Done():
		return s.giveUp(ctx)
	}
}

func (s *slot) giveUp(ctx context.Context) error {
	a := s.admission
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if s.held {
		return nil
	}
	caller := a.callers[s.key]
	a.dequeue(caller, s)
	a.forgetIfIdle(caller)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return db.ErrCancelled
	case a.taken < a.limit():
		return busy("this caller's other calls held its share of the %d database connections", a.limit())
	}
	return busy("all %d database connections stayed in use", a.limit())
}

func busy(format string, args ...any) error {
	return &db.Error{Kind: db.Busy, Message: "The server is busy: " + fmt.Sprintf(format, args...) + ". Try again shortly."}
}

// Yield lowers the admission to one below the connections that are open, which leaves one for the watcher.
func (s *slot) Yield(open int) bool {
	a := s.admission
	a.mutex.Lock()
	a.lowered, a.loweredUntil = min(max(1, open-1), a.size), time.Now().Add(limitMemory)
	a.mutex.Unlock()
	s.Release()
	if s.yields++; s.yields > 1 {
		time.Sleep(50 * time.Millisecond) // A backend that has just been refused or closed still counts for a moment.
	}
	return s.yields <= maxYields || open > 0 && s.yields <= int(db.MaxWait/(50*time.Millisecond))
}

func (s *slot) Release() {
	a := s.admission
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !s.held {
		return
	}
	caller := a.callers[s.key]
	s.held = false
	a.taken--
	caller.held--
	a.forgetIfIdle(caller)
	a.dispatch()
}
