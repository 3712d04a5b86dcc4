package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/nearest"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	findTable  = "Use list_tables with search to find it."
	findSchema = "Use list_schemas to see them."
)

// suggestName explains the name that an error points at. The fallback is for when nothing better can be said.
func (c *call) suggestName(ctx context.Context, raised *db.SQLError, statement sqlguard.Statement) (likely, fallback string) {
	if raised.Code == syntaxError {
		return c.suggestQuotes(ctx, raised.Offset, statement), ""
	}
	name := statement.NameAt(raised.Offset)
	if _, quoted, found := strings.Cut(raised.Message, `"`); found && raised.Offset < 0 && raised.Routine == "transformFromClauseItem" {
		column, _, _ := strings.Cut(quoted, `"`) // An error in USING points nowhere.
		name = []string{column}
	}
	if len(name) == 0 {
		return "", ""
	}
	switch last := name[len(name)-1]; {
	case raised.Code == undefinedTable && raised.Hint != "": // It names the fix, such as WITH RECURSIVE.
	case raised.Code == undefinedTable && raised.Routine == "parserOpenTable":
		near, _ := c.catalog.NearestTables(ctx, last)
		return didYouMean(near), findTable
	case raised.Code == undefinedColumn && statement.IsAliasAt(raised.Offset):
		return "An alias from the SELECT list works only by itself in GROUP BY or ORDER BY. Repeat its expression, or define it in a subquery.", ""
	case raised.Code == undefinedColumn:
		return c.suggestColumn(ctx, last, raised.Offset, statement)
	case raised.Code == undefinedFunction && raised.Routine == "ParseFuncOrColumn":
		return c.suggestFunction(ctx, last), ""
	}
	return "", ""
}

func (c *call) suggestSchema(ctx context.Context, name []string) string {
	if len(name) < 2 {
		return ""
	}
	if near, _ := c.catalog.NearestSchemas(ctx, name[len(name)-2]); near != nil {
		return didYouMean(near)
	}
	return findSchema
}

var (
	quotedAlone   = lazy.Regexp(`[^.] ` + sqlguard.Here + `" ($|[^.])`)
	quotedAsValue = lazy.Regexp(`([=<>|]|\b(like|ilike|then|else|in \(( [ "',]*)?)) ` + sqlguard.Here + `" `)
)

func (c *call) suggestColumn(ctx context.Context, name string, offset int, statement sqlguard.Statement) (likely, fallback string) {
	tables, _ := c.catalog.TablesOf(ctx, statement)
	finder := nearest.To[string](name)
	for _, table := range tables {
		for _, column := range table.Columns {
			finder.Offer(column.Name, column.Quoted+" (in "+table.SQL+")")
		}
	}
	likely, fallback = didYouMean(finder.Best()), "Use describe_table to see the columns."
	if len(tables) == 1 {
		fallback = fmt.Sprintf("%s has: %s.", tables[0].SQL, columnList(tables[0], 40))
	}
	asString := "Double quotes make a name. For a string, write " + quoteValue(name) + "."
	switch outline := sqlguard.Outline(statement.Text(), offset); {
	case !quotedAlone().MatchString(outline):
	case quotedAsValue().MatchString(outline) && finder.Same():
		likely += " " + asString
	case quotedAsValue().MatchString(outline):
		likely = asString
	default:
		fallback = asString + "\n" + fallback
	}
	return likely, fallback
}

// suggestFunction gives the real signatures of a function, or the nearest names if there is no such function.
func (c *call) suggestFunction(ctx context.Context, name string) string {
	signatures, _ := c.catalog.Signatures(ctx, []string{name})
	if len(signatures) > 0 {
		return "Real signatures: " + enumerate(signatures, 10, func(s catalog.Signature) string { return shorten(s.SQL, 200) }) + "."
	}
	if isForeignFunction(name) {
		return ""
	}
	near, _ := c.catalog.NearestFunctions(ctx, name)
	return didYouMean(near)
}

// suggestReadable lists the readable columns of the statement's tables that have closed ones.
func (c *call) suggestReadable(ctx context.Context, statement sqlguard.Statement) string {
	tables, _ := c.catalog.TablesOf(ctx, statement)
	if tables = slices.DeleteFunc(tables, func(t *catalog.ReadableTable) bool { return !t.HasClosedColumns }); len(tables) == 0 {
		return "list_tables and describe_table show what this role can read."
	}
	readable := enumerate(tables, 5, func(t *catalog.ReadableTable) string { return t.SQL + " (" + columnList(t, 200) + ")" })
	return "This role can read " + readable + ". Name only those columns, and do not use *."
}

const beforeName = `(\b(?:select|distinct|from|join|where|and|or|not|on|by|when|then|else)|[-+*/|,(=<>]) `

// A syntax error points at a reserved word that stands for a name, or just after it if it can start a clause.
var (
	wordAtError     = lazy.Regexp(beforeName + sqlguard.Here + `(\w+) `)
	wordBeforeError = lazy.Regexp(beforeName + `(\w+) ` + sqlguard.Here)
)

// suggestQuotes finds a table or a column whose name is a reserved word, in any letter case.
func (c *call) suggestQuotes(ctx context.Context, offset int, statement sqlguard.Statement) string {
	outline := sqlguard.Outline(statement.Text(), offset)
	found, atError := wordAtError().FindStringSubmatch(outline), true
	if found == nil {
		found, atError = wordBeforeError().FindStringSubmatch(outline), false
	}
	if found == nil || strings.Contains(outline, found[0]+"by ") {
		return ""
	}
	before, word := found[1], found[2]
	near, _ := c.catalog.NearestTables(ctx, word)
	tables, _ := c.catalog.TablesOf(ctx, statement)
	var names []string
	for _, table := range tables {
		for _, column := range table.Columns {
			names = append(names, column.Quoted)
		}
	}
	for _, name := range append(names, near...) {
		if strings.HasSuffix(strings.ToLower(name), `"`+word+`"`) {
			return "As the name of a table or a column, write it in quotes: " + name + "."
		}
	}
	if atError && (before == "from" || before == "join") {
		return didYouMean(slices.DeleteFunc(near, func(name string) bool { return !strings.Contains(strings.ToLower(name), word) }))
	}
	return ""
}

// suggestLabel lists the labels of the enum that an "invalid input value" message names, the nearest first.
func (c *call) suggestLabel(ctx context.Context, message string) string {
	enum, _ := c.catalog.EnumIn(ctx, message)
	if enum.Labels == nil {
		return ""
	}
	_, given, _ := strings.Cut(message, enum.Name+":")
	finder := nearest.To[string](given)
	for _, label := range enum.Labels {
		finder.Offer(label, quoteValue(label))
	}
	return strings.TrimSpace(didYouMean(finder.Best()) + " Its labels are " + enumerate(enum.Labels, 30, quoteValue) + ".")
}

func didYouMean(near []string) string {
	if len(near) == 0 {
		return ""
	}
	return "Did you mean " + strings.Join(near, ", ") + "?"
}

func columnList(table *catalog.ReadableTable, limit int) string {
	return enumerate(table.Columns, limit, func(c catalog.ReadableColumn) string { return c.Quoted })
}
