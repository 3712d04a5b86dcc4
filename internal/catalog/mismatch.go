package catalog

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/nearest"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	maxChecked    = 20
	maxMismatches = 4
	// maxComparedRows give their values to be ranked here. maxSearchedRows are only searched, by the database.
	maxComparedRows = 20_000
	maxSearchedRows = 1_000_000
	maxExamples     = 3
)

// Mismatch is a comparison whose string was not found in its column.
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
// It takes a round trip for each of the two, and every read is a probe: short, and never waiting for a lock.
func (c Catalog) Mismatches(ctx context.Context, tables StatementTables, comparisons []sqlguard.Comparison) []Mismatch {
	missing := c.unmatched(ctx, c.checkable(tables, comparisons))
	missing = missing[:min(len(missing), maxMismatches)]
	searches := make([]*valueSearch, len(missing))
	var quick, slow []db.Read
	for i, m := range missing {
		if !m.Hidden {
			searches[i] = newValueSearch(m)
			quick, slow = append(quick, searches[i].quick...), append(slow, searches[i].slow...)
		}
	}
	if quick != nil && c.DB.Fetch(ctx, append(quick, slow...)...) != nil {
		return nil
	}
	var found []Mismatch
	for i, m := range missing {
		if m.Hidden || searches[i].choose(&m) {
			found = append(found, m)
		}
	}
	return found
}

// checkable keeps the distinct comparisons of a known column's text.
func (c Catalog) checkable(tables StatementTables, comparisons []sqlguard.Comparison) (kept []Mismatch) {
	for _, comparison := range comparisons {
		table, column := tables.ColumnOf(comparison)
		// PostgreSQL's catalog holds the names of what the role may not read.
		if table == nil || table.Schema == "pg_catalog" || table.RowSecurity == NoRows || !comparesText(comparison, column) {
			continue
		}
		m := Mismatch{Comparison: comparison, Table: table, Column: column, Hidden: c.Hides(table, column, comparison.Keys...)}
		if len(kept) < maxChecked && !slices.ContainsFunc(kept, func(k Mismatch) bool { return k.Table == table && k.Condition() == m.Condition() }) {
			kept = append(kept, m)
		}
	}
	return kept
}

func comparesText(comparison sqlguard.Comparison, column ReadableColumn) bool {
	switch {
	case comparison.Operator == sqlguard.Contains:
		return column.ElementCategory == "S" && !comparison.Converted()
	case comparison.Keys != nil:
		return column.isDocument()
	}
	return column.IsString() || comparison.Converted() && column.hasOrder()
}

// Condition returns the comparison as SQL on its table alone.
func (m Mismatch) Condition() string { return m.Comparison.Condition(m.Column.Quoted) }

// unmatched drops the comparisons that a row satisfies. They run as the caller wrote them, so that the column's own
// idea of equality holds, as citext's does.
func (c Catalog) unmatched(ctx context.Context, candidates []Mismatch) (missing []Mismatch) {
	found := make([][]struct{ Found bool }, len(candidates))
	var probes []db.Read
	for i, m := range candidates {
		if !m.Hidden {
			probes = append(probes, probe(&found[i], "SELECT EXISTS (SELECT FROM "+m.Table.Qualified+" WHERE "+m.Condition()+")")...)
		}
	}
	if probes != nil && c.DB.Fetch(ctx, probes...) != nil {
		return nil
	}
	for i, m := range candidates {
		if m.Absent = len(found[i]) > 0 && !found[i][0].Found; m.Absent || len(found[i]) == 0 {
			missing = append(missing, m)
		}
	}
	return missing
}

// probe returns no read for text that the guard does not take.
func probe[T any](rows *[]T, sql string, args ...[]byte) []db.Read {
	statement, err := sqlguard.Trust(sql)
	if err != nil {
		return nil
	}
	return []db.Read{db.Probe(rows, statement, args...)}
}

// valueSearch gathers the stored values that one comparison may have meant.
type valueSearch struct {
	// The slow reads may use up the probes' time, so they go last.
	quick, slow []db.Read
	wanted      string

	first, neighbours, containing []struct{ Text string }
}

var (
	likeEscapes  = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)
	firstLetters = regexp.MustCompile(`(^|\s)\S`)
)

func newValueSearch(m Mismatch) *valueSearch {
	s := &valueSearch{wanted: m.String}
	pattern := "%" + likeEscapes.Replace(strings.TrimSpace(m.String)) + "%"
	if strings.HasSuffix(m.Operator, "LIKE") {
		s.wanted, pattern = strings.ReplaceAll(m.String, "%", ""), "%"+m.String+"%"
	}
	operand := m.Operand(m.Column.Quoted)
	if m.Operator == sqlguard.Contains {
		operand = "pg_catalog.unnest(" + operand + ")"
	}
	values := func(rows int) string {
		return fmt.Sprintf("(SELECT (%s)::pg_catalog.text FROM %s LIMIT %d) stored (value)", operand, m.Table.Qualified, rows)
	}
	const maxLength = 100
	shown := m.Table.start("value", maxLength)
	s.quick = probe(&s.first, fmt.Sprintf("SELECT %s FROM %s WHERE value IS NOT NULL GROUP BY 1 ORDER BY pg_catalog.count(*) DESC, 1", shown, values(maxComparedRows)))
	if m.Column.Indexed && m.Column.IsString() && !m.Converted() {
		s.quick = append(s.quick, s.readNeighbours(m, shown)...)
	}
	s.slow = probe(&s.containing, fmt.Sprintf(`SELECT %s FROM %s WHERE value ILIKE $1 COLLATE "default" LIMIT 50`, shown, values(maxSearchedRows)), db.Text(pattern))
	return s
}

// readNeighbours reads the values that stand next to the wanted one in the column's index, in each usual letter case.
func (s *valueSearch) readNeighbours(m Mismatch, shown string) []db.Read {
	var (
		branches []string
		args     [][]byte
	)
	lower := strings.ToLower(s.wanted)
	for _, spelling := range []string{s.wanted, lower, strings.ToUpper(lower), firstLetters.ReplaceAllStringFunc(lower, strings.ToUpper)} {
		args = append(args, db.Text(spelling))
		for _, side := range []string{">= $%[3]d ORDER BY t.%[1]s", "< $%[3]d ORDER BY t.%[1]s DESC"} {
			branch := "(SELECT %[1]s::pg_catalog.text FROM %[2]s t WHERE %[1]s " + side + " LIMIT 5)"
			branches = append(branches, fmt.Sprintf(branch, m.Column.Quoted, m.Table.Qualified, len(args)))
		}
	}
	return probe(&s.neighbours, "SELECT "+shown+" FROM ("+strings.Join(branches, " UNION ALL ")+") stored (value)", args...)
}

// choose fills in the values to show, and reports whether there is anything to say.
func (s *valueSearch) choose(m *Mismatch) bool {
	finder := nearest.To[string](s.wanted)
	var common []string
	for i, row := range slices.Concat(s.first, s.neighbours, s.containing) {
		if !m.Absent && row.Text == s.wanted {
			return false
		}
		if holdsSecret(row.Text) {
			continue
		}
		if finder.Offer(row.Text, row.Text); i < min(len(s.first), maxListedValues) {
			common = append(common, row.Text)
		}
	}
	switch m.Values = finder.Best(); {
	case finder.Same():
	case len(s.first) <= maxListedValues:
		m.Values = append(m.Values, slices.DeleteFunc(common, func(value string) bool { return slices.Contains(m.Values, value) })...)
	case !m.Absent:
		return false // Among many values, some are near to one that is stored too.
	case m.Values == nil:
		m.Values, m.Examples = common[:min(len(common), maxExamples)], true
	}
	return len(m.Values) > 0
}
