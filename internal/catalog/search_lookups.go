package catalog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

const (
	maxLookupTables = 12
	// maxScanCells is how much one search may scan of all tables together.
	maxScanCells, maxScanMatches = 400_000, 50
)

// A lookup seeks the question's phrases in a table that is too large for its sample to hold every value.

// indexLookup reads for each phrase the first value that does not sort before it: the phrase, or one that starts with it.
func indexLookup(table *schema.Table, column *schema.Column, phrases []string) sampleRead {
	from := fmt.Sprintf(`pg_catalog.unnest($1::pg_catalog.text[]) AS phrases (phrase), LATERAL (
		SELECT t.%[2]s FROM %[1]s t WHERE t.%[2]s OPERATOR(pg_catalog.>=) phrases.phrase ORDER BY 1 LIMIT 1) AS found (value)`,
		table.Qualified, column.SQL())
	read := probeValues(valuesSQL([]string{"found.value"}, len(phrases), from), db.Array(phrases)).of(table)
	return sampleRead{valueRead: read, table: table, columns: []*schema.Column{column}}
}

// scanLookup reads those of a table's first rows that hold one of the phrases, in any case of the ASCII letters.
func scanLookup(table *schema.Table, columns []*schema.Column, rows int, phrases []string) sampleRead {
	var names, starts, patterns []string
	for _, column := range columns {
		names = append(names, column.SQL())
		starts = append(starts, fmt.Sprintf(`pg_catalog.substr(%s::pg_catalog.text COLLATE pg_catalog."C", 1, %d)`, column.SQL(), maxValueBytes))
	}
	for _, phrase := range phrases {
		patterns = append(patterns, "%"+likeEscapes.Replace(phrase)+"%")
	}
	from := fmt.Sprintf(`(SELECT %s FROM %s LIMIT %d) scanned
		WHERE pg_catalog.lower(%s) OPERATOR(pg_catalog.~~) ANY ($1::pg_catalog.text[])`,
		strings.Join(names, ", "), table.Qualified, rows, "pg_catalog.concat_ws('|', "+strings.Join(starts, ", ")+")")
	read := probeValues(valuesSQL(textsOf(columns), maxScanMatches, from), db.Array(patterns)).of(table)
	return sampleRead{valueRead: read, table: table, columns: columns}
}

// largeTables returns some of the tables whose samples are not all of their rows, the matches first.
func (f *finder) largeTables() (tables []*schema.Table) {
	consider := func(table *schema.Table) {
		if table == nil || len(tables) == maxLookupTables || f.Schema != "" && table.Schema != f.Schema {
			return
		}
		large := table.Rows > maxSampleRows
		if s := f.samples[table.OID]; s != nil && s.values != nil {
			large = s.partial
		}
		// A policy could make a lookup pass over any number of rows.
		if large && !table.RowSecurity && !slices.Contains(tables, table) && len(f.sampledColumns(table)) > 0 {
			tables = append(tables, table)
		}
	}
	for _, m := range f.ranking.Matches {
		consider(m.Table)
	}
	for _, table := range f.index.database.Tables {
		consider(table)
	}
	return tables
}

// indexLookups returns those that this call has not made. They are cheap, so every phrase gets them.
func (f *finder) indexLookups() (lookups []sampleRead) {
	phrases := f.ranking.Phrases()
	if len(phrases) == 0 || f.index == nil {
		return nil
	}
	for _, table := range f.largeTables() {
		if slices.Contains(f.lookedUp, table) {
			continue
		}
		f.lookedUp = append(f.lookedUp, table)
		for _, column := range f.sampledColumns(table) {
			if slices.Contains(table.Indexed, column.Name) {
				lookups = append(lookups, indexLookup(table, column, phrases))
			}
		}
	}
	return lookups
}

// scanLookups seeks the phrases that nothing else has accounted for, in as many whole columns as the budget allows.
func (f *finder) scanLookups() (lookups []sampleRead) {
	const maxArguments = 99
	phrases, cells := f.ranking.UnknownPhrases(), int64(maxScanCells)
	if len(phrases) == 0 {
		return nil
	}
	tables, chosen := f.largeTables(), map[*schema.Table][]*schema.Column{}
	for _, c := range f.scanOrder(tables) {
		if c.rows <= cells && len(chosen[c.table]) < maxArguments {
			chosen[c.table], cells = append(chosen[c.table], c.column), cells-c.rows
		}
	}
	for _, table := range tables {
		if chosen[table] == nil {
			continue
		}
		rows, estimated := f.scanRows(table)
		scan := scanLookup(table, chosen[table], int(rows), phrases)
		if lookups = append(lookups, scan); estimated && len(scan.columns) == len(f.sampledColumns(table)) {
			f.wholeScans = append(f.wholeScans, scan)
		}
	}
	return lookups
}

type scanColumn struct {
	table  *schema.Table
	column *schema.Column
	rows   int64
	// doubts counts the reasons to think that the value is elsewhere.
	doubts int
}

// scanOrder returns the tables' columns, the likeliest to hold an unknown value first, and among those the cheapest.
func (f *finder) scanOrder(tables []*schema.Table) (order []scanColumn) {
	for _, table := range tables {
		rows, _ := f.scanRows(table)
		columns, codes := f.sampledColumns(table), cmp.Or(f.samples[table.OID], &sample{}).codes
		if rows*int64(len(columns)) > 2*maxScanCells {
			continue // One column of it takes as many pages to read as all.
		}
		for _, column := range columns {
			c := scanColumn{table: table, column: column, rows: rows}
			if !slices.ContainsFunc(f.ranking.Matches, func(m search.Match) bool { return m.Table == table }) {
				c.doubts++
			}
			if slices.ContainsFunc(codes, func(list search.ColumnValues) bool { return list.Column == column.Name }) {
				c.doubts++ // A sample misses only a rare code.
			}
			order = append(order, c)
		}
	}
	slices.SortStableFunc(order, func(a, b scanColumn) int { return cmp.Or(a.doubts-b.doubts, cmp.Compare(a.rows, b.rows)) })
	return order
}

// scanRows returns how many rows should be all of a table, whose estimate may be a little old, or missing.
func (f *finder) scanRows(table *schema.Table) (rows int64, estimated bool) {
	rows, columns := table.Rows+table.Rows/8, int64(len(f.sampledColumns(table)))
	if s := f.samples[table.OID]; table.Rows <= 0 || s != nil && rows*columns < int64(s.cells) {
		return maxScanCells / 2 / columns, false
	}
	return rows, true
}

func (f *finder) keepLookups(lookups []sampleRead) {
	for _, l := range lookups {
		if l.failed() {
			continue
		}
		// An index gives the next value whatever is sought, which is no reason to rank again.
		if found := []*search.Values{l.indexed()}; f.ranking.Mentioned(found) != nil {
			f.lookedUpValues[l.table], f.changed = append(f.lookedUpValues[l.table], found...), true
		}
	}
}
