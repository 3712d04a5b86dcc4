package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/secret"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// explainEmpty returns a note on what may have made a result empty or zero. For one with data it is "", at no cost.
func (c *call) explainEmpty(ctx context.Context, statement sqlguard.Statement, result *db.Result) string {
	if !foundNothing(statement, result) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, adviceTimeout)
	defer cancel()
	tables, _ := c.catalog.TablesOf(ctx, statement)
	var notes []string
	for _, m := range c.catalog.Mismatches(ctx, tables, statement.Comparisons()) {
		notes = append(notes, mismatchNote(m))
		if m.SeesPadding() {
			notes = append(notes, fmt.Sprintf("%s is a char(n), padded with blanks that %s does not ignore: write rtrim(%[1]s).", m.Column.Quoted, m.Operator))
		}
	}
	return strings.TrimSpace(strings.Join(append(slices.Compact(notes), rowSecurityNote(tables...)), " "))
}

func mismatchNote(m catalog.Mismatch) string {
	if m.Hidden {
		return fmt.Sprintf("The values of %s in %s look secret and are %s.", shorten(m.Operand(m.Column.Quoted), 100), m.Table.SQL, secret.Placeholder)
	}
	condition, values := shorten(m.Condition(), 200), enumerate(m.Values, len(m.Values), quoteValue)
	if m.Number {
		values = strings.Join(m.Values, ", ")
	}
	seen := ""
	if m.Table.RowSecurity != catalog.AllRows {
		seen = " that this role sees"
	}
	switch {
	case !m.Absent:
		return fmt.Sprintf("Could not check in time whether %s has %s. Stored values include %s.", m.Table.SQL, condition, values)
	case m.Examples:
		return fmt.Sprintf("No row of %s%s has %s. Stored values look like %s.", m.Table.SQL, seen, condition, values)
	}
	return fmt.Sprintf("No row of %s%s has %s. Nearest stored: %s.", m.Table.SQL, seen, condition, values)
}

// rowSecurityNote names the tables and views of which the role may not see every row.
func rowSecurityNote(tables ...*catalog.ReadableTable) string {
	names := map[catalog.RowSecurity][]string{}
	for _, table := range tables {
		names[table.RowSecurity] = append(names[table.RowSecurity], table.SQL)
	}
	note := ""
	if closed := names[catalog.NoRows]; closed != nil {
		note = "No row security policy lets this role see any row of " + strings.Join(closed, ", ") + ", so this result does not show that there are none. "
	}
	if filtered := names[catalog.SomeRows]; filtered != nil {
		note += "Because of row security, this role may not see all rows of " + strings.Join(filtered, ", ") + "."
	}
	return strings.TrimSpace(note)
}
