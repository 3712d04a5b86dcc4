package tools

import (
	"context"
	"errors"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var executeReadonlySQL = builtin{
	name: "execute_readonly_sql",
	description: "Run one PostgreSQL SELECT, WITH or EXPLAIN statement, read-only. Time and rows are capped, so filter and " +
		"aggregate in SQL. Numbers over 15 digits arrive as strings.",
	parameters: []mcp.ToolOption{mcp.WithString("sql", mcp.Required())},
	run:        runExecuteReadonlySQL,
}

func runExecuteReadonlySQL(ctx context.Context, c *call) (_ []string, err error) {
	text := c.args.requiredText("sql")
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	c.record.SQL = loggable(text)
	defer func() {
		// A stray quote, as in 'it's Bob's', puts a value's words outside any literal.
		if before, _, found := strings.Cut(c.record.SQL, "?"); found && isSyntaxError(err) {
			c.record.SQL = before + "?" + db.CutMark
		}
	}()
	statement, err := sqlguard.Check(text)
	if err != nil {
		return nil, explainRefusal(err, text)
	}
	if statement.Parameters() > 0 && !statement.IsGenericPlan() {
		return nil, errors.New("Placeholders such as $1 have no value here. Write the values into the SQL, or use EXPLAIN (GENERIC_PLAN).")
	}
	if statement.Pitfall() == sqlguard.UserAsTable {
		return nil, c.refuseUserAsTable(ctx)
	}
	result, err := c.db.Query(ctx, db.Query{Statement: statement, Layout: c.limits.layout()})
	if err != nil {
		return nil, c.explainFailure(ctx, err, statement)
	}
	defer result.Release()
	p := pageOf(result, c.limits.MaxRows)
	if result.MoreRows {
		p.leaveOut("Only the first %d rows. Filter or aggregate, or page with ORDER BY and OFFSET %[1]d.", p.RowCount)
	}
	if c.noteBytes(&p, result); p.Truncated && statement.IsExplain() {
		p.Note = "The plan is cut. Use the text format without VERBOSE, or explain one part of the query."
	}
	p.addNote(pitfallNote(statement))
	p.addNote(c.explainEmpty(ctx, statement, result))
	return c.reply(p, result.Rows()), nil
}
