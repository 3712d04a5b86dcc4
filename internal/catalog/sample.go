package catalog

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// longestSampleValue is how many characters of a value a sample or a profile reads.
const longestSampleValue = 1000

// Sample returns a table's first rows, in the columns that the role may read.
func (c Catalog) Sample(ctx context.Context, table Table, layout db.Layout) (*db.Result, error) {
	columns := make([]string, len(table.Columns))
	for i, name := range table.QuotedColumns {
		columns[i] = table.bounded(i) + " AS " + name
	}
	statement, err := sqlguard.Trust("SELECT " + strings.Join(columns, ", ") + " FROM " + table.Qualified)
	if err != nil {
		return nil, err
	}
	layout.MaxCharacters = longestSampleValue
	return c.DB.Query(ctx, db.Query{Statement: statement, Layout: layout, Sample: &db.Sample{Types: table.ColumnTypes}})
}

// bounded selects a column, cut by the server to just over the longest value, so that a huge one is never sent.
func (t Table) bounded(i int) string {
	switch column := t.QuotedColumns[i]; t.ColumnClasses[i] {
	case "ordered":
		return column
	case "text":
		return t.start(column + "::pg_catalog.text")
	case "bytes":
		return fmt.Sprintf("pg_catalog.substr(%s, 1, %d)", column, longestSampleValue/2)
	default:
		// IS NULL would also hold for a composite whose fields are all NULL.
		return fmt.Sprintf("CASE WHEN pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 THEN %s END", column, t.printed(column))
	}
}

// printed gives a value as its type prints it, which a cast to text does not always do.
func (t Table) printed(value string) string { return t.start("pg_catalog.format('%s', " + value + ")") }

// start keeps at least one character more of a text than a sample shows, which tells that it was cut.
func (t Table) start(text string) string {
	if !t.CountsBytes {
		return fmt.Sprintf("pg_catalog.left(%s, %d)", text, longestSampleValue+1)
	}
	// The last character may have been split.
	return fmt.Sprintf(`CASE WHEN pg_catalog.length(%[1]s) OPERATOR(pg_catalog.<=) %[2]d THEN %[1]s
		ELSE pg_catalog.regexp_replace(pg_catalog.left(%[1]s, %[2]d), '[\xC0-\xFF][\x80-\xBF]*$', '') END`,
		text, utf8.UTFMax*(longestSampleValue+2))
}
