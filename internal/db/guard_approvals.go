package db

import (
	"slices"
	"sync"
	"time"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// reach is all that some functions and views reach, and the versions of it that were found fit to run.
type reach struct {
	calls           []sqlguard.Call
	names, versions []string
}

func (r *reach) merge(other reach) {
	r.calls, r.names, r.versions = append(r.calls, other.calls...), append(r.names, other.names...), append(r.versions, other.versions...)
}

// approvalLifetime bounds the memory of approvals, and how long a change to a function under a view goes unseen.
const approvalLifetime = time.Minute

// approvals spares a function or a view that has been vetted the further round trips, for as long as it is unchanged.
type approvals struct {
	mutex  sync.Mutex
	byName map[string]*reach
	since  time.Time
}

func (a *approvals) remember(names []string, r reach) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.byName == nil {
		a.byName, a.since = map[string]*reach{}, time.Now()
	}
	for _, name := range names {
		a.byName[name] = &r
	}
}

func (a *approvals) of(subject subject) (all reach) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.byName != nil && time.Since(a.since) > approvalLifetime {
		a.byName = nil
	}
	var merged []*reach
	for _, name := range subject.names {
		if r := a.byName[name]; r != nil && !slices.Contains(merged, r) {
			all.merge(*r)
			merged = append(merged, r)
		}
	}
	return all
}
