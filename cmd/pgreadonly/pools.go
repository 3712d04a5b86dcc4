package main

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
)

// pools keeps one pool for each connection string, so that a reload keeps the connections of an unchanged source.
type pools struct {
	template db.Config

	mutex sync.Mutex
	open  map[string]*source.Source
	// serving holds the pools of the current tools, by source name.
	serving map[string]*source.Source
}

func (p *pools) get(name, connString, fallbackPassword string) (*source.Source, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.open[connString] == nil {
		config := source.Config{Config: p.template}
		var err error
		if config.Address, err = connstring.Parse(connString, fallbackPassword); err != nil {
			return nil, err
		}
		pool, err := source.Open(name, config)
		if err != nil {
			return nil, err
		}
		p.open[connString] = pool
	}
	return p.open[connString], nil
}

// serve makes the given pools the current ones, and closes the others once their last calls must have ended.
func (p *pools) serve(sources map[string]*source.Source) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.serving = sources
	maps.DeleteFunc(p.open, func(_ string, pool *source.Source) bool {
		for _, used := range sources {
			if used == pool {
				return false
			}
		}
		time.AfterFunc(db.CallTimeout(p.template.Timeout), pool.Close)
		return true
	})
}

func (p *pools) current() map[string]*source.Source {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.serving
}

func (p *pools) usage() (open, busy, limit int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, pool := range p.open {
		poolOpen, poolBusy := pool.Usage()
		open, busy, limit = open+poolOpen, busy+poolBusy, limit+p.template.PoolSize
	}
	return open, busy, limit
}

// ready counts a busy database as ready: taking this instance out of service would only load the others.
func (p *pools) ready(ctx context.Context) error {
	for _, pool := range p.current() {
		if _, err := pool.AsRole("").DB.Describe(ctx); err != nil && !failedAs(err, db.Busy) {
			return err
		}
	}
	return nil
}

func failedAs(err error, kind db.Failure) bool {
	failure, ok := errors.AsType[*db.Error](err)
	return ok && failure.Kind == kind
}

// close says goodbye to each database, but does not wait long for one that has stopped answering.
func (p *pools) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for _, pool := range p.current() {
			pool.Close()
		}
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
