package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
	"github.com/pgreadonly/pgreadonly/internal/secret"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	// maxValueBytes tells a name or a code from prose. The server need not unpack a value to apply it.
	maxValueBytes = 150
	// A sample has at most this many rows, and of a wide table fewer.
	maxSampleRows, maxSampleCells = 20_000, 40_000
	// maxCodeRows is enough to find code lists.
	maxCodeRows      = 1000
	maxSampleColumns = 200
)

// valueRead is a bounded read of the distinct texts of some expressions. Its reads go in a round trip.
type valueRead struct {
	reads []db.Read
	// found has a row for each expression, unless the read failed. A value that is too long is nil.
	found []struct {
		Rows   int
		Values []*string
	}
}

// valuesSQL reads at most maxRows of each of the FROM items, which are one table's.
func valuesSQL(expressions []string, maxRows int, from ...string) string {
	var texts, lists, parts []string
	for i, expression := range expressions {
		texts = append(texts, fmt.Sprintf(`(%s)::pg_catalog.text COLLATE pg_catalog."C" AS v%d`, expression, i))
		lists = append(lists, fmt.Sprintf(`pg_catalog.json_agg(DISTINCT CASE WHEN pg_catalog.octet_length(v%[1]d)
			OPERATOR(pg_catalog.<=) %[2]d THEN v%[1]d END) FILTER (WHERE v%[1]d IS NOT NULL)`, i, maxValueBytes))
	}
	for _, item := range from {
		parts = append(parts, fmt.Sprintf("(SELECT %s FROM %s LIMIT %d)", strings.Join(texts, ", "), item, maxRows))
	}
	return fmt.Sprintf("SELECT pg_catalog.count(*), pg_catalog.unnest(ARRAY[%s]) FROM (%s) sample",
		strings.Join(lists, ", "), strings.Join(parts, " UNION ALL "))
}

func probeValues(sql string, args ...[]byte) *valueRead {
	r := &valueRead{}
	if statement, err := sqlguard.Trust(sql); err == nil {
		r.reads = []db.Read{db.Probe(&r.found, statement, args...)}
	}
	return r
}

// of says which relation of the index is read. Whether a table is a view need not be asked again.
func (r *valueRead) of(table *schema.Table) *valueRead {
	if r.reads != nil && strings.HasSuffix(table.Kind, "table") && !table.Internal {
		r.reads[0] = r.reads[0].OfTable()
	}
	return r
}

func (r *valueRead) failed() bool { return r.found == nil }

// rows returns how many rows were read.
func (r *valueRead) rows() int { return r.found[0].Rows }

// values returns one expression's texts in order, and whether none was left out for its length.
func (r *valueRead) values(i int) (values []string, all bool) {
	for _, value := range r.found[i].Values {
		if value != nil {
			values = append(values, *value)
		}
	}
	return values, len(values) == len(r.found[i].Values)
}

// sampleRead reads the text columns of a table that the caller may see.
type sampleRead struct {
	*valueRead
	table   *schema.Table
	columns []*schema.Column
	// limit is the number of rows at which the table may have more.
	limit int
}

// sampledColumns returns none where a read may take any time or have any effect, as of a foreign table.
func (c Catalog) sampledColumns(table *schema.Table) []*schema.Column {
	if !table.Stored || table.Internal {
		return nil
	}
	columns := slices.DeleteFunc(slices.Clone(table.Columns), func(column *schema.Column) bool {
		return !column.Text && !isTextArray(column) || c.DB.Secrets().Hides(table.Schema, table.Name, column.Name, column.Base)
	})
	return columns[:min(len(columns), maxSampleColumns)]
}

func isTextArray(column *schema.Column) bool {
	return column.Base == "text[]" || column.Base == "character varying[]"
}

// elementSeparator is ASCII's unit separator.
const elementSeparator = 31

// textsOf returns the expressions by which columns are read.
func textsOf(columns []*schema.Column) []string {
	texts := make([]string, len(columns))
	for i, column := range columns {
		if texts[i] = column.SQL(); isTextArray(column) {
			texts[i] = fmt.Sprintf("pg_catalog.array_to_string(%s, pg_catalog.chr(%d))", texts[i], elementSeparator)
		}
	}
	return texts
}

// sampleValues returns a read that has no reads, and has failed, if the table has no column to read.
func (c Catalog) sampleValues(table *schema.Table, maxRows int) sampleRead {
	s := sampleRead{valueRead: &valueRead{}, table: table, columns: c.sampledColumns(table)}
	if len(s.columns) == 0 {
		return s
	}
	s.limit = min(maxRows, maxSampleCells/len(s.columns)) + 1
	from := []string{table.Qualified}
	if table.Rows > 2*int64(s.limit) {
		// The first rows of a large table are its oldest, so half are from pages all over it.
		s.limit /= 2
		from = append(from, fmt.Sprintf("%s TABLESAMPLE pg_catalog.system (%g) REPEATABLE (0)", table.Qualified, 90*float64(s.limit)/float64(table.Rows)))
	}
	s.valueRead = probeValues(valuesSQL(textsOf(s.columns), s.limit, from...)).of(table)
	return s
}

// partial reports whether the table may have rows that a successful read did not reach.
func (s sampleRead) partial() bool { return s.rows() >= s.limit }

// plainValues is values with arrays taken apart, and without JSON documents, which may have a secret inside.
func (s sampleRead) plainValues(i int) (values []string, all bool) {
	values, _ = s.values(i)
	values = slices.DeleteFunc(values, func(value string) bool { return strings.Contains(value, `":`) })
	if all = len(values) == len(s.found[i].Values); isTextArray(s.columns[i]) {
		joined := strings.Join(values, string(rune(elementSeparator)))
		values = slices.Compact(slices.Sorted(strings.FieldsFuncSeq(joined, func(r rune) bool { return r == elementSeparator })))
	}
	return values, all
}

// codes returns the short code lists that the read found.
func (s sampleRead) codes() (codes []search.ColumnValues) {
	const maxCodes, maxCodeBytes, maxLookupWidth = 12, 160, 3
	// A narrow table of few rows is a code list itself, though no value repeats, unless it holds settings with a secret.
	isLookup := len(s.table.Columns) <= maxLookupWidth
	for i := range s.found {
		if values, _ := s.values(i); len(values) <= maxCodes {
			isLookup = isLookup && !slices.ContainsFunc(values, func(value string) bool { return secret.Looks(value, "text") })
		}
	}
	for i := range s.found {
		values, all := s.plainValues(i)
		bytes := len(strings.Join(values, ""))
		if all && (isLookup || 2*len(values) <= s.rows()) && len(values) <= maxCodes && bytes > 0 && bytes <= maxCodeBytes {
			codes = append(codes, search.ColumnValues{Column: s.columns[i].Name, Values: values})
		}
	}
	return codes
}
