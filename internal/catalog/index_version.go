package catalog

import (
	"context"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var versionQuery = query("index_version")

// Most of a catalog is its columns. Adding one changes its table too, so for a large index it is enough, until a whole
// check is due, to check the rest. That misses a column's rename or grant, until the table is shown or a search finds nothing.
const maxTablesAlwaysWhole = 1000

// indexCheck says at which snapshot an index was found to hold, and whether that covered its columns.
type indexCheck struct {
	snapshot string
	whole    bool
	// wholeAt is the time of the last whole check.
	wholeAt time.Time
}

// isDueForWholeCheck spaces the checks by what they cost: a second for every 200 tables, and at most a minute.
func (x *index) isDueForWholeCheck() bool {
	return time.Since(x.lastCheck.Load().wholeAt) > time.Duration(min(1+len(x.database.Tables)/200, 60))*time.Second
}

// version is the database's state as one round trip found it.
type version struct {
	read db.Read
	// Two snapshots are equal only if nothing was committed between them.
	snapshot, fingerprint string
	whole                 bool
}

// checkVersion returns a version that its read fills in. That is quick if nothing was committed since the last check
// of the index, which may be nil.
func checkVersion(x *index, whole bool) *version {
	v := &version{whole: whole || x == nil || len(x.database.Tables) <= maxTablesAlwaysWhole || x.isDueForWholeCheck()}
	var snapshot, fingerprint string
	if x != nil {
		if last := x.lastCheck.Load(); last.whole || !v.whole {
			snapshot = last.snapshot
		}
		fingerprint = x.fingerprint
	}
	fill := func(row struct{ Snapshot, Fingerprint string }) {
		v.snapshot, v.fingerprint = row.Snapshot, row.Fingerprint
	}
	v.read = db.Each(fill, versionQuery(), db.Text(snapshot), db.Text(fingerprint), db.Boolean(v.whole))
	return v
}

// current returns the index of a version that has been read. It makes a round trip only if it has to build one.
func (c Catalog) current(ctx context.Context, v *version) (*index, error) {
	x := c.remembered()
	if x == nil || x.fingerprint != v.fingerprint {
		return c.rebuild(ctx, v)
	}
	if last := x.lastCheck.Load(); v.whole {
		x.lastCheck.Store(&indexCheck{v.snapshot, true, time.Now()})
	} else if v.snapshot != last.snapshot {
		x.lastCheck.Store(&indexCheck{v.snapshot, false, last.wholeAt})
	}
	return x, nil
}

func (c Catalog) rebuild(ctx context.Context, v *version) (*index, error) {
	if err := c.Indexes.filling.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.Indexes.filling.Release(1)
	if x := c.remembered(); x != nil && x.fingerprint == v.fingerprint {
		return x, nil
	}
	indexes.put(c.roleKey(), nil, 0) // The old one need not take up memory meanwhile.
	x, bytes, err := c.build(ctx)
	if err != nil {
		indexes.put(c.roleKey(), nil, 0)
		return nil, err
	}
	x.fingerprint = v.fingerprint
	x.lastCheck.Store(&indexCheck{v.snapshot, true, time.Now()})
	indexes.put(c.roleKey(), x, bytes)
	return x, nil
}
