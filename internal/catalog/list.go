package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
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
func (c Catalog) Tables(ctx context.Context, schemaName string, offset, limit int) (page []Listing, err error) {
	err = c.DB.Fetch(ctx, db.Into(&page, tablesQuery(), db.Text(schemaName), db.Integer(int64(offset)), db.Integer(int64(limit))))
	if err != nil || len(page) > 0 || schemaName == "" {
		return page, err
	}
	exact, err := c.resolveSchema(ctx, schemaName)
	if err != nil || exact == schemaName {
		return nil, err
	}
	return c.Tables(ctx, exact, offset, limit)
}

// Extent tells without a round trip how many tables a schema, or with "" the database, had when last indexed, and about
// how many bytes they and their keys take in a reply at least. It stops counting past maxTables.
func (c Catalog) Extent(schemaName string, maxTables int) (tables, bytes int) {
	x := c.remembered()
	if x == nil {
		return 0, 0
	}
	var listed []*schema.Table
	for _, table := range x.database.Tables {
		if table.Schema == schemaName || schemaName == "" && !table.Internal {
			if listed = append(listed, table); len(listed) > maxTables {
				return len(listed), 0
			}
		}
	}
	for _, table := range listed {
		bytes += minEntryBytes(table)
		for _, key := range x.graph.Keys(table) {
			if key.Source == table && slices.Contains(listed, key.Target) {
				bytes += len(joins.Condition(key))
			}
		}
	}
	return len(listed), bytes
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
