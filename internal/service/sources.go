package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
)

// sources remembers what is open, so that a reload keeps the connections of an unchanged source.
type sources struct {
	closeDelay time.Duration

	mutex sync.Mutex
	open  map[sourceKey]*source.Source
	// serving holds the sources of the current tools.
	serving []*source.Source
}

type sourceKey struct {
	name, connString string
	refuseActivity   bool
}

func newSources(closeDelay time.Duration) *sources {
	return &sources{closeDelay: closeDelay, open: map[sourceKey]*source.Source{}}
}

func (s *sources) get(name, connString string, config source.Config) (*source.Source, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	key := sourceKey{name, connString, config.RefuseActivity}
	if s.open[key] == nil {
		opened, err := source.Open(name, config)
		if err != nil {
			return nil, err
		}
		s.open[key] = opened
	}
	return s.open[key], nil
}

// serve makes the given sources the current ones, and closes the others once their last calls must have ended.
func (s *sources) serve(current []*source.Source) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serving = current
	maps.DeleteFunc(s.open, func(_ sourceKey, open *source.Source) bool {
		if slices.Contains(current, open) {
			return false
		}
		time.AfterFunc(s.closeDelay, open.Close)
		return true
	})
}

func (s *sources) current() []*source.Source {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.serving
}

func (s *service) usage() (open, busy, limit int) {
	for _, one := range s.sources.current() {
		oneOpen, oneBusy := one.Usage()
		open, busy, limit = open+oneOpen, busy+oneBusy, limit+s.Source.PoolSize
	}
	return open, busy, limit
}

// ready counts a busy database as ready: taking this instance out of service would only load the others.
func (s *sources) ready(ctx context.Context) error {
	for _, one := range s.current() {
		if _, err := describe(ctx, one); err != nil && !failedAs(err, db.Busy) {
			return err
		}
	}
	return nil
}

func describe(ctx context.Context, s *source.Source) (db.Connection, error) {
	session := s.AsRole("")
	defer session.Close()
	return session.DB.Describe(ctx)
}

func failedAs(err error, kind db.Failure) bool {
	failure, ok := errors.AsType[*db.Error](err)
	return ok && failure.Kind == kind
}

// close ends each connection properly, but does not wait long for a database that has stopped answering.
func (s *sources) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for _, one := range s.current() {
			one.Close()
		}
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
