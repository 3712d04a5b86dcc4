package tools

import (
	"context"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

const (
	defaultSampleRows = 20
	// defaultProfileRows are few, since the profile shows the values.
	defaultProfileRows = 3
	maxSampleRows      = 500
)

var sampleRows = builtin{
	name:        "sample_rows",
	description: "See a table's first rows, and optionally each column's statistics.",
	parameters: []mcp.ToolOption{
		mcp.WithString("table_name", mcp.Required()),
		mcp.WithString("schema_name"),
		mcp.WithInteger("row_limit", mcp.Description("1 to 500, default 20, or 3 with profile")),
		mcp.WithBoolean("profile", mcp.Description("Add null share, distinct count, range, commonest values, JSON keys")),
	},
	run: func(ctx context.Context, c *call) ([]string, error) {
		reply, err := runSampleRows(ctx, c)
		if catalog.MayBeFromDDL(err) { // The columns are looked up a round trip before they are read.
			return runSampleRows(ctx, c)
		}
		return reply, err
	},
}

func runSampleRows(ctx context.Context, c *call) ([]string, error) {
	name, schema, withProfile := c.args.requiredText("table_name"), c.args.text("schema_name"), c.args.boolean("profile")
	layout, defaultRows := c.limits.layout(), defaultSampleRows
	if withProfile {
		layout.MaxBytes, defaultRows = c.limits.MaxBytes/2, defaultProfileRows
	}
	layout.MaxRows = min(max(c.args.integer("row_limit", defaultRows), 1), maxSampleRows, c.limits.MaxRows)
	// Ignored, these would let the first rows pass for the ones asked for.
	c.args.refuse("use execute_readonly_sql to choose rows", "where", "filter", "order_by", "orderBy")
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	table, err := c.catalog.TableToSample(ctx, name, schema, withProfile)
	if errors.Is(err, catalog.ErrSeveralTables) {
		return nil, argumentError("table_name", "takes one table here")
	}
	if err != nil {
		return nil, err
	}
	c.record.Table = table.Qualified
	sample, err := c.catalog.Sample(ctx, table, layout, withProfile)
	if err != nil {
		return nil, err
	}
	defer sample.Release()
	p := pageOf(sample.Result, layout.MaxRows)
	if sample.MoreRows {
		p.leaveOut("More rows exist; query for the ones you need.")
	}
	if sample.Count() == 0 {
		p.addNote(rowSecurityNote(table))
	}
	if withProfile {
		addProfile(&p, table, sample, c.limits.MaxBytes-layout.MaxBytes)
	}
	c.noteBytes(&p, sample.Result)
	return c.reply(p, sample.Rows()), nil
}
