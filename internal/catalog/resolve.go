package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var (
	resolveQuery    = query("resolve")
	otherCasesQuery = query("other_cases")
)

// Name identifies a readable relation.
type Name struct {
	OID           uint32
	Schema, Table string
	// SQL is the shortest way to write it in a query, and Qualified the way with its schema.
	SQL, Qualified string
	OnSearchPath   bool
	Kind           string
	// Root is the table that a partition is part of.
	Root uint32

	// The rest is known only for a relation that is being described. Plain means that it has no Properties.
	Plain, BuiltinTypes bool
	ColumnCount         int
	Comment             string
}

// Ambiguous is the error for a name that fits several tables.
type Ambiguous struct {
	Written string
	Matches []Name
}

func (e *Ambiguous) Error() string {
	return fmt.Sprintf("%q names %d tables", e.Written, len(e.Matches))
}

// Resolve finds the tables in a comma-separated list. A real name that holds a comma wins over a split.
// The reads that with makes for the candidates' names go in the same round trip.
func (c Catalog) Resolve(ctx context.Context, text, schema string, with func(tables []string) []db.Read) ([]Name, error) {
	list, err := parseNameList(text, schema)
	if err != nil {
		return nil, err
	}
	for tables, anyCase := list.tables, false; ; anyCase = true {
		var found []Name
		if err := c.DB.Fetch(ctx, append(with(tables), readNames(&found, tables, nil))...); err != nil {
			return nil, err
		}
		names, unknown, err := list.match(found, anyCase)
		if unknown == nil {
			return names, err
		}
		if anyCase {
			return nil, c.unknownTable(ctx, unknown[0], schema)
		}
		var others []string
		if err := c.DB.Fetch(ctx, list.otherCases(&others)); err != nil {
			return nil, err
		}
		tables = slices.Concat(tables, others)
	}
}

func readNames(found *[]Name, tables []string, described []uint32) db.Read {
	return db.Into(found, resolveQuery(), db.Array(tables), db.OIDs(described))
}

// otherCases finds the names of tables that differ from one in the list only in letter case.
func (l *nameList) otherCases(others *[]string) db.Read {
	lowered := l.lowered()
	return db.Each(func(row struct{ Name string }) {
		if _, fits := slices.BinarySearch(lowered, strings.ToLower(row.Name)); fits && !slices.Contains(l.tables, row.Name) {
			*others = append(*others, row.Name)
		}
	}, otherCasesQuery(), db.Array(lowered))
}

func (l *nameList) lowered() []string {
	lowered := make([]string, len(l.tables))
	for i, table := range l.tables {
		lowered[i] = strings.ToLower(table)
	}
	slices.Sort(lowered)
	return lowered
}

func (c Catalog) unknownTable(ctx context.Context, written, schema string) (err error) {
	if schema != "" {
		if schema, err = c.resolveSchema(ctx, schema); err != nil {
			return err
		}
	}
	readings := readingsOf(written, "")
	return c.tableNotFound(ctx, written, readings[len(readings)-1].table, schema)
}
