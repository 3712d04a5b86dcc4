package catalog

import (
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

const maxLookupTables = 12

// lookup finds values through an index, wherever they are in a table that is too large to read whole.
type lookup struct {
	*valueRead
	table  *schema.Table
	column string
}

// lookUp reads for each phrase the first value that does not sort before it: the phrase itself, or one that starts with it.
func lookUp(table *schema.Table, column *schema.Column, phrases []string) lookup {
	from := fmt.Sprintf(`pg_catalog.unnest($1::pg_catalog.text[]) AS phrases (phrase), LATERAL (
		SELECT t.%[2]s FROM %[1]s t WHERE t.%[2]s OPERATOR(pg_catalog.>=) phrases.phrase ORDER BY 1 LIMIT 1) AS found (value)`,
		table.Qualified, column.SQL())
	return lookup{probeValues(valuesSQL([]string{"found.value"}, len(phrases), from), db.Array(phrases)), table, column.Name}
}

// lookups returns those that the question calls for and this call has not made, for the tables that match first.
func (f *finder) lookups() (lookups []lookup) {
	phrases := f.Question.Phrases()
	if len(phrases) == 0 || f.index == nil {
		return nil
	}
	consider := func(table *schema.Table) {
		if table == nil || len(table.Indexed) == 0 || len(f.lookedUp) == maxLookupTables || !f.needsLookup(table) {
			return
		}
		f.lookedUp[table] = nil
		for _, column := range f.sampledColumns(table) {
			if slices.Contains(table.Indexed, column.Name) {
				lookups = append(lookups, lookUp(table, column, phrases))
			}
		}
	}
	for _, m := range f.ranking.Matches {
		consider(m.Table)
	}
	for _, table := range f.index.database.Tables {
		consider(table)
	}
	return lookups
}

func (f *finder) needsLookup(table *schema.Table) bool {
	// A policy could make the index's scan pass over any number of rows.
	if _, done := f.lookedUp[table]; done || table.RowSecurity || f.Schema != "" && table.Schema != f.Schema {
		return false
	}
	if s := f.samples[table.OID]; s != nil && s.values != nil {
		return s.partial
	}
	return table.Rows > maxSampleRows
}

func (f *finder) keepLookups(lookups []lookup) {
	found := map[*schema.Table][]search.ColumnValues{}
	for _, l := range lookups {
		if !l.failed() {
			values, _ := l.values(0)
			found[l.table] = append(found[l.table], search.ColumnValues{Column: l.column, Values: values})
		}
	}
	for table, columns := range found {
		f.lookedUp[table], f.changed = search.NewValues(columns), true
	}
}
