package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/auth"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/toolfile"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// NamedQuery is a postgres-sql tool's statement after the guard has seen it.
type NamedQuery struct {
	Statement sqlguard.Statement
	// Refusal is set if the statement may never run. The tool is still served, so that its file starts.
	Refusal error

	parameters []toolfile.Parameter
	logged     string
}

// CheckNamedQuery returns an error for a statement that is a mistake, as opposed to one that is refused.
func CheckNamedQuery(tool toolfile.Tool) (NamedQuery, error) {
	statement, err := sqlguard.Check(tool.Statement)
	if refusal, refused := errors.AsType[*sqlguard.Refusal](err); refused && refusal.Malformed {
		return NamedQuery{}, locate(err, tool.Statement)
	}
	if used := statement.Parameters(); used > len(tool.Parameters) {
		return NamedQuery{}, fmt.Errorf("the statement uses $%d, but the tool declares %d parameters", used, len(tool.Parameters))
	}
	return NamedQuery{Statement: statement, Refusal: err, parameters: tool.Parameters, logged: loggable(tool.Statement)}, nil
}

// run answers in Toolbox's shape, which programs parse: one block per row, each a JSON object.
func (q NamedQuery) run(ctx context.Context, c *call) ([]string, error) {
	c.record.SQL = q.logged
	if q.Refusal != nil {
		return nil, q.Refusal
	}
	args := make([][]byte, len(q.parameters))
	for i, parameter := range q.parameters {
		value, err := valueOf(parameter, c.args.values, c.caller)
		if err != nil {
			return nil, err
		}
		if args[i], err = parameter.Bind(value); err != nil {
			return nil, err
		}
	}
	layout := c.limits.layout()
	layout.Objects = true
	result, err := c.db.Query(ctx, db.Query{Statement: q.Statement, Args: args[:q.Statement.Parameters()], Layout: layout, Reviewed: true})
	if err != nil {
		return nil, q.explainArrays(c.advise(ctx, err, q.Statement))
	}
	defer result.Release()
	blocks := result.EachRow()
	c.record.Rows, c.record.Truncated = result.Count(), result.MoreRows || result.MoreBytes || result.CutValues
	if c.record.Truncated {
		blocks = append(blocks, string(encode(map[string]any{"truncated": true, "rowCount": result.Count(), "note": c.cutNote(result)})))
	}
	return blocks, nil
}

// explainArrays adds the likely cause when PostgreSQL's JSON parser fails in a query that takes an array.
func (q NamedQuery) explainArrays(err error) error {
	raised, ok := errors.AsType[*db.SQLError](err)
	if !ok || !slices.Contains(jsonParserRoutines, raised.Routine) || !slices.ContainsFunc(q.parameters, toolfile.Parameter.IsArray) {
		return err
	}
	return fmt.Errorf("%w\nAn array parameter is bound as a PostgreSQL array. To use it as JSON, the tool's statement "+
		"must convert it, as in to_jsonb($1::text[]).", err)
}

// PostgreSQL 16 renamed the routine.
var jsonParserRoutines = []string{"json_ereport_error", "json_errsave_error"}

func (c *call) cutNote(result *db.Result) string {
	if result.MoreRows && !result.CutValues {
		return fmt.Sprintf("Only the first %d rows. Narrow the arguments for the rest.", result.Count())
	}
	return fmt.Sprintf("Cut at the limit of %d bytes; a value ending in %s is incomplete. Narrow the arguments for the rest.", c.limits.MaxBytes, db.CutMark)
}

// valueOf never looks at the arguments for a parameter that a verified claim fills.
func valueOf(parameter toolfile.Parameter, arguments map[string]json.RawMessage, caller auth.Caller) (json.RawMessage, error) {
	if len(parameter.Claims) == 0 {
		return arguments[parameter.Argument], nil
	}
	for _, source := range parameter.Claims {
		if claims, verified := caller.Claims[source.Service]; verified {
			return claims[source.Field], nil
		}
	}
	return nil, fmt.Errorf("%w: parameter %s is filled from a verified token of %s.", errUnauthorized, parameter.Name, parameter.Claims[0].Service)
}
