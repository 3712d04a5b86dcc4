package db

import (
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	nameLifetime   = time.Second
	maxRecentNames = 1000
)

// recentNames holds the names for which a check has found nothing within the last second, so that a busy server does
// not ask again before every query.
type recentNames struct {
	mutex sync.Mutex
	names map[string]bool
	since time.Time
}

func (r *recentNames) holdsAll(names []string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.names != nil && time.Since(r.since) > nameLifetime {
		r.names = nil
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !r.names[name] })
}

func (r *recentNames) addIfNoRows(names []string) reader {
	asked := time.Now()
	return func(_ *connection, rows *pgconn.ResultReader) error {
		found := rows.NextRow()
		if _, err := rows.Close(); err != nil || found {
			return err
		}
		r.mutex.Lock()
		defer r.mutex.Unlock()
		if r.names == nil {
			r.names, r.since = map[string]bool{}, asked
		}
		for _, name := range names[:min(len(names), maxRecentNames-len(r.names))] {
			r.names[name] = true
		}
		return nil
	}
}
