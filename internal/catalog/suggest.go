package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var (
	enumsQuery         = query("enums")
	closedColumnsQuery = query("closed_columns")
)

func list[T any](items []T, limit int, write func(T) string) string {
	var written []string
	for _, item := range items[:min(len(items), limit)] {
		written = append(written, write(item))
	}
	if len(items) > limit {
		written = append(written, fmt.Sprintf("and %d more", len(items)-limit))
	}
	return strings.Join(written, ", ")
}

func listNames(names []Name, limit int) string {
	return list(names, limit, func(n Name) string { return n.SQL })
}

func suggestTables(name string, all []Name) string {
	// Partitions and the system's tables are offered only to a caller who seems to be after one.
	all = slices.DeleteFunc(slices.Clone(all), func(n Name) bool {
		system := n.Schema == "pg_catalog" || n.Schema == "information_schema"
		return n.Table != name && (system && !strings.HasPrefix(name, "pg_") || n.Partition && !strings.ContainsAny(name, "0123456789"))
	})
	if near := nearest(name, all, func(n Name) string { return n.Table }); near != nil {
		return "Did you mean " + listNames(near, mostSuggestions) + "?"
	}
	return "Use list_tables with search to find it."
}

func suggestSchemas(name string, schemas []Schema) string {
	quoted := func(s Schema) string { return s.Quoted }
	if near := nearest(name, schemas, func(s Schema) string { return s.Name }); near != nil {
		return "Did you mean " + list(near, mostSuggestions, quoted) + "?"
	}
	return "Use list_schemas to see them."
}

// SuggestTable names the readable tables nearest to an unknown one.
func (c Catalog) SuggestTable(ctx context.Context, name string) (string, error) {
	all, err := c.names(ctx)
	return suggestTables(name, all), err
}

// SuggestSchema names the usable schemas nearest to an unknown one.
func (c Catalog) SuggestSchema(ctx context.Context, name string) (string, error) {
	schemas, err := c.Schemas(ctx)
	return suggestSchemas(name, schemas), err
}

// SuggestColumn names the readable columns nearest to an unknown one, in the tables among a statement's names.
func (c Catalog) SuggestColumn(ctx context.Context, name string, namesInStatement []string) (string, error) {
	tables, err := c.tablesAmong(ctx, namesInStatement)
	type column struct{ name, advice string }
	var columns []column
	for _, table := range tables {
		for i, name := range table.Columns {
			columns = append(columns, column{name, table.QuotedColumns[i] + " (in " + table.SQL + ")"})
		}
	}
	if near := nearest(name, columns, func(c column) string { return c.name }); near != nil {
		return "Did you mean " + list(near, mostSuggestions, func(c column) string { return c.advice }) + "?", err
	}
	if len(tables) == 1 {
		return fmt.Sprintf("%s has: %s.", tables[0].SQL, tables[0].listColumns()), err
	}
	return "Use describe_table to see the columns.", err
}

// SuggestReadable lists what the role can read of the tables among a statement's names.
func (c Catalog) SuggestReadable(ctx context.Context, namesInStatement []string) (string, error) {
	tables, err := c.tablesAmong(ctx, namesInStatement)
	if len(tables) == 0 {
		return "list_tables and describe_table show what this role can read.", err
	}
	return "This role can read " + list(tables, mostSuggestions, func(t Table) string { return t.SQL + " (" + t.listColumns() + ")" }) + ".", err
}

// SuggestQuotes finds a table or a column whose name is a reserved word.
func (c Catalog) SuggestQuotes(ctx context.Context, word string, namesInStatement []string) (string, error) {
	tables, err := c.tablesAmong(ctx, namesInStatement)
	quoted := `"` + word + `"`
	if slices.ContainsFunc(tables, func(t Table) bool {
		return strings.HasSuffix(t.SQL, quoted) || slices.Contains(t.QuotedColumns, quoted)
	}) {
		return "As the name of a table or a column, write it in quotes: " + quoted + ".", err
	}
	return "", err
}

func (c Catalog) tablesAmong(ctx context.Context, names []string) ([]Table, error) {
	tables, err := c.lookup(ctx, names, WithColumns)
	return slices.DeleteFunc(tables, func(t Table) bool { return !t.OnSearchPath && !slices.Contains(names, t.Schema) }), err
}

func (t Table) listColumns() string {
	return list(t.QuotedColumns, 40, func(column string) string { return column })
}

// NamesHiddenColumn reports whether PostgreSQL's own hint may name a column that the role cannot read.
func (c Catalog) NamesHiddenColumn(ctx context.Context, hint string, namesInStatement []string) bool {
	var closed []struct{ Found bool }
	err := c.DB.Fetch(ctx, db.Into(&closed, closedColumnsQuery(), db.Array(namesInStatement), db.Text(hint)))
	return err != nil || len(closed) > 0
}

// SuggestLabel lists the labels of the enum that an "invalid input value" message names, the nearest first.
func (c Catalog) SuggestLabel(ctx context.Context, message string) (string, error) {
	var enums []struct {
		Name   string
		Labels []string
	}
	if err := c.DB.Fetch(ctx, db.Into(&enums, enumsQuery(), db.Text(message))); err != nil || len(enums) == 0 {
		return "", err
	}
	_, given, _ := strings.Cut(message, enums[0].Name+":")
	quote := func(label string) string { return "'" + strings.ReplaceAll(label, "'", "''") + "'" }
	advice := "Its labels are " + list(enums[0].Labels, 30, quote) + "."
	if near := nearest(strings.Trim(given, ` "«»`), enums[0].Labels, func(label string) string { return label }); near != nil {
		advice = "Did you mean " + quote(near[0]) + "? " + advice
	}
	return advice, nil
}
