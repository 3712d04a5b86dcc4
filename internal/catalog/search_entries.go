package catalog

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

var entriesQuery = query("search_entries")

// Summary is what every listing says of a table.
type Summary struct {
	OID                         uint32
	Schema, Name, Kind, Comment string
	// EstimatedRows is nil when unknown.
	EstimatedRows *int64
}

// Definition is a table or a function as the database has it now.
type Definition struct {
	Summary
	// Signature is a function's.
	Signature string
	Columns   []DefinedColumn
}

// DefinedColumn is a readable column.
type DefinedColumn struct{ Name, SQL, Type, Comment string }

// Entry is a table or a function with what a query on it needs.
type Entry struct {
	search.Match
	*Definition
	// Mentioned holds the stored values that the question mentions, and Codes its short code lists.
	Mentioned, Codes []search.ColumnValues
	// Sampled means that its values are from some of its rows, and Unread that they could not be read.
	Sampled, Unread bool
}

func (e Entry) differsFromIndex() bool {
	return e.Table != nil && (e.Definition == nil ||
		!slices.EqualFunc(e.Columns, e.Table.Columns, func(live DefinedColumn, indexed *schema.Column) bool { return live.Name == indexed.Name }))
}

// objectID tells a table from a function, which may have the same OID.
type objectID struct {
	oid      uint32
	function bool
}

func idOf(m search.Match) objectID {
	if m.Function != nil {
		return objectID{m.Function.OID, true}
	}
	return objectID{m.Table.OID, false}
}

// definitions holds nil for what is gone or closed.
type definitions map[objectID]*Definition

// reads returns what it takes to hold each of the matches.
func (d definitions) reads(matches []search.Match) []db.Read {
	wanted := map[bool][]uint32{}
	for _, m := range matches {
		if id := idOf(m); !d.has(id) {
			d[id], wanted[id.function] = nil, append(wanted[id.function], id.oid)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return []db.Read{db.Each(func(row Definition) { d[objectID{row.OID, row.Signature != ""}] = &row },
		entriesQuery(), db.OIDs(wanted[false]), db.OIDs(wanted[true]))}
}

func (d definitions) has(id objectID) bool {
	_, has := d[id]
	return has
}
