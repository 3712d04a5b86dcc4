package catalog

import (
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

var neighboursQuery = query("describe_freshness")

// Checking a whole index reads the whole catalog, and any change means building it again. For one table it is enough,
// until a whole check is due, that this table and those it seems to refer to are as they were, and that it cannot
// refer to any of a few new ones. That misses an old table that was just opened or renamed, so a small catalog is checked
// whole for a table that seems to lack a target.
const maxNewTables, maxSmallCatalog = 50, 300

// freshness is how far a call has checked the index.
type freshness struct {
	// doubted means that only a whole check will do, and confirmed that there has been one.
	doubted, confirmed bool
	// The last round trip read either the whole catalog's version, or the expected tables and the new ones.
	whole      *version
	expected   []*schema.Table
	neighbours []neighbour
}

type neighbour struct {
	OID       uint32
	Name, SQL string
	Columns   []string
}

func (d *describer) freshnessReads(r *relations) []db.Read {
	f := &d.freshness
	switch f.whole, f.expected = nil, r.involved(); {
	case f.confirmed:
		return nil
	case f.doubted || f.expected == nil || len(d.names) > 1 || d.index.isDueForWholeCheck() ||
		len(d.index.database.Tables) <= maxSmallCatalog && d.index.graph.HasUnmatchedReference(f.expected[0]):
		f.whole = checkVersion(d.index, true)
		return []db.Read{f.whole.read}
	}
	oids := make([]uint32, len(f.expected))
	for i, table := range f.expected {
		oids[i] = table.OID
	}
	newest := d.index.database.Tables[len(d.index.database.Tables)-1]
	return []db.Read{db.Into(&f.neighbours, neighboursQuery(), db.OIDs(oids), db.Integer(int64(newest.OID)), db.Integer(maxNewTables))}
}

// refresh reports whether the index that the round trip was planned by is fresh. If not, the next round trip's will be.
func (d *describer) refresh(ctx context.Context, declared []foreignKey) (fresh bool, err error) {
	f := &d.freshness
	switch {
	case f.confirmed:
		return true, nil
	case f.whole == nil:
		f.doubted = f.neighboursChanged() || d.lostKey(f.expected[0], declared)
		return !f.doubted, nil
	}
	current, err := d.current(ctx, f.whole)
	if err != nil {
		return false, err
	}
	fresh, d.index, f.confirmed = current == d.index, current, true
	return fresh, nil
}

func (f *freshness) neighboursChanged() bool {
	unchanged := 0
	for _, n := range f.neighbours {
		switch at := slices.IndexFunc(f.expected, func(table *schema.Table) bool { return table.OID == n.OID }); {
		case at < 0 && len(n.Columns) > 0 && joins.MayReferTo(f.expected[0], n.Name, n.Columns[0]):
			return true
		case at >= 0 && n.SQL == f.expected[at].SQL &&
			slices.EqualFunc(n.Columns, f.expected[at].Columns, func(name string, column *schema.Column) bool { return name == column.Name }):
			unchanged++
		}
	}
	return unchanged < len(f.expected) || len(f.neighbours)-unchanged >= maxNewTables
}

// lostKey notices a dropped key, in whose place one may now be inferred.
func (d *describer) lostKey(table *schema.Table, live []foreignKey) bool {
	return table.OID == d.names[0].OID && slices.ContainsFunc(d.index.graph.KeysFrom(table), func(key *schema.Key) bool {
		return !key.Inferred && !slices.ContainsFunc(live, func(k foreignKey) bool {
			return k.SourceOID == table.OID && slices.Equal(k.SourceColumns, key.SourceColumns)
		})
	})
}
