package catalog

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Join holds the ways from the first table of a call to another.
type Join struct {
	To    string
	Paths []Path
	// OtherBridges holds the tables on the shortest paths for which there was no room.
	OtherBridges []*schema.Table
	// Polymorphic holds the references that may also join the two, unless a key does so directly.
	Polymorphic []joins.Polymorphic
}

// Path is one way, ready to paste after a select list.
type Path struct {
	SQL string
	// Multiplies names the tables of which several rows may match one row of those before.
	Multiplies []string
	// SharedLookup names a table at which the path relates rows only by a value that they share.
	SharedLookup string
	// Inferred names the tables that are joined by a key which no constraint declares.
	Inferred []string
}

// relations is what the index says of the nominated tables, for a round trip to check against the data.
type relations struct {
	tables []relation
}

// relation is one name of the list.
type relation struct {
	name Name
	// model is the table in the index, or nil. own is the same under the name of a partition that it stands for.
	model, own *schema.Table
	inferred   []*schema.Key
	// paths lead here from the first table.
	paths        []joins.Path
	otherBridges []*schema.Table
	polymorphic  []joins.Polymorphic
	codes        *codeRead
}

// model returns the table whose keys a relation has: its own, or for a partition its root.
func (x *index) model(name Name) *schema.Table {
	if table := x.table(name.OID); table != nil {
		return table
	}
	return x.table(name.Root)
}

func (d *describer) relate() *relations {
	r := &relations{tables: make([]relation, len(d.names))}
	for i, name := range d.names {
		t := &r.tables[i]
		if t.name = name; d.index == nil {
			continue
		}
		if t.model = d.index.model(name); t.model == nil {
			continue
		}
		if t.own = t.model; t.model.OID != name.OID {
			t.own = new(*t.model)
			t.own.OID, t.own.Schema, t.own.Name, t.own.SQL, t.own.Qualified = name.OID, name.Schema, name.Table, name.SQL, name.Qualified
		}
		t.inferred = slices.DeleteFunc(d.index.graph.KeysFrom(t.model), func(key *schema.Key) bool { return !key.Inferred })
		if first := r.tables[0].model; i > 0 && first != nil {
			t.paths = d.index.graph.Paths(first, t.model, d.keys.holds)
			t.otherBridges = d.index.graph.OtherBridges(t.paths, d.keys.holds)
			if first != t.model && (t.paths == nil || len(t.paths[0].Hops) > 1) {
				t.polymorphic = d.index.graph.Polymorphics(first, t.model)
			}
		}
	}
	return r
}

// involved returns the first table and those that it seems to refer to.
func (r *relations) involved() (tables []*schema.Table) {
	if len(r.tables) == 0 || r.tables[0].model == nil {
		return nil
	}
	tables = append(tables, r.tables[0].model)
	for _, key := range r.tables[0].inferred {
		if !slices.Contains(tables, key.Target) {
			tables = append(tables, key.Target)
		}
	}
	return tables
}

func (r *relations) reads(c Catalog, check *keyCheck) (reads []db.Read) {
	var keys []*schema.Key
	for _, t := range r.tables {
		for _, path := range t.paths {
			for _, hop := range path.Hops {
				keys = append(keys, hop.Key)
			}
		}
	}
	for i := range r.tables {
		if t := &r.tables[i]; t.own != nil && r.find(t.name.OID) == t {
			t.codes = c.readCodes(t.own)
			keys, reads = append(keys, t.inferred...), append(reads, t.codes.reads...)
		}
	}
	return append(check.reads(keys), reads...)
}

func (r *relations) find(oid uint32) *relation {
	return &r.tables[slices.IndexFunc(r.tables, func(t relation) bool { return t.name.OID == oid })]
}

// complete reports whether every read of rows was answered.
func (r *relations) complete(check *keyCheck) bool {
	return check.complete() && !slices.ContainsFunc(r.tables, func(t relation) bool { return t.codes != nil && t.codes.gaveUp() })
}

// addTo adds inferred keys, values and joins to a reply. It fails if the data has refuted a key on a path, since there
// may then be a better one.
func (r *relations) addTo(reply *Described, check *keyCheck) bool {
	for i := range reply.Tables {
		r.find(reply.Tables[i].OID).addTo(&reply.Tables[i], check)
	}
	var best []joins.Path
	for _, t := range r.tables[1:] {
		join := Join{To: reply.Tables[slices.IndexFunc(reply.Tables, func(d Description) bool { return d.OID == t.name.OID })].SQL}
		for _, path := range t.paths {
			if !slices.ContainsFunc(path.Hops, func(hop joins.Hop) bool { return !check.holds(hop.Key) }) {
				if path = path.Between(r.tables[0].own, t.own); join.Paths == nil {
					best = append(best, path)
				}
				join.Paths = append(join.Paths, writePath(path))
			} else if check.rounds < maxCheckRounds {
				return false
			}
		}
		join.OtherBridges, join.Polymorphic = t.otherBridges, t.polymorphic
		reply.Joins = append(reply.Joins, join)
	}
	for _, path := range joins.FanOut(best) {
		reply.FanOut = append(reply.FanOut, path.Hops[len(path.Hops)-1].To().SQL)
	}
	return true
}

func (t *relation) addTo(d *Description, check *keyCheck) {
	for _, key := range t.inferred {
		declared := func(r Reference) bool { return slices.Contains(r.Columns, key.SourceColumns[len(key.SourceColumns)-1]) }
		readable := func(name string) bool {
			return slices.ContainsFunc(d.Columns, func(c Column) bool { return c.Name == name })
		}
		if check.holds(key) && !slices.ContainsFunc(d.ForeignKeys, declared) &&
			!slices.ContainsFunc(key.SourceColumns, func(name string) bool { return !readable(name) }) {
			d.InferredKeys = append(d.InferredKeys, Reference{key.Target.SQL, key.SourceColumns, key.TargetColumns})
		}
	}
	if t.codes != nil {
		t.codes.addTo(d)
	}
}

func writePath(path joins.Path) (written Path) {
	var names []string
	written.SQL, names = path.SQL()
	for i, hop := range path.Hops {
		if hop.Multiplies() {
			written.Multiplies = append(written.Multiplies, names[i+1])
		}
		if hop.Inferred {
			written.Inferred = append(written.Inferred, names[i+1])
		}
	}
	if path.SharedLookup > 0 {
		written.SharedLookup = names[path.SharedLookup]
	}
	return written
}
