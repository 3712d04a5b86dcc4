package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

var describeTable = builtin{
	name: "describe_table",
	description: "Get a table's columns, keys, indexes and constraints, or a function's signature. " +
		"With several names, get ready JOIN clauses from the first table to each other one.",
	parameters: []mcp.ToolOption{
		mcp.WithString("table_name", mcp.Required(), mcp.Description("A name, or several separated by commas")),
		mcp.WithString("schema_name"),
	},
	run: func(ctx context.Context, c *call) ([]string, error) { return c.describe(ctx, "table_name") },
}

var errChanging = errors.New("The table is gone or changing: another session keeps dropping or altering it. Try again.")

func (c *call) describe(ctx context.Context, argument string) ([]string, error) {
	names, schema := c.args.requiredText(argument), c.args.text("schema_name")
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	described, err := c.catalog.Describe(ctx, names, schema)
	if errors.Is(err, catalog.ErrChanging) {
		return nil, errChanging
	}
	if err != nil {
		return nil, err
	}
	tables := make([]string, len(described.Tables))
	for i, table := range described.Tables {
		tables[i] = table.Qualified
	}
	c.record.Table = strings.Join(tables, ", ")
	room := min(maxCatalogBytes, c.limits.MaxBytes)
	for limit := catalog.MaxDescribed; limit > 0; limit = limit * 3 / 4 {
		reply := (&describedWriter{limit: limit}).write(described)
		if text := encode(reply); len(text) <= room {
			c.record.Rows, c.record.Truncated = len(reply.Tables)+len(reply.Functions), reply.Truncated
			return []string{string(text)}, nil
		}
	}
	return nil, fmt.Errorf("The description does not fit in %d bytes. Describe fewer tables in one call.", room)
}
