package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// sweep bounds how much a search reads of the tables that it does not show, in case one holds a value that it mentions.
type sweep struct{ tables, cells int }

var (
	fullSweep  = sweep{tables: 400, cells: 400_000}
	lightSweep = sweep{tables: 40, cells: 40_000}
)

// sweep returns the tables worth reading for this question. It is many at an identity's first search and for what
// looks like an unknown value, and for any other unknown word a few, so that all come round in time.
func (f *finder) sweep() []*schema.Table {
	if f.isFirstSearch() || f.ranking.UnknownValue || f.ranking.Unknown && f.ranking.Total == 0 {
		full := len(f.samples) >= maxSampledTables
		return fullSweep.choose(slices.DeleteFunc(f.sampleable(), func(t *schema.Table) bool {
			return f.isCurrent(t) || full && f.samples[t.OID] == nil
		}), f.samples)
	}
	if !f.ranking.Unknown {
		return nil
	}
	var outdated []*schema.Table
	for _, oid := range slices.Sorted(maps.Keys(f.samples)) {
		if table := f.index.table(oid); table != nil && !f.isCurrent(table) {
			outdated = append(outdated, table)
		}
	}
	return lightSweep.choose(outdated, f.samples)
}

func (f *finder) isFirstSearch() bool {
	return !f.Question.Empty() && !slices.Contains(f.swept, "") && !slices.Contains(f.swept, f.Schema)
}

// sampleable returns the tables that have values to read, the newest first.
func (f *finder) sampleable() (tables []*schema.Table) {
	seemEmpty := 0
	for _, table := range slices.Backward(f.index.database.Tables) {
		// In a large database only new tables are worth a look that the statistics do not call for.
		if table.Rows <= 0 && !table.RowSecurity && seemEmpty >= fullSweep.tables || f.Schema != "" && table.Schema != f.Schema {
			continue
		}
		if len(f.sampledColumns(table)) > 0 {
			if tables = append(tables, table); table.Rows <= 0 {
				seemEmpty++
			}
		}
	}
	return tables
}

// choose returns as many of the tables as the sweep allows: those read longest ago, and among them the smallest.
func (w sweep) choose(tables []*schema.Table, known map[uint32]*sample) []*schema.Table {
	generation := func(t *schema.Table) int { return cmp.Or(known[t.OID], &sample{}).generation }
	cells := func(t *schema.Table) int {
		if s := known[t.OID]; s != nil && s.cells > 0 {
			return s.cells
		}
		return int(min(maxSampleCells, max(t.Rows, 0)*int64(len(t.Columns))/2))
	}
	// Tables that seem empty yield to those with rows, and a slow policy must not use up the others' time.
	cost := func(t *schema.Table) int {
		switch {
		case t.RowSecurity:
			return maxSampleCells + 1
		case cells(t) == 0 && len(tables) > w.tables:
			return maxSampleCells + 2
		}
		return cells(t)
	}
	slices.SortStableFunc(tables, func(a, b *schema.Table) int { return cmp.Or(generation(a)-generation(b), cost(a)-cost(b)) })
	for i, table := range tables {
		if w.cells -= cells(table); i == w.tables || w.cells < 0 {
			return tables[:i]
		}
	}
	return tables
}
