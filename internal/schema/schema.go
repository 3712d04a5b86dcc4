// Package schema models what one role can read of a database. Nothing here changes once it is built.
package schema

// Table is a readable relation.
type Table struct {
	OID          uint32
	Schema, Name string
	// SQL is the shortest way to write its name in a query.
	SQL           string
	Kind, Comment string
	// Rows is the planner's estimate, or -1 when unknown.
	Rows    int64
	Columns []Column
	// PrimaryKey and each of Unique hold column names in key order.
	PrimaryKey []string
	Unique     [][]string
}

// Column is a readable column.
type Column struct {
	Name, Type, Comment string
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
	OID                                      uint32
	Schema, Name, Arguments, Result, Comment string
}

// Database is all of the above for one role.
type Database struct {
	Tables    []*Table
	Keys      []Key
	Functions []Function
}
