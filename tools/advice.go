package tools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	undefinedTable     = "42P01"
	undefinedColumn    = "42703"
	undefinedFunction  = "42883"
	undefinedParameter = "42P02"
	undefinedSchema    = "3F000"
	syntaxError        = "42601"
	noPrivilege        = "42501"
	// An unknown unit of time raises one of these two.
	invalidDatetime  = "22007"
	invalidParameter = "22023"
	// statementErrors is a class of SQLSTATE.
	statementErrors = "42"
)

// adviceTimeout keeps a lookup from holding back an answer that is already known.
const adviceTimeout = 2 * time.Second

// explainFailure adds to the database's error on a caller's own statement its place, and the fix where one is known.
func (c *call) explainFailure(ctx context.Context, err error, statement sqlguard.Statement) error {
	if own, ok := errors.AsType[*db.Error](err); ok && own.Reported && !statement.IsExplain() {
		return annotate(err, c.explainTimeout(ctx, statement))
	}
	return c.advise(ctx, locate(err, statement.Text()), statement)
}

// advise adds the fix to an error that PostgreSQL raised, and takes out of it what the caller may not see.
// A lookup that fails only costs its advice.
func (c *call) advise(ctx context.Context, err error, statement sqlguard.Statement) error {
	raised, ok := errors.AsType[*db.SQLError](err)
	if !ok {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	if raised.Code == undefinedColumn && raised.Hint != "" && c.catalog.NamesClosedColumn(ctx, raised.Hint, statement.Names()) {
		raised.Hint = ""
	}
	return annotate(err, c.fixFor(ctx, raised, statement))
}

// fixFor goes by SQLSTATE and routine, since messages follow the server's language.
func (c *call) fixFor(ctx context.Context, raised *db.SQLError, statement sqlguard.Statement) string {
	switch {
	case raised.Routine == "enum_in":
		return c.suggestLabel(ctx, raised.Message)
	case raised.Code == noPrivilege:
		return c.suggestReadable(ctx, statement)
	case raised.Code == undefinedParameter && statement.IsGenericPlan():
		return "EXPLAIN's option generic_plan needs PostgreSQL 16. Write the values into the SQL."
	case raised.Code == undefinedSchema:
		return c.suggestSchema(ctx, statement.NameAt(raised.Offset))
	case raised.InternalQuery != "":
		return ""
	case !strings.HasPrefix(raised.Code, statementErrors) && raised.Code != invalidDatetime && raised.Code != invalidParameter:
		return ""
	}
	translation, explained := translate(statement.Text(), raised.Offset, raised.Message, c.missingFunctions(ctx, statement))
	if explained {
		raised.Hint = "" // It takes the word for a mistyped name.
		return translation
	}
	likely, fallback := c.suggestName(ctx, raised, statement)
	return cmp.Or(strings.TrimSpace(translation+"\n"+likely), fallback)
}

// missingFunctions returns the other databases' functions that a statement calls, but for any that this one has too.
func (c *call) missingFunctions(ctx context.Context, statement sqlguard.Statement) (names []string) {
	for _, call := range statement.Calls() {
		if call.Schema == "" && !call.Bare && isForeignFunction(call.Name) {
			names = append(names, call.Name)
		}
	}
	if names == nil {
		return nil
	}
	signatures, _ := c.catalog.Signatures(ctx, names)
	for _, signature := range signatures {
		names = slices.DeleteFunc(names, func(name string) bool { return name == signature.Name && signature.OnSearchPath })
	}
	return names
}
