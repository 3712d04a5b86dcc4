package db

import (
	"context"
	"sync"
)

// server is what the pools of one PostgreSQL server share: the bound on their connections, and the watcher.
type server struct {
	watcher watcher

	mutex sync.Mutex
	pools []*Pool
}

func (s *server) add(p *Pool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.pools = append(s.pools, p)
}

// closeSurplus closes idle connections until the pools together, with those being made, are within their size.
func (s *server) closeSurplus() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	surplus := -s.pools[0].config.PoolSize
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

// openConnections counts those of every pool.
func (s *server) openConnections() (total int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range s.pools {
		open, _ := p.Usage()
		total += open
	}
	return total
}
