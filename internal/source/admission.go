package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

// maxQueued is how many calls of one caller may wait for one database. Each holds about 50 KB.
const maxQueued = 400

// admission hands out one slot for each connection. The next goes to the waiting caller who holds the fewest.
type admission struct {
	limit          func() int
	severalCallers bool

	mutex            sync.Mutex
	severalDatabases bool
	taken            int
	// heldBy counts each caller's slots, on all databases.
	heldBy map[string]int
	shares map[shareKey]*share
	// waiting holds the shares that have a queue, the one served longest ago first.
	waiting []*share
}

type shareKey struct{ database, caller string }

// share is one caller's part of an admission, on one database.
type share struct {
	key   shareKey
	held  int
	queue []*slot
}

// slot is one call's place. It implements db.Slot.
type slot struct {
	admission *admission
	key       shareKey
	held      bool
	granted   chan struct{}
	deadline  time.Time
}

func newAdmission(limit func() int, severalCallers bool) *admission {
	return &admission{limit: limit, severalCallers: severalCallers, heldBy: map[string]int{}, shares: map[shareKey]*share{}}
}

func (a *admission) newSlot(database, caller string) *slot {
	return &slot{admission: a, key: shareKey{database, caller}}
}

func (a *admission) addDatabase() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.severalDatabases = true
}

func (a *admission) isFull() bool {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.taken >= a.limit()
}

// admits keeps the last quarter of the slots for shares that hold none, and the very last for a caller who holds none.
func (a *admission) admits(part *share) bool {
	limit := a.limit()
	switch {
	case part.held > 0 && (a.severalCallers || a.severalDatabases):
		limit -= max(1, limit/4)
	case a.severalCallers && a.heldBy[part.key.caller] > 0:
		limit--
	}
	return a.taken < limit
}

// dispatch grants slots for as long as a waiting share may have one.
func (a *admission) dispatch() {
	for {
		var next *share
		for _, part := range a.waiting {
			if a.admits(part) && (next == nil || cmp.Or(a.heldBy[part.key.caller]-a.heldBy[next.key.caller], part.held-next.held) < 0) {
				next = part
			}
		}
		if next == nil {
			return
		}
		s := next.queue[0]
		a.dequeue(next, s)
		a.grant(next, s)
		close(s.granted)
	}
}

func (a *admission) grant(part *share, s *slot) {
	a.taken++
	a.heldBy[part.key.caller]++
	part.held++
	s.held = true
}

// dequeue also moves a share that still waits behind the others.
func (a *admission) dequeue(part *share, s *slot) {
	part.queue = slices.DeleteFunc(part.queue, func(queued *slot) bool { return queued == s })
	a.waiting = slices.DeleteFunc(a.waiting, func(other *share) bool { return other == part })
	if len(part.queue) > 0 {
		a.waiting = append(a.waiting, part)
	}
}

func (a *admission) forgetIfIdle(part *share) {
	if part.held == 0 && len(part.queue) == 0 {
		delete(a.shares, part.key)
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
	part := a.shares[s.key]
	if part == nil {
		part = &share{key: s.key}
		a.shares[s.key] = part
	}
	switch {
	case len(part.queue) == 0 && a.admits(part):
		a.grant(part, s)
		return nil, nil
	case len(part.queue) == maxQueued:
		return nil, busy("this caller has %d calls waiting", maxQueued)
	case len(part.queue) == 0:
		a.waiting = append(a.waiting, part)
	}
	s.granted, part.queue = make(chan struct{}), append(part.queue, s)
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
	part := a.shares[s.key]
	a.dequeue(part, s)
	a.forgetIfIdle(part)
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

func (s *slot) Release() {
	a := s.admission
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if !s.held {
		return
	}
	part := a.shares[s.key]
	s.held = false
	a.taken--
	part.held--
	if a.heldBy[s.key.caller]--; a.heldBy[s.key.caller] == 0 {
		delete(a.heldBy, s.key.caller)
	}
	a.forgetIfIdle(part)
	a.dispatch()
}
