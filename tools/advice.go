package tools

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	undefinedTable  = "42P01"
	undefinedColumn = "42703"
	undefinedSchema = "3F000"
	syntaxError     = "42601"
	noPrivilege     = "42501"
)

// adviceTimeout keeps a lookup from holding back an error that is already known.
const adviceTimeout = 2 * time.Second

// advise adds to an error the nearest real names, looked up only now that one is needed.
func (c *call) advise(ctx context.Context, err error, statement sqlguard.Statement) error {
	raised, ok := errors.AsType[*db.SQLError](err)
	if !ok {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	if raised.Code == undefinedColumn && raised.Hint != "" && c.catalog.NamesHiddenColumn(ctx, raised.Hint, statement.Names()) {
		raised.Hint = ""
	}
	if advice, lookupErr := suggest(ctx, c.catalog, raised, statement); lookupErr == nil && advice != "" {
		return annotated{err, advice}
	}
	return err
}

// suggest goes by SQLSTATE and routine, since messages follow the server's language.
func suggest(ctx context.Context, c catalog.Catalog, raised *db.SQLError, statement sqlguard.Statement) (string, error) {
	name := statement.NameAt(raised.Offset)
	if _, quoted, found := strings.Cut(raised.Message, `"`); found && raised.Offset < 0 && raised.Routine == "transformFromClauseItem" {
		column, _, _ := strings.Cut(quoted, `"`) // An error in USING points nowhere.
		name = []string{column}
	}
	switch {
	case raised.Routine == "enum_in":
		return c.SuggestLabel(ctx, raised.Message)
	case raised.Code == noPrivilege:
		return c.SuggestReadable(ctx, statement.Names())
	case strings.HasPrefix(raised.Code, "42") && strings.Contains(sqlguard.Redact(statement.Text()), "`"):
		return "PostgreSQL quotes names in double quotes, not backticks.", nil
	case len(name) == 0:
		return "", nil
	case raised.Code == syntaxError:
		return c.SuggestQuotes(ctx, name[0], statement.Names())
	case raised.Code == undefinedTable && raised.Routine == "parserOpenTable":
		return c.SuggestTable(ctx, name[len(name)-1])
	case raised.Code == undefinedColumn:
		return c.SuggestColumn(ctx, name[len(name)-1], statement.Names())
	case raised.Code == undefinedSchema && len(name) > 1:
		return c.SuggestSchema(ctx, name[len(name)-2])
	}
	return "", nil
}

// explainFailure adds to the database's error on a caller's own statement its place, and the fix where one is known.
func (c *call) explainFailure(ctx context.Context, err error, statement sqlguard.Statement) error {
	return c.advise(ctx, locate(err, statement.Text()), statement)
}
