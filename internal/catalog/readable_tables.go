package catalog

import (
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var readableTablesQuery = query("readable_tables")

// ReadableTable is what it takes to read a relation's rows, and to explain a query on it.
type ReadableTable struct {
	OID          uint32
	Schema, Name string
	// SQL is the shortest way to write its name in a query.
	SQL, Qualified string
	OnSearchPath   bool
	// Encoding is the database's.
	Encoding         string
	HasClosedColumns bool
	RowSecurity      RowSecurity
	Columns          []ReadableColumn

	// estimatedRows is set for a profile, if random pages of the table make a fair sample.
	estimatedRows float64
}

// RowSecurity says what policies do to the rows that the role sees of a table, or of the tables under a view.
type RowSecurity int

// The values of RowSecurity, as row_security.sql gives them.
const (
	AllRows RowSecurity = iota
	SomeRows
	NoRows
)

// ReadableColumn is a column that the role has the right to read.
type ReadableColumn struct {
	Name, Quoted, Type string
	TypeOID            uint32
	// Category, ElementCategory and Output are from pg_type. A domain has those of its base type.
	Category, ElementCategory, Output string
	FixedLength                       bool
	// Fields are the names inside a composite value.
	Fields []string
	// Indexed means that it is the first key of an index.
	Indexed bool
}

// Hides reports whether a column, or a field or one of the keys inside it, looks secret.
func (c Catalog) Hides(table *ReadableTable, column ReadableColumn, keys ...string) bool {
	secrets := c.DB.Secrets()
	return secrets.Hides(table.Schema, table.Name, column.Name, column.Type) ||
		slices.ContainsFunc(slices.Concat(column.Fields, keys), func(name string) bool { return secrets.Hides(table.Schema, table.Name, name, "") })
}

// StatementTables holds the readable ones among the tables that a statement names.
type StatementTables []*ReadableTable

// TablesOf looks up a statement's tables. If it names none, that takes no round trip.
func (c Catalog) TablesOf(ctx context.Context, statement sqlguard.Statement) (StatementTables, error) {
	named := statement.Tables()
	if len(named) == 0 {
		return nil, nil
	}
	var (
		names, schemas []string
		found          []ReadableTable
		tables         StatementTables
	)
	for _, name := range named {
		names, schemas = append(names, name.Name), append(schemas, name.Schema)
	}
	err := c.DB.Fetch(ctx, db.Into(&found, readableTablesQuery(), db.Array(names), db.Array(schemas)))
	for i := range found {
		if slices.ContainsFunc(named, found[i].isNamed) {
			tables = append(tables, &found[i])
		}
	}
	return tables, err
}

func (t *ReadableTable) isNamed(name sqlguard.TableName) bool {
	return t.Name == name.Name && (t.Schema == name.Schema || name.Schema == "" && t.OnSearchPath)
}

// ColumnOf finds the column of a comparison. The table is nil unless exactly one can be meant.
func (tables StatementTables) ColumnOf(comparison sqlguard.Comparison) (table *ReadableTable, column ReadableColumn) {
	for _, group := range comparison.Origins {
		for _, t := range tables {
			at := slices.IndexFunc(t.Columns, func(c ReadableColumn) bool { return c.Name == comparison.Column })
			if at < 0 || !slices.ContainsFunc(group, t.isNamed) {
				continue
			}
			if table != nil {
				return nil, column
			}
			table, column = t, t.Columns[at]
		}
		if table != nil {
			break
		}
	}
	return table, column
}

// hasOrder holds for booleans, dates, enums, addresses, numbers, strings, intervals and UUIDs.
func (c ReadableColumn) hasOrder() bool {
	return slices.Contains([]string{"B", "D", "E", "I", "N", "S", "T"}, c.Category) || c.Output == "uuid_out"
}

// isString holds for text and for its relatives, such as char(n) and citext.
func (c ReadableColumn) isString() bool { return c.Category == "S" }

func (c ReadableColumn) isPlainText() bool { return c.Output == "textout" || c.Output == "varcharout" }

func (c ReadableColumn) isDocument() bool { return c.Output == "json_out" || c.Output == "jsonb_out" }
