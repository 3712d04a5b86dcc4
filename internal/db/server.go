package db

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// refusalMemory is how long a refusal for too many connections lowers the limit.
const refusalMemory = 30 * time.Second

// server is what the pools of one PostgreSQL server share: the bound on their connections, and the watcher.
type server struct {
	poolSize int
	// roleLimit is the role's CONNECTION LIMIT at the last login, if it is positive.
	roleLimit atomic.Int64
	refusal   atomic.Pointer[refusal]
	watcher   watcher

	mutex sync.Mutex
	pools []*Pool
}

// refusal records that PostgreSQL allowed no connection beyond those that were open.
type refusal struct {
	open int
	at   time.Time
}

// callLimit is how many connections calls may hold. Of those that PostgreSQL allows, it leaves one for the watcher.
func (s *server) callLimit() int {
	limit := s.poolSize
	if allowed := int(s.roleLimit.Load()); allowed > 0 {
		limit = min(limit, allowed-1)
	}
	if last := s.refusal.Load(); last != nil && time.Since(last.at) < refusalMemory {
		limit = min(limit, last.open-1)
	}
	return max(1, limit)
}

func (s *server) add(p *Pool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pools = append(s.pools, p)
}

func (s *server) hasSeveralDatabases() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.pools) > 1
}

// closeSurplus closes idle connections until the pools together, with those being made, are within the limit.
func (s *server) closeSurplus() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	surplus := -s.callLimit()
	for _, p := range s.pools {
		surplus += int(p.connections.Stat().TotalConns())
	}
	ctx := context.Background()
	for _, p := range s.pools {
		if surplus <= 0 {
			return
		}
		for _, idle := range p.connections.AcquireAllIdle(ctx) {
			if surplus--; surplus >= 0 {
				_ = idle.Hijack().Close(ctx)
			} else {
				idle.Release()
			}
		}
	}
}

// noteRefusal lowers the limit to the connections that are open, and returns their number.
func (s *server) noteRefusal() (total int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.pools {
		open, _ := p.Usage()
		total += open
	}
	s.refusal.Store(&refusal{open: total, at: time.Now()})
	return total
}
