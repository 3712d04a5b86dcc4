package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const maxChecked, maxMismatches = 20, 4

// Mismatch is a comparison whose literal was not found in its column.
type Mismatch struct {
	sqlguard.Comparison
	Table  *ReadableTable
	Column ReadableColumn
	// Hidden means that the column looks secret, and was not read.
	Hidden bool
	// Absent means that no row matches. Otherwise the search for one ran out of time.
	Absent bool
	// Values are stored ones: the nearest, then all the others if there are few. Examples says that none is near.
	Values   []string
	Examples bool
}

// Mismatches finds the comparisons that no row satisfies, and the stored values that they may have meant.
// Every read is a probe: short, and never waiting for a lock.
func (c Catalog) Mismatches(ctx context.Context, tables StatementTables, comparisons []sqlguard.Comparison) []Mismatch {
	missing := c.unmatched(ctx, c.checkable(tables, comparisons))
	missing = missing[:min(len(missing), maxMismatches)]
	var searches []*similarValues
	for i := range missing {
		if !missing[i].Hidden {
			searches = append(searches, &similarValues{Mismatch: &missing[i]})
		}
	}
	for _, stage := range []func(*similarValues) []db.Read{(*similarValues).readFirst, (*similarValues).readFurther} {
		var probes []db.Read
		for _, search := range searches {
			probes = append(probes, stage(search)...)
		}
		c.tryProbes(ctx, probes)
	}
	for _, search := range searches {
		search.choose()
	}
	return slices.DeleteFunc(missing, func(m Mismatch) bool { return !m.Hidden && len(m.Values) == 0 })
}

// tryProbes drops the error, since a probe that did not run looks like one that gave up.
func (c Catalog) tryProbes(ctx context.Context, probes []db.Read) {
	if len(probes) > 0 {
		_ = c.DB.Fetch(ctx, probes...)
	}
}

// checkable keeps the distinct comparisons with a known column in which a guess may go wrong.
func (c Catalog) checkable(tables StatementTables, comparisons []sqlguard.Comparison) (kept []Mismatch) {
	for _, comparison := range comparisons {
		m := Mismatch{Comparison: comparison}
		m.Table, m.Column = tables.ColumnOf(comparison)
		// PostgreSQL's catalog holds the names of what the role may not read.
		if m.Table == nil || m.Table.Schema == "pg_catalog" || m.Table.RowSecurity == NoRows || !m.mayBeGuessed() {
			continue
		}
		m.Hidden = c.Hides(m.Table, m.Column, m.Keys...)
		if len(kept) < maxChecked && !slices.ContainsFunc(kept, func(k Mismatch) bool { return k.Table == m.Table && k.Condition() == m.Condition() }) {
			kept = append(kept, m)
		}
	}
	return kept
}

func (m Mismatch) mayBeGuessed() bool {
	switch {
	case m.Number:
		// An indexed number is a key, and a key that is not there is an answer.
		return m.Column.Category == "N" && !m.Column.Indexed && !m.Converted()
	case m.Operator == sqlguard.Contains:
		return m.Column.ElementCategory == "S" && !m.Converted()
	case m.Keys != nil:
		return m.Column.isDocument()
	}
	return m.Column.isString() || m.comparesMoment() || m.Converted() && m.Column.hasOrder()
}

func (m Mismatch) comparesMoment() bool {
	return strings.HasPrefix(m.Column.Output, "timestamp") && m.Operator == "="
}

// SeesPadding reports whether a pattern failed that has to match the blanks at the end of a char(n).
func (m Mismatch) SeesPadding() bool {
	return m.Absent && m.Column.Output == "bpcharout" && !m.Converted() && strings.HasSuffix(m.Operator, "LIKE") && !strings.HasSuffix(m.Literal, "%")
}

// Condition returns the comparison as SQL on its table alone.
func (m Mismatch) Condition() string { return m.Comparison.Condition(m.Column.Quoted) }

// unmatched drops the comparisons that a row satisfies. They run as the caller wrote them, so that the column's own
// idea of equality holds, as citext's does.
func (c Catalog) unmatched(ctx context.Context, candidates []Mismatch) (missing []Mismatch) {
	found := make([][]struct{ Found bool }, len(candidates))
	var probes []db.Read
	for i, m := range candidates {
		statement, err := sqlguard.Trust("SELECT EXISTS (SELECT FROM " + m.Table.Qualified + " WHERE " + m.Condition() + ")")
		if err == nil && !m.Hidden {
			probes = append(probes, db.Probe(&found[i], statement))
		}
	}
	c.tryProbes(ctx, probes)
	for i, m := range candidates {
		if m.Absent = len(found[i]) > 0 && !found[i][0].Found; m.Absent || len(found[i]) == 0 {
			missing = append(missing, m)
		}
	}
	return missing
}
