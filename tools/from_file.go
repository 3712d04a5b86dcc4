package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
)

// builtinByType maps Toolbox's general tools to ours.
var builtinByType = map[string]builtin{
	toolfile.TypeExecuteSQL:  executeReadonlySQL,
	toolfile.TypeListSchemas: listSchemas,
	// A file cannot ask for describe_table: in Toolbox this one tool both lists and describes.
	toolfile.TypeListTables: {
		parameters: append(slices.Clone(listTables.parameters),
			mcp.WithString("table_names", mcp.Description("Describe these tables instead; separated by commas"))),
		run: func(ctx context.Context, c *call) ([]string, error) {
			if c.args.text("table_names") != "" {
				return c.describe(ctx, "table_names")
			}
			return runListTables(ctx, c)
		},
	},
}

// FromFile makes the tool that a file declares, on its source.
func (k Kit) FromFile(tool toolfile.Tool, s *source.Source) (server.ServerTool, error) {
	definition, run, err := k.define(tool)
	if err != nil {
		return server.ServerTool{}, err
	}
	if meta := tool.Meta(); meta != nil {
		definition.Meta = mcp.NewMetaFromMap(meta)
	}
	return k.serve(definition, func(ctx context.Context, c *call) ([]string, error) {
		if err := authorize(tool, c.caller); err != nil {
			return nil, err
		}
		return c.on(ctx, s, run)
	}), nil
}

func (k Kit) define(tool toolfile.Tool) (mcp.Tool, handler, error) {
	general, isGeneral := builtinByType[tool.Type]
	if topic, monitors := tool.Topic(); monitors {
		general, isGeneral = diagnoseTopic(topic), true
	}
	if isGeneral {
		general.name, general.description = tool.Name, cmp.Or(tool.Description, general.description)
		return general.definition(), general.run, nil
	}
	query, err := CheckNamedQuery(tool)
	if query.Refusal != nil {
		k.Recorder.Log.Warn("this tool will refuse every call", "tool", tool.Name, "line", tool.StatementLine, "reason", query.Refusal)
	}
	return mcp.NewToolWithRawSchema(tool.Name, tool.Description, tool.InputSchema()), query.run, err
}

var errUnauthorized = errors.New("Unauthorized")

func authorize(tool toolfile.Tool, caller auth.Caller) error {
	verified := func(service string) bool { return caller.Claims[service] != nil }
	if len(tool.AuthRequired) > 0 && !slices.ContainsFunc(tool.AuthRequired, verified) {
		return fmt.Errorf("%w: this tool needs a verified token of %s.", errUnauthorized, strings.Join(tool.AuthRequired, " or "))
	}
	if scope := caller.MissingScope(tool.Scopes); scope != "" {
		return fmt.Errorf("%w: this tool needs a bearer token with scope %s.", errUnauthorized, scope)
	}
	return nil
}
