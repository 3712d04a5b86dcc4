package catalog

import (
	"context"
	"fmt"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/nearest"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	tableNamesQuery    = query("suggest_tables")
	functionNamesQuery = query("suggest_functions")
	signaturesQuery    = query("signatures")
	enumsQuery         = query("enums")
	closedColumnsQuery = query("closed_columns")
)

// NotFound is the error for a table or a schema that does not exist or that the role may not read.
type NotFound struct {
	// Table is as the caller wrote it, or empty if the schema was not found.
	Table, Schema string
	// Nearest holds the most similar names, ready for SQL.
	Nearest []string
}

func (e *NotFound) Error() string {
	return fmt.Sprintf("not found: schema %q, table %q", e.Schema, e.Table)
}

// tableNotFound takes the name as it was written, its last part, and the exact schema if one was given.
func (c Catalog) tableNotFound(ctx context.Context, written, table, schema string) error {
	near, err := c.NearestTables(ctx, table)
	if err != nil {
		return err
	}
	return &NotFound{Table: written, Schema: schema, Nearest: near}
}

func schemaNotFound(name string, schemas []Schema) error {
	return &NotFound{Schema: name, Nearest: nearestSchemas(name, schemas)}
}

// NearestSchemas returns the usable schemas whose names are most like an unknown one.
func (c Catalog) NearestSchemas(ctx context.Context, name string) ([]string, error) {
	schemas, err := c.Schemas(ctx)
	return nearestSchemas(name, schemas), err
}

func nearestSchemas(name string, schemas []Schema) []string {
	finder := nearest.To[string](name)
	for _, schema := range schemas {
		finder.Offer(schema.Name, schema.Quoted)
	}
	return finder.Best()
}

// NearestTables returns the readable tables whose names are most like an unknown one.
func (c Catalog) NearestTables(ctx context.Context, name string) ([]string, error) {
	return c.nearestNames(ctx, name, tableNamesQuery(), db.Text(name))
}

// NearestFunctions returns the callable functions whose names are most like an unknown one.
func (c Catalog) NearestFunctions(ctx context.Context, name string) ([]string, error) {
	return c.nearestNames(ctx, name, functionNamesQuery())
}

// nearestNames ranks the names as they arrive, so that it never holds a large catalog's.
func (c Catalog) nearestNames(ctx context.Context, name string, names sqlguard.Statement, args ...[]byte) ([]string, error) {
	finder := nearest.To[string](name)
	err := c.DB.Fetch(ctx, db.Each(func(row struct{ Name, SQL string }) { finder.Offer(row.Name, row.SQL) }, names, args...))
	return finder.Best(), err
}

// Signature is one way to call a function.
type Signature struct {
	Name, Schema string
	OnSearchPath bool
	// SQL is its name and its arguments, as in round(numeric, integer).
	SQL string
}

// Signatures returns those of the functions with these names that the role may call, in any schema.
func (c Catalog) Signatures(ctx context.Context, names []string) (signatures []Signature, err error) {
	err = c.DB.Fetch(ctx, db.Into(&signatures, signaturesQuery(), db.Array(names)))
	return signatures, err
}

// NamesClosedColumn reports whether PostgreSQL's own hint may name a column that the role cannot read.
func (c Catalog) NamesClosedColumn(ctx context.Context, hint string, namesInStatement []string) bool {
	var closed []struct{ Found bool }
	err := c.DB.Fetch(ctx, db.Into(&closed, closedColumnsQuery(), db.Array(namesInStatement), db.Text(hint)))
	return err != nil || len(closed) > 0
}

// Enum is an enumerated type.
type Enum struct {
	Name   string
	Labels []string
}

// EnumIn returns the enum that an "invalid input value" message names. It has no labels if the role may not see it.
func (c Catalog) EnumIn(ctx context.Context, message string) (Enum, error) {
	var enums []Enum
	if err := c.DB.Fetch(ctx, db.Into(&enums, enumsQuery(), db.Text(message))); err != nil || len(enums) == 0 {
		return Enum{}, err
	}
	return enums[0], nil
}
