// Package schema models what one role can read of a database. Nothing here changes once it is built.
package schema

import "strings"

// Database is the tables, declared keys and functions of one role.
type Database struct {
	// Tables are in order of OID.
	Tables    []*Table
	Keys      []Key
	Functions []Function
}

// Table is a readable relation. Partitions are left to their parent.
type Table struct {
	OID uint32
	// Internal marks the tables in the system's schemas and in those of extensions.
	Internal bool
	// HasChildren means that a query on a plain table also reads the tables that inherit from it.
	HasChildren bool
	// RowSecurity means that policies filter the rows which the role sees, or that a view's rows may depend on the time.
	RowSecurity bool
	// Stored means that its first rows are cheap and harmless to read. Of views it is set only for a simple one that
	// stands in for tables which the role cannot read.
	Stored bool

	Schema, Name, Kind string
	// Qualified is its quoted name with the schema, and SQL the shortest way to write it in a query.
	Qualified, SQL string
	// Rows is about how many rows it had when the model was built, or -1 when unknown.
	Rows int64
	// Columns are shared among the tables that have the same name and type, which keeps a large model small.
	Columns []*Column
	// PrimaryKey and each of Unique hold column names in key order.
	PrimaryKey []string
	Unique     [][]string
	// Indexed names the text columns that an index holds in order.
	Indexed []string
}

// Column returns the readable column of that name, or nil.
func (t *Table) Column(name string) *Column {
	for _, column := range t.Columns {
		if column.Name == name {
			return column
		}
	}
	return nil
}

// Column is a readable column.
type Column struct {
	Name string
	// Base is its type, through any domains and without a length, such as "character varying".
	Base string
	// Quoted means that a query must put the name in double quotes.
	Quoted bool
	// Text marks strings and enums.
	Text bool
}

// SQL returns the name as a query writes it.
func (c *Column) SQL() string {
	if c.Quoted {
		return `"` + strings.ReplaceAll(c.Name, `"`, `""`) + `"`
	}
	return c.Name
}

// Key says that columns of one table refer to columns of another.
type Key struct {
	Source, Target               *Table
	SourceColumns, TargetColumns []string
	// Inferred means that no constraint declares it.
	Inferred bool
}

// Function is a function that the role may call.
type Function struct {
	OID          uint32
	Schema, Name string
}
