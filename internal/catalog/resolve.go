package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var (
	lookupQuery = query("lookup")
	namesQuery  = query("names")
)

const (
	// mostTables is how many tables one list of names may hold.
	mostTables = 10
	// longestList leaves room for that many quoted and qualified names.
	longestList = mostTables * 300
	// mostCommas bounds the ways to read a list, since a name may hold commas itself.
	mostCommas = 4 * mostTables
	// mostReadings does the same for dots.
	mostReadings = 256
)

// Name identifies a readable relation.
type Name struct {
	OID           uint32
	Schema, Table string
	// SQL is the shortest way to write it in a query.
	SQL                     string
	OnSearchPath, Partition bool
}

// Table is a relation and the columns of it that the role may read.
type Table struct {
	Name
	Kind, Qualified string
	// CountsBytes is true in a SQL_ASCII database, which knows nothing of characters.
	CountsBytes bool
	Comment     string
	// Plain means that the table has no Properties.
	Plain, HasUserTypes    bool
	Columns, QuotedColumns []string
	ColumnTypes            []uint32
	ColumnClasses          []string
}

// Detail says whether a Table comes with its columns.
type Detail string

// The values of Detail, as lookup.sql takes them.
const (
	NameOnly    Detail = "false"
	WithColumns Detail = "true"
)

// nameError quotes the name, cut short if need be, as the format's first argument.
func nameError(format, name string, advice ...any) error {
	short, _ := db.Shorten(name, 200)
	return fmt.Errorf(format, append([]any{`"` + short + `"`}, advice...)...)
}

// Resolve finds the tables in a comma-separated list. A real name that holds a comma wins over a split.
func (c Catalog) Resolve(ctx context.Context, list, schema string, detail Detail) ([]Table, error) {
	if len(list) > longestList || len(schema) > longestList || strings.Count(list, ",") > mostCommas {
		return nil, errTooMany
	}
	pieces := strings.Split(list, ",")
	var wanted []string
	for start := range pieces {
		for end := range len(pieces) - start {
			if span := strings.Join(pieces[start:start+end+1], ","); len(span) <= longestList/mostTables {
				for _, r := range readingsOf(span, schema) {
					wanted = append(wanted, r.table)
				}
			}
		}
	}
	found, err := c.lookup(ctx, wanted, detail)
	if err != nil {
		return nil, err
	}
	candidates := make([]Name, len(found))
	for i, table := range found {
		candidates[i] = table.Name
	}
	names, err := split(pieces, schema, candidates, exactly)
	if _, unknown := errors.AsType[unknownName](err); unknown {
		names, found, err = c.resolveLoosely(ctx, pieces, schema, detail)
	}
	if err != nil {
		return nil, err
	}
	return tablesNamed(names, found)
}

var errTooMany = fmt.Errorf("table_name takes 1 to %d names, separated by commas.", mostTables)

func (c Catalog) lookup(ctx context.Context, names []string, detail Detail) (tables []Table, err error) {
	slices.Sort(names)
	err = c.DB.Fetch(ctx, db.Into(&tables, lookupQuery(), db.Array(slices.Compact(names)), db.Text(string(detail))))
	return tables, err
}

func (c Catalog) names(ctx context.Context) (names []Name, err error) {
	err = c.DB.Fetch(ctx, db.Into(&names, namesQuery()))
	return names, err
}

// resolveLoosely reads every name, to match in any letter case or else to suggest the nearest.
func (c Catalog) resolveLoosely(ctx context.Context, pieces []string, schema string, detail Detail) ([]Name, []Table, error) {
	all, err := c.names(ctx)
	if err != nil {
		return nil, nil, err
	}
	names, err := split(pieces, schema, all, exactly, strings.EqualFold)
	if unknown, ok := errors.AsType[unknownName](err); ok {
		return nil, nil, c.explainUnknown(ctx, string(unknown), schema, all)
	}
	if err != nil {
		return nil, nil, err
	}
	exact := make([]string, len(names))
	for i, name := range names {
		exact[i] = name.Table
	}
	found, err := c.lookup(ctx, exact, detail)
	return names, found, err
}

func (c Catalog) explainUnknown(ctx context.Context, text, schema string, all []Name) error {
	place := ""
	if schema != "" {
		exact, err := c.resolveSchema(ctx, schema)
		if err != nil {
			return err
		}
		place = " in schema " + exact
	}
	readings := readingsOf(text, "")
	return nameError("Table %s does not exist%s or is closed to this role. %s", text, place,
		suggestTables(readings[len(readings)-1].table, all))
}

func tablesNamed(names []Name, found []Table) ([]Table, error) {
	tables := make([]Table, len(names))
	for i, name := range names {
		at := slices.IndexFunc(found, func(t Table) bool { return t.OID == name.OID })
		if at < 0 {
			return nil, nameError("Table %s has just been dropped or renamed.", name.SQL)
		}
		tables[i] = found[at]
	}
	return tables, nil
}
