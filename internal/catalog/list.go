package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var (
	schemasQuery = query("schemas")
	tablesQuery  = query("tables")
)

// Schema is a schema that the role may use.
type Schema struct {
	Name, Quoted string
	// Internal marks the system's schemas and those that belong to an extension.
	Internal bool
	Tables   int
	Comment  string
}

// Schemas returns the schemas that the role may use, by name.
func (c Catalog) Schemas(ctx context.Context) (schemas []Schema, err error) {
	err = c.DB.Fetch(ctx, db.Into(&schemas, schemasQuery()))
	return schemas, err
}

// Listing is one table in a list.
type Listing struct {
	Summary
	// Total is the length of the whole list.
	Total int
}

// Tables returns one page of the tables of a schema, or with "" of all schemas.
func (c Catalog) Tables(ctx context.Context, schema string, offset, limit int) (page []Listing, err error) {
	err = c.DB.Fetch(ctx, db.Into(&page, tablesQuery(), db.Text(schema), db.Integer(int64(offset)), db.Integer(int64(limit))))
	if err != nil || len(page) > 0 || schema == "" {
		return page, err
	}
	exact, err := c.resolveSchema(ctx, schema)
	if err != nil || exact == schema {
		return nil, err
	}
	return c.Tables(ctx, exact, offset, limit)
}

// Extent tells without a round trip how many tables a schema, or with "" the database, had when last indexed, and whether
// they have since been marked as too many to show whole. It stops counting past maxTables.
func (c Catalog) Extent(schema string, maxTables int) (tables int, tooLarge bool) {
	x := c.remembered()
	if x == nil {
		return 0, false
	}
	for _, table := range x.database.Tables {
		if table.Schema == schema || schema == "" && !table.Internal {
			if tables++; tables > maxTables {
				return tables, true
			}
		}
	}
	_, tooLarge = x.tooLarge.Load(schema)
	return tables, tooLarge
}

// MarkTooLarge holds until the role's index is next built.
func (c Catalog) MarkTooLarge(schema string) {
	if x := c.remembered(); x != nil {
		x.tooLarge.Store(schema, true)
	}
}

// resolveSchema finds a schema by its exact name, as SQL would read the name, or in another letter case.
func (c Catalog) resolveSchema(ctx context.Context, name string) (string, error) {
	schemas, err := c.Schemas(ctx)
	if err != nil {
		return "", err
	}
	spellings := spellingsOf(name)
	for _, equal := range []func(a, b string) bool{exactly, strings.EqualFold} {
		for _, spelling := range spellings {
			matches := slices.DeleteFunc(slices.Clone(schemas), func(s Schema) bool { return !equal(s.Name, spelling) })
			if len(matches) == 1 {
				return matches[0].Name, nil
			}
		}
	}
	return "", schemaNotFound(name, schemas)
}
