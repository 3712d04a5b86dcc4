package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

const (
	tablesPerPage  = 200
	matchesPerPage = 20
	maxSearchBytes = 4000
	// maxWholeTables is more than an overview could hold.
	maxWholeTables = 60
)

var listTables = builtin{
	name: "list_tables",
	description: "Start here. With search, returns the tables that a question needs, with their columns, joins and " +
		"stored values: usually enough to write the query. Without it, lists all tables and views.",
	parameters: []mcp.ToolOption{
		mcp.WithString("schema_name", mcp.Description("Default: all schemas")),
		mcp.WithString("search", mcp.Description("The whole question, or names or values to find")),
		mcp.WithInteger("offset", mcp.Description("For the next page")),
	},
	run:          runListTables,
	spansSources: true,
}

func runListTables(ctx context.Context, c *call) ([]string, error) {
	request := catalog.Request{
		Schema: c.args.text("schema_name"), Question: c.args.question("search"), Offset: c.args.integer("offset", 0),
		Limit: min(matchesPerPage, c.limits.MaxRows), Bytes: overviewBytes,
	}
	if request.Offset < 0 {
		c.args.reject("offset", "must not be negative")
	}
	if request.Offset > 0 && c.sources != nil {
		c.args.reject("offset", "needs database too")
	}
	switch {
	case c.args.problem != nil:
		return nil, c.args.problem
	case c.sources != nil && request.Question.Empty():
		return c.listEverywhere(ctx, request)
	case c.sources != nil:
		return c.searchEverywhere(ctx, request)
	case request.Question.Empty():
		return c.list(ctx, request)
	}
	found, err := c.catalog.Search(ctx, request)
	if err != nil {
		return nil, err
	}
	o := c.newOverview(request, searchResult{Found: found})
	if next := request.Offset + o.passed; next < found.Total {
		o.leaveOut("Tables %d to %d of %d, best first. Pass offset %d or other words if one is missing.", request.Offset+1, next, found.Total, next)
	}
	return c.reply(o.page, o.rows), nil
}

func (a *arguments) question(name string) search.Question {
	text := strings.TrimSpace(a.text(name))
	if len(text) > maxSearchBytes {
		a.reject(name, fmt.Sprintf("takes a question of at most %d bytes, and this has %d", maxSearchBytes, len(text)))
		return search.Question{}
	}
	question := search.Parse(text)
	if text != "" && question.Empty() {
		a.reject(name, "takes words, and has none. Leave it out to list every table")
	}
	return question
}

// list gives a small database whole, and of a larger one a page of names. What was small or large at the last call
// decides which is tried first, so either takes one round trip.
func (c *call) list(ctx context.Context, request catalog.Request) ([]string, error) {
	known, tooLarge := c.catalog.Extent(request.Schema, maxWholeTables)
	wasSmall := request.Offset == 0 && known > 0 && !tooLarge
	if wasSmall {
		if reply, err := c.listWhole(ctx, request); reply != nil || err != nil {
			return reply, err
		}
	}
	list := c.newListing(tablesPerPage, tableColumns...)
	tables, err := c.catalog.Tables(ctx, request.Schema, request.Offset, list.RowLimit)
	if err != nil {
		return nil, err
	}
	if total := totalOf(tables); !wasSmall && request.Offset == 0 && total > 0 && total <= maxWholeTables && total != known {
		if reply, err := c.listWhole(ctx, request); reply != nil || err != nil {
			return reply, err
		}
	}
	for _, table := range tables {
		if !list.add(list.summary(table.Summary)...) {
			break
		}
	}
	if next := request.Offset + list.RowCount; next < totalOf(tables) {
		list.leaveOut("Tables %d to %d of %d. Pass offset %d for more, or narrow with search or schema_name.", request.Offset+1, next, totalOf(tables), next)
	}
	list.noteComments()
	return c.reply(list.page, list.rows), nil
}

// listWhole returns nil if the tables do not all fit in an overview.
func (c *call) listWhole(ctx context.Context, request catalog.Request) ([]string, error) {
	request.Limit = min(tablesPerPage, c.limits.MaxRows)
	found, err := c.catalog.Search(ctx, request)
	if err != nil {
		return nil, err
	}
	if o := c.newOverview(request, searchResult{Found: found}); o.passed == found.Total {
		return c.reply(o.page, o.rows), nil
	}
	c.catalog.MarkTooLarge(request.Schema)
	return nil, nil
}

func totalOf(tables []catalog.Listing) int {
	if len(tables) == 0 {
		return 0
	}
	return tables[0].Total
}
