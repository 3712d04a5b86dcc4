package tools

import (
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

var listSchemas = builtin{
	name:        "list_schemas",
	description: "List the readable schemas, with table counts and comments.",
	run:         runListSchemas,
}

func runListSchemas(ctx context.Context, c *call) ([]string, error) {
	schemas, err := c.catalog.Schemas(ctx)
	if err != nil {
		return nil, err
	}
	schemas = slices.DeleteFunc(schemas, func(s catalog.Schema) bool { return s.Internal })
	list := c.newListing(c.limits.MaxRows, "schema_name", "table_count", "comment")
	for _, schema := range schemas {
		if !list.add(schema.Name, schema.Tables, list.comment(schema.Comment)) {
			list.leaveOut("The first %d of %d schemas. Query pg_namespace for the rest, or use list_tables with search.", list.RowCount, len(schemas))
			break
		}
	}
	if list.cutComments {
		list.leaveOut("Long comments are cut; obj_description('name'::regnamespace) gives one whole.")
	}
	return c.reply(list.page, list.rows), nil
}
