package db

import (
	"context"
	_ "embed"
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	// watchAfter is how long a transaction runs before it is watched, so that a quick one pays nothing.
	watchAfter    = time.Second
	watchInterval = 250 * time.Millisecond
	watchTimeout  = 3 * time.Second
)

//go:embed sql/watch.sql
var watchSQL string

var watchQuery = sync.OnceValue(func() sqlguard.Statement { return sqlguard.MustTrust(watchSQL) })

// watcher looks, from another connection, at the backends of slow calls and of calls that could not be stopped.
// It runs only while there are such.
type watcher struct {
	mutex   sync.Mutex
	watches []*watch
	running bool
	// emptied cuts the pause short when the last watch goes, so that the extra connection goes too.
	emptied chan struct{}
}

// watch waits for one thing to be true of one backend.
type watch struct {
	pool *Pool
	pid  uint32
	// forEnd waits for the backend's transaction to end, and not for it to block another session.
	forEnd bool
	then   func()
}

type backendState struct {
	PID      uint32
	Blocking bool
}

func (w *watcher) add(added *watch) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.watches = append(w.watches, added); !w.running {
		w.running, w.emptied = true, make(chan struct{}, 1)
		go w.run(added.pool.server, w.emptied)
	}
}

// take removes the watches that match, and returns them.
func (w *watcher) take(matches func(*watch) bool) (taken []*watch) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.watches = slices.DeleteFunc(w.watches, func(candidate *watch) bool {
		match := matches(candidate)
		if match {
			taken = append(taken, candidate)
		}
		return match
	})
	if len(w.watches) == 0 {
		select {
		case w.emptied <- struct{}{}:
		default:
		}
	}
	return taken
}

func (w *watcher) forget(p *Pool) { w.take(func(candidate *watch) bool { return candidate.pool == p }) }

// current returns the watches. With none, it marks the watcher as stopped.
func (w *watcher) current() []*watch {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.running = len(w.watches) > 0
	return slices.Clone(w.watches)
}

func (w *watcher) run(s *server, emptied <-chan struct{}) {
	for watches := w.current(); len(watches) > 0; watches = w.current() {
		session := &Session{pool: watches[0].pool, unwatched: true}
		states, known := look(session, watches)
		for _, due := range w.take(func(candidate *watch) bool {
			at := slices.IndexFunc(states, func(s backendState) bool { return s.PID == candidate.pid })
			return known && slices.Contains(watches, candidate) &&
				(candidate.forEnd && at < 0 || !candidate.forEnd && at >= 0 && states[at].Blocking)
		}) {
			due.then()
		}
		select {
		case <-time.After(watchInterval):
		case <-emptied:
		}
	}
	s.closeSurplus()
}

// look returns those of the watched backends that are in a transaction. A server that is down has none.
func look(session *Session, watches []*watch) (states []backendState, known bool) {
	ctx, cancel := context.WithTimeout(context.Background(), watchTimeout)
	defer cancel()
	pids := make([]uint32, len(watches))
	for i, w := range watches {
		pids[i] = w.pid
	}
	err := session.Fetch(ctx, Into(&states, watchQuery(), OIDs(pids)))
	return states, err == nil || Unavailable.Is(err) && !session.overLimit && ctx.Err() == nil
}
