package tools

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
)

const (
	defaultSampleRows = 20
	mostSampleRows    = 500
)

var sampleRows = builtin{
	name:        "sample_rows",
	description: "See a table's first rows, and optionally each column's statistics.",
	parameters: []mcp.ToolOption{
		mcp.WithString("table_name", mcp.Required()),
		mcp.WithString("schema_name"),
		mcp.WithInteger("row_limit", mcp.Description("1 to 500, default 20")),
		mcp.WithBoolean("profile", mcp.Description("Add null share, distinct count, range and commonest values")),
	},
	run: runSampleRows,
}

func runSampleRows(ctx context.Context, c *call) ([]string, error) {
	name, schema, wantsProfile := c.args.requiredText("table_name"), c.args.text("schema_name"), c.args.boolean("profile")
	layout := c.limits.layout()
	layout.MaxRows = min(max(c.args.integer("row_limit", defaultSampleRows), 1), mostSampleRows, c.limits.MaxRows)
	if c.args.problem != nil {
		return nil, c.args.problem
	}
	tables, err := c.catalog.Resolve(ctx, name, schema, catalog.WithColumns)
	if err != nil {
		return nil, err
	}
	if len(tables) > 1 {
		return nil, argumentError("table_name", "takes one table here")
	}
	var profile *catalog.Profile
	if wantsProfile {
		if profile, err = c.catalog.Profile(ctx, tables[0]); err != nil {
			return nil, err
		}
		layout.MaxBytes -= fitProfile(profile, c.limits.MaxBytes/2)
	}
	result, err := c.catalog.Sample(ctx, tables[0], layout)
	if err != nil {
		return nil, err
	}
	defer result.Release()
	p := pageOf(result, layout.MaxRows)
	if result.MoreRows {
		p.leaveOut("More rows exist; query for the ones you need.")
	}
	if profile != nil {
		p.Profile = profile
		result.CutValues = result.CutValues || profile.CutValues
		if len(profile.Columns) < len(result.Columns) {
			p.leaveOut("The profile covers the first %d columns; query for the others.", len(profile.Columns))
		}
	}
	c.noteBytes(&p, result)
	return c.reply(p, result.Rows()), nil
}

// fitProfile drops the last columns until the profile fits, and returns the bytes that it then takes.
func fitProfile(profile *catalog.Profile, room int) int {
	const keyAndNote = 100
	for len(profile.Columns) > 0 && len(encode(profile))+keyAndNote > room {
		profile.Columns = profile.Columns[:len(profile.Columns)-1]
	}
	return len(encode(profile)) + keyAndNote
}
