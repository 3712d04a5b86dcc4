package toolfile

import (
	"maps"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

// The types of Tool.
const (
	TypeSQL         = "postgres-sql"
	TypeExecuteSQL  = "postgres-execute-sql"
	TypeListTables  = "postgres-list-tables"
	TypeListSchemas = "postgres-list-schemas"
)

// topics gives the nearest topic of diagnose for each of Toolbox's monitoring types.
var topics = map[string]string{
	"postgres-database-overview":         "",
	"postgres-list-active-queries":       "activity",
	"postgres-list-database-stats":       "sizes",
	"postgres-list-indexes":              "indexes",
	"postgres-list-locks":                "locks",
	"postgres-list-query-stats":          "queries",
	"postgres-list-sequences":            "sequences",
	"postgres-list-table-stats":          "vacuum",
	"postgres-list-tablespaces":          "sizes",
	"postgres-long-running-transactions": "activity",
	"postgres-replication-stats":         "replication",
}

var toolTypes = append([]string{TypeSQL, TypeExecuteSQL, TypeListTables, TypeListSchemas}, slices.Sorted(maps.Keys(topics))...)

// Tool is a named query, or a built-in tool under the file's own name.
type Tool struct {
	Name, Type, Source string
	// Description may be empty for TypeListSchemas and the monitoring types.
	Description string
	// Statement and Parameters belong to TypeSQL. The first parameter is $1.
	Statement  string
	Parameters []Parameter
	// AuthRequired names services, of which any one must have verified the caller.
	AuthRequired []string
	// Scopes must all be in the caller's bearer token.
	Scopes []string
	// Line is where the tool is named, and StatementLine where its SQL starts.
	Line, StatementLine int
}

// Topic reports whether the tool is of a monitoring type, and its topic of diagnose: "" for the overview.
func (t Tool) Topic() (topic string, monitors bool) {
	topic, monitors = topics[t.Type]
	return topic, monitors
}

var toolName = lazy.Regexp(`^[\w.-]+$`)

func (r *reader) tool(name, body *node) {
	tool := Tool{Type: r.typeOf(body, toolTypes...), Line: name.line}
	// Annotations have no effect, since every tool is read-only whatever the file says.
	keys := []string{"type", "source", "description", "authRequired", "scopesRequired", "annotations"}
	if tool.Type == TypeSQL {
		body = r.refuse(body, "it splices the caller's text into the statement; use parameters and $1, $2", "templateParameters")
		keys = append(keys, "statement", "parameters")
	}
	r.onlyKeys(body, keys...)
	r.onlyKeys(body.get("annotations"), "readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")

	if tool.Name = r.declare(kindTool, name); !toolName().MatchString(tool.Name) || len(tool.Name) > 128 {
		r.failf(name.line, "tool name %q must be at most 128 letters, digits, _, - and dots", name.written)
	}
	tool.Source = r.refer(kindSource, body.get("source"))
	tool.Description = r.text(body.get("description"))
	if _, monitors := tool.Topic(); !monitors && tool.Type != TypeListSchemas {
		r.required(body.get("description"))
	}
	tool.AuthRequired = r.referAll(kindAuthService, body.get("authRequired"))
	if tool.Scopes = r.scopes(body.get("scopesRequired")); len(tool.Scopes) > 0 {
		r.toolScopes = body.get("scopesRequired")
	}
	if tool.Type == TypeSQL {
		statement := body.get("statement")
		tool.Statement, tool.StatementLine = r.required(statement), statement.textLine
		tool.Parameters = r.parameters(body.get("parameters"))
	}
	r.file.Tools = append(r.file.Tools, tool)
}
