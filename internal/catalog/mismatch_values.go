package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/nearest"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	// maxComparedRows give their values to be ranked here. maxSearchedRows are only searched, by the database.
	maxComparedRows = 20_000
	maxSearchedRows = 1_000_000
	maxExamples     = 3
)

// similarValues gathers the stored values that a Mismatch may have meant.
type similarValues struct {
	*Mismatch
	wanted string
	// sources start with the table's first rows.
	sources []*valueRead
}

// readFirst reads what is quick on any size of table: its first rows, and the neighbours in an index.
func (s *similarValues) readFirst() []db.Read {
	if s.wanted = s.Literal; strings.HasSuffix(s.Operator, "LIKE") {
		s.wanted = strings.ReplaceAll(s.Literal, "%", "")
	}
	reads := s.read(s.stored(maxComparedRows))
	if !s.usesIndex() {
		return reads
	}
	var branches []string
	spellings := usualCases(s.wanted)
	for i := range spellings {
		for _, side := range []string{">= $%[3]d ORDER BY t.%[1]s", "< $%[3]d ORDER BY t.%[1]s DESC"} {
			branches = append(branches, fmt.Sprintf("(SELECT %[1]s FROM %[2]s t WHERE %[1]s "+side+" LIMIT 5)", s.Column.Quoted, s.Table.Qualified, i+1))
		}
	}
	return append(reads, s.read(strings.Join(branches, " UNION ALL "), spellings...)...)
}

// readFurther scans a large table, unless that is needless or has already proved too slow.
func (s *similarValues) readFurther() (reads []db.Read) {
	if first := s.sources[0]; first.failed() || first.rows() < maxComparedRows || !s.Absent || s.Number || s.rank().Same() {
		return nil
	}
	search := "SELECT * FROM (" + s.stored(maxSearchedRows) + `) stored (value) WHERE value::pg_catalog.text COLLATE "default" `
	if !s.usesIndex() {
		reads = s.read(search+"IN ($1, $2, $3, $4) LIMIT 1", usualCases(s.wanted)...)
	}
	part := s.Literal
	if !strings.HasSuffix(s.Operator, "LIKE") {
		part = likeEscapes.Replace(strings.TrimSpace(part))
	}
	return append(reads, s.read(search+"ILIKE $1 LIMIT 10", db.Text("%"+part+"%"))...)
}

var (
	likeEscapes  = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`)
	firstLetters = lazy.Regexp(`(^|\s)\S`)
)

func usualCases(text string) [][]byte {
	lower := strings.ToLower(text)
	return [][]byte{db.Text(text), db.Text(lower), db.Text(strings.ToUpper(text)), db.Text(firstLetters().ReplaceAllStringFunc(lower, strings.ToUpper))}
}

func (s *similarValues) usesIndex() bool {
	return s.Column.Indexed && !s.Converted() && s.Operator != sqlguard.Contains
}

// stored selects what the comparison tests, from the table's first rows.
func (s *similarValues) stored(rows int) string {
	operand := s.Operand(s.Column.Quoted)
	if s.Operator == sqlguard.Contains {
		operand = "pg_catalog.unnest(" + operand + ")"
	}
	return fmt.Sprintf("SELECT %s FROM %s LIMIT %d", operand, s.Table.Qualified, rows)
}

// read adds a query of one column as a source.
func (s *similarValues) read(query string, args ...[]byte) []db.Read {
	source := probeValues(valuesSQL([]string{"value"}, maxComparedRows, "("+query+") found (value)"), args...)
	s.sources = append(s.sources, source)
	return source.reads
}

func showable(sources ...*valueRead) (values []string) {
	for _, source := range sources {
		if !source.failed() {
			texts, _ := source.values(0)
			values = append(values, slices.DeleteFunc(texts, holdsSecret)...)
		}
	}
	return values
}

func (s *similarValues) rank() *nearest.Finder[string] {
	finder := nearest.To[string](s.wanted)
	for _, value := range showable(s.sources...) {
		finder.Offer(value, value)
	}
	return finder
}

// choose fills in the values to show. There are none if the literal is more likely right than wrong.
func (s *similarValues) choose() {
	all, first := showable(s.sources...), showable(s.sources[0])
	few := len(first) > 0 && len(first) <= maxListedValues
	switch finder := s.rank(); {
	case !s.Absent && slices.Contains(all, s.wanted):
	case s.Number:
		// A number can be a wrong guess only among codes, which repeat.
		if few && 2*len(first) <= s.sources[0].rows() {
			s.Values = nearest.Numbers(s.wanted, first)
		}
	case s.comparesMoment():
		// A day or a minute was compared with the instants inside it.
		all = slices.Compact(slices.Sorted(slices.Values(all)))
		all = slices.DeleteFunc(all, func(value string) bool { return !strings.HasPrefix(value, s.wanted) })
		s.Values = all[:min(len(all), maxExamples)]
	case finder.Same():
		s.Values = finder.Best()
	case few:
		near := finder.Best()
		s.Values = slices.Concat(near, slices.DeleteFunc(first, func(value string) bool { return slices.Contains(near, value) }))
	case !s.Absent: // Among many values, some are near to one that is stored too.
	case finder.Best() != nil:
		s.Values = finder.Best()
	default:
		s.Values, s.Examples = first[:min(len(first), maxExamples)], true
	}
}
