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
	OID                         uint32
	Schema, Name, Kind, Comment string
	// EstimatedRows is nil when unknown.
	EstimatedRows *int64
	// Total is the length of the whole list.
	Total int
	// Matched holds the columns that a search matched.
	Matched []string `db:"-"`
}

// Tables returns one page of the tables of a schema, or with "" of all schemas.
func (c Catalog) Tables(ctx context.Context, schema string, offset, limit int) ([]Listing, error) {
	return c.tables(ctx, schema, offset, db.Integer(int64(limit)))
}

func (c Catalog) tables(ctx context.Context, schema string, offset int, limit []byte, alongside ...db.Read) ([]Listing, error) {
	var page []Listing
	read := db.Into(&page, tablesQuery(), db.Text(schema), db.Integer(int64(offset)), limit)
	if err := c.DB.Fetch(ctx, append(alongside, read)...); err != nil || len(page) > 0 || schema == "" {
		return page, err
	}
	exact, err := c.resolveSchema(ctx, schema)
	if err != nil || exact == schema {
		return nil, err
	}
	return c.tables(ctx, exact, offset, limit)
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
	return "", nameError("Schema %s does not exist or is closed to this role. %s", name, suggestSchemas(name, schemas))
}
