package tools

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

const (
	tablesPerPage      = 200
	matchesPerPage     = 20
	mostMatchedColumns = 8
)

var listTables = builtin{
	name:        "list_tables",
	description: "List readable tables and views, with comments and row estimates. Use search to find the ones you need.",
	parameters: []mcp.ToolOption{
		mcp.WithString("schema_name", mcp.Description("Default: all schemas")),
		mcp.WithString("search", mcp.Description("Plain words; ranks tables by name, column names and comments")),
		mcp.WithInteger("offset", mcp.Description("For the next page")),
	},
	run: runListTables,
}

func runListTables(ctx context.Context, c *call) ([]string, error) {
	schema, search, offset := c.args.text("schema_name"), strings.TrimSpace(c.args.text("search")), c.args.integer("offset", 0)
	if offset < 0 {
		c.args.reject("offset", "must not be negative")
	}
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	var (
		columns = []string{"schema_name", "table_name", "relation_kind", "estimated_rows", "comment"}
		list    *listing
		tables  []catalog.Listing
		err     error
	)
	if search == "" {
		list = c.newListing(tablesPerPage, columns...)
		tables, err = c.catalog.Tables(ctx, schema, offset, list.RowLimit)
	} else {
		list = c.newListing(matchesPerPage, append(columns, "matched_columns")...)
		tables, err = c.catalog.Search(ctx, schema, search)
		tables = tables[min(offset, len(tables)):]
	}
	if err != nil {
		return nil, err
	}
	cutMatches := false
	for _, table := range tables {
		matched := append([]string{}, table.Matched[:min(len(table.Matched), mostMatchedColumns)]...)
		row := []any{table.Schema, table.Name, table.Kind, table.EstimatedRows, list.comment(table.Comment), matched}
		if !list.add(row[:len(list.Columns)]...) {
			break
		}
		cutMatches = cutMatches || len(matched) < len(table.Matched)
	}
	switch next := offset + list.RowCount; {
	case len(tables) > 0 && next < tables[0].Total:
		list.leaveOut("Tables %d to %d of %d. Pass offset %d for more, or narrow with search or schema_name.", offset+1, next, tables[0].Total, next)
	case len(tables) == 0 && search != "" && offset == 0:
		list.Note = "Nothing matches. Try other words, or leave search out."
	}
	if list.cutComments || cutMatches {
		list.leaveOut("Long comments or lists of matched columns are cut; describe_table has more.")
	}
	return c.reply(list.page, list.rows), nil
}
