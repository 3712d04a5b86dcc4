package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/source"
)

// sourceGroup holds the sources that come from one address and share one bound on connections. Only --databases makes
// it hold more than one.
type sourceGroup []*source.Source

// groupKey holds all that a reload can change about a group.
type groupKey struct {
	name, connString string
	refuseActivity   bool
}

type groups map[groupKey]sourceGroup

func (g groups) sources() []*source.Source { return slices.Concat(slices.Collect(maps.Values(g))...) }

// without returns the groups that others lacks.
func (g groups) without(others groups) groups {
	rest := groups{}
	for key, group := range g {
		if others[key] == nil {
			rest[key] = group
		}
	}
	return rest
}

// retire closes each connection as soon as no call is using it.
func (g groups) retire() {
	for _, one := range g.sources() {
		one.Retire()
	}
}

func (g groups) usage(poolSize int) (open, busy, limit int) {
	for _, one := range g.sources() {
		oneOpen, oneBusy := one.Usage()
		open, busy = open+oneOpen, busy+oneBusy
	}
	return open, busy, len(g) * poolSize
}

// ready fails only when no source can serve, since taking this instance out of service would mend none of them.
func (g groups) ready(ctx context.Context) error {
	results := make(chan error, len(g))
	for _, group := range g {
		go func() { results <- group.ready(ctx) }()
	}
	var failures []error
	for range g {
		err := <-results
		if err == nil {
			return nil
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// ready asks one database at a time, so that a probe does not connect to them all.
func (g sourceGroup) ready(ctx context.Context) (err error) {
	for _, one := range g {
		if err = one.Ready(ctx); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

// close ends each connection properly, but does not wait long for a database that has stopped answering.
func (g groups) close() {
	var closing sync.WaitGroup
	for _, one := range g.sources() {
		closing.Go(one.Close)
	}
	closed := make(chan struct{})
	go func() {
		closing.Wait()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
