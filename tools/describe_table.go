package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

var describeTable = builtin{
	name: "describe_table",
	description: "Get tables' columns, types, keys, indexes and constraints. " +
		"With several names, also get ready JOIN clauses from the first table to each other one.",
	parameters: []mcp.ToolOption{
		mcp.WithString("table_name", mcp.Required(), mcp.Description("A name, or several separated by commas")),
		mcp.WithString("schema_name"),
	},
	run: func(ctx context.Context, c *call) ([]string, error) { return c.describe(ctx, "table_name") },
}

// longestDescribedList caps keys, indexes and constraints. The other caps are multiples of it, and all shrink
// together until the description fits.
const longestDescribedList = 64

type description struct {
	Tables    []*catalog.Description `json:"tables"`
	Joins     []catalog.Join         `json:"joins,omitempty"`
	Truncated bool                   `json:"truncated,omitempty"`
	Note      string                 `json:"note,omitempty"`

	cutFields []string
}

func (c *call) describe(ctx context.Context, argument string) ([]string, error) {
	names, schema := c.args.requiredText(argument), c.args.text("schema_name")
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	tables, err := c.catalog.Resolve(ctx, names, schema, catalog.NameOnly)
	if err != nil {
		return nil, err
	}
	var d description
	if d.Tables, d.Joins, err = c.catalog.Describe(ctx, tables, longestDescribedList+1); err != nil {
		return nil, err
	}
	room := min(mostCatalogBytes, c.limits.MaxBytes)
	for limit := longestDescribedList; limit > 0; limit = limit * 3 / 4 {
		d.cut(limit)
		if text := encode(d); len(text) <= room {
			c.record.Rows, c.record.Truncated = len(d.Tables), d.Truncated
			return []string{string(text)}, nil
		}
	}
	return nil, fmt.Errorf("The description does not fit in %d bytes. Describe fewer tables in one call.", room)
}

func (d *description) cut(limit int) {
	for _, table := range d.Tables {
		if len(table.Columns) > 25*limit {
			table.ColumnCount = max(table.ColumnCount, len(table.Columns))
		}
		cutList(d, "columns", &table.Columns, 25*limit)
		cutList(d, "constraints", &table.Constraints, limit)
		cutList(d, "indexes", &table.Indexes, limit)
		cutList(d, "foreignKeys", &table.ForeignKeys, limit)
		cutList(d, "referencedBy", &table.ReferencedBy, limit)
		cutList(d, "inheritedBy", &table.InheritedBy, limit)
		d.cutText("comment", &table.Comment, 60*limit)
		d.cutText("definition", &table.Definition, 250*limit)
		d.cutText("partitionBound", &table.PartitionBound, 60*limit)
		for i := range table.Columns {
			column := &table.Columns[i]
			cutList(d, "enum", &column.Enum, 2*limit)
			for j := range column.Checks {
				d.cutText("checks", &column.Checks[j], 30*limit)
			}
			d.cutText("comment", &column.Comment, 30*limit)
			d.cutText("default", &column.Default, 30*limit)
			d.cutText("generated", &column.Generated, 30*limit)
		}
		for i := range table.Constraints {
			d.cutText("constraints", &table.Constraints[i].Definition, 30*limit)
		}
		for i := range table.Indexes {
			d.cutText("indexes", &table.Indexes[i].Definition, 30*limit)
		}
	}
}

func cutList[T any](d *description, field string, list *[]T, limit int) {
	if len(*list) > limit {
		*list = (*list)[:limit]
		d.noteCut(field)
	}
}

func (d *description) cutText(field string, text *string, limit int) {
	var cut bool
	if *text, cut = db.Shorten(*text, limit); cut {
		d.noteCut(field)
	}
}

func (d *description) noteCut(field string) {
	if !slices.Contains(d.cutFields, field) {
		d.cutFields = append(d.cutFields, field)
		d.Truncated = true
		d.Note = "Cut to fit: " + strings.Join(d.cutFields, ", ") + ". For the rest, query " +
			"pg_attribute, pg_constraint, pg_indexes, pg_inherits, pg_enum, pg_description or pg_get_viewdef."
	}
}
