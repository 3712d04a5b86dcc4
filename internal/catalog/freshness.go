package catalog

import (
	"context"
	"slices"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

var neighboursQuery = query("neighbours")

// Checking a whole index reads the whole catalog. For one table of a large one, it is enough for a while that no table
// is new, and that this one and those it seems to refer to are as they were.
const (
	maxAlwaysChecked = 300
	maxUncheckedAge  = time.Minute
)

var lastWholeChecks = cache[identityKey, time.Time]{maxBytes: 1 << 18}

// freshness is how far a call has checked the index.
type freshness struct {
	// doubted means that only a whole check will do, and confirmed that there has been one.
	doubted, confirmed bool
	whole              *version
	expected           []*schema.Table
	neighbours         []neighbour
}

type neighbour struct {
	OID     uint32
	SQL     string
	Columns []string
}

func (d *describer) freshnessReads(r *relations) []db.Read {
	f := &d.freshness
	switch f.whole, f.expected = nil, nil; {
	case f.confirmed:
		return nil
	case f.doubted || d.index == nil || len(d.names) > 1 || len(d.index.database.Tables) <= maxAlwaysChecked ||
		time.Since(lastWholeChecks.get(d.roleKey())) > maxUncheckedAge:
		f.whole = d.checkVersion(d.index)
		return []db.Read{f.whole.read}
	}
	var oids []uint32
	for _, table := range r.involved() {
		if !slices.Contains(oids, table.OID) {
			f.expected, oids = append(f.expected, table), append(oids, table.OID)
		}
	}
	newest := d.index.database.Tables[len(d.index.database.Tables)-1]
	return []db.Read{db.Into(&f.neighbours, neighboursQuery(), db.OIDs(oids), db.Integer(int64(newest.OID)))}
}

// refresh reports whether the index that the flight was planned by is fresh. If not, the next flight's will be.
func (d *describer) refresh(ctx context.Context, declared []foreignKey) (fresh bool, err error) {
	f := &d.freshness
	if f.whole != nil {
		current, err := d.current(ctx, f.whole)
		if err != nil {
			return false, err
		}
		lastWholeChecks.put(d.roleKey(), time.Now(), 0)
		fresh, d.index, f.confirmed = current == d.index, current, true
		return fresh, nil
	}
	if !f.confirmed && f.expected != nil {
		f.doubted = !f.neighboursAreUnchanged() || d.declaredKeysDiffer(f.expected[0], declared)
	} else if !f.confirmed {
		f.doubted = d.index.model(d.names[0]) == nil
		return false, nil
	}
	return f.confirmed || !f.doubted, nil
}

func (f *freshness) neighboursAreUnchanged() bool {
	return len(f.neighbours) == len(f.expected) && !slices.ContainsFunc(f.expected, func(table *schema.Table) bool {
		return !slices.ContainsFunc(f.neighbours, func(n neighbour) bool {
			return n.OID == table.OID && n.SQL == table.SQL &&
				slices.EqualFunc(n.Columns, table.Columns, func(name string, column *schema.Column) bool { return name == column.Name })
		})
	})
}

// declaredKeysDiffer notices a dropped key, in whose place one may now be inferred.
func (d *describer) declaredKeysDiffer(table *schema.Table, live []foreignKey) bool {
	return table.OID == d.names[0].OID && slices.ContainsFunc(d.index.graph.KeysFrom(table), func(key *schema.Key) bool {
		return !key.Inferred && !slices.ContainsFunc(live, func(k foreignKey) bool {
			return k.SourceOID == table.OID && slices.Equal(k.SourceColumns, key.SourceColumns)
		})
	})
}
