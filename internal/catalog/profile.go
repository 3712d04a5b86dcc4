package catalog

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	maxProfiledColumns = 100
	maxProfiledRows    = 30_000
	// maxProfiledValues takes fewer rows from a wide table.
	maxProfiledValues = 300_000
	// maxListedValues is how many values, or keys of documents, are few enough to list them all.
	maxListedValues = 25
	maxCommonest    = 5
	// MaxProfileValue is how many characters of a value a profile shows.
	MaxProfileValue = 60
)

// Profile sums up the first columns of a table, or of a sample of its rows.
type Profile struct {
	// Percent is how many of the table's pages were read, at random. Capped means that the read then stopped early.
	Percent float64
	Capped  bool
	Rows    int64
	// Columns has nil for one that is hidden.
	Columns []*ColumnProfile
}

// ColumnProfile sums up one column. Its texts have one character more than MaxProfileValue if they are cut.
type ColumnProfile struct {
	Rows, Nulls, Distinct int64
	// AnyCut means that some values were compared by their start.
	AnyCut   bool
	Min, Max *string
	// Commonest holds every value if there are few, or else the most frequent that repeat. Keys does so for documents.
	Commonest, Keys []Count
	// DelimitedRows hold a character that may part a list, and Delimited has some of their values.
	DelimitedRows int64
	Delimited     []string
}

// Count says how many rows hold a value or a key.
type Count struct {
	Text string
	Rows int64
	// Among is the number of distinct keys.
	Among int64
}

// Delimiter returns what parts the items if the column's text is a list, or else "".
func (c *ColumnProfile) Delimiter() string {
	if c.DelimitedRows*20 < c.Rows-c.Nulls {
		return ""
	}
	return delimiterOf(c.Delimited)
}

// profileRead reads a bounded number of rows of the columns that are shown.
type profileRead struct {
	table   *ReadableTable
	shown   []int
	limit   int
	percent float64
	figures []ColumnProfile
}

func newProfileRead(table *ReadableTable, hidden []bool) *profileRead {
	r := &profileRead{table: table, percent: 100}
	for i := range min(len(table.Columns), maxProfiledColumns) {
		if !hidden[i] {
			r.shown = append(r.shown, i)
		}
	}
	r.limit = min(maxProfiledRows, maxProfiledValues/max(len(r.shown), 1))
	if table.estimatedRows > float64(r.limit) {
		// Aiming at half the limit keeps LIMIT from cutting the sample off before the table's last pages.
		r.percent = 100 * float64(r.limit) / 2 / table.estimatedRows
	}
	return r
}

func (r *profileRead) reads() ([]db.Read, error) {
	if r.shown == nil {
		return nil, nil
	}
	statement, err := sqlguard.Trust(r.table.profileSQL(r.shown, r.percent, r.limit+1))
	return []db.Read{db.Select(&r.figures, statement)}, err
}

func (r *profileRead) result() *Profile {
	p := &Profile{Percent: r.percent, Columns: make([]*ColumnProfile, min(len(r.table.Columns), maxProfiledColumns))}
	for i, figures := range r.figures {
		p.Columns[r.shown[i]] = figures.trimmed(r.table.Columns[r.shown[i]])
		p.Rows, p.Capped = figures.Rows, figures.Rows > int64(r.limit)
	}
	return p
}

func holdsSecret(text string) bool { return db.HoldsKey([]byte(text), db.IsSecretKey) }

// trimmed drops the counts that would say little, and the values that would say too much.
func (c *ColumnProfile) trimmed(column ReadableColumn) *ColumnProfile {
	once := func(count Count) bool { return count.Rows == 1 }
	// The start of an embedding or of a document does not tell it from another.
	long := !column.hasOrder() && slices.ContainsFunc(c.Commonest, func(count Count) bool { return len(count.Text) > MaxProfileValue })
	if c.Distinct > maxListedValues || long {
		c.Commonest = slices.DeleteFunc(c.Commonest[:min(len(c.Commonest), maxCommonest)], once)
	}
	if slices.ContainsFunc(c.Commonest, func(count Count) bool { return holdsSecret(count.Text) }) {
		c.Commonest = nil
	}
	if c.Min != nil && (holdsSecret(*c.Min) || holdsSecret(*c.Max)) {
		c.Min, c.Max = nil, nil
	}
	if len(c.Keys) > 0 && c.Keys[0].Among > maxListedValues && !once(c.Keys[0]) {
		c.Keys = slices.DeleteFunc(c.Keys, once)
	}
	return c
}

func (t *ReadableTable) profileSQL(shown []int, percent float64, limit int) string {
	var selected, summaries []string
	for _, i := range shown {
		column, value, keys := t.Columns[i], "c"+strconv.Itoa(i), "NULL::pg_catalog.text[]"
		// A value that has an order of its own, as citext or numeric has, is compared whole.
		whole := column.hasOrder() && !column.isPlainText()
		if whole {
			selected = append(selected, column.Quoted+" AS "+value)
		} else {
			selected = append(selected, t.bounded(column)+" AS "+value)
		}
		if column.isDocument() {
			keys = "k" + strconv.Itoa(i)
			selected = append(selected, t.keysOf(column)+" AS "+keys)
		}
		summaries = append(summaries, strings.NewReplacer(
			":column", value, ":keys", keys,
			":whole", t.printed("value", MaxSampleValue), ":shown", t.printed("value", MaxProfileValue),
			":has_order", strconv.FormatBool(column.hasOrder()), ":may_be_cut", strconv.FormatBool(!whole),
			":is_text", strconv.FormatBool(column.isString()), ":is_document", strconv.FormatBool(column.isDocument()),
			":max_length", strconv.Itoa(MaxSampleValue), ":max_listed", strconv.Itoa(maxListedValues),
		).Replace(sqlFile("profile_column")))
	}
	sampling := ""
	if percent < 100 {
		sampling = fmt.Sprintf(" TABLESAMPLE pg_catalog.system (%g)", percent)
	}
	return fmt.Sprintf("WITH sample AS MATERIALIZED (SELECT %s FROM %s%s LIMIT %d)\n%s",
		strings.Join(selected, ", "), t.Qualified, sampling, limit, strings.Join(summaries, "UNION ALL\n"))
}

// keysOf selects the first keys of a whole document, if it is an object.
func (t *ReadableTable) keysOf(column ReadableColumn) string {
	const maxKeys = 200
	kind, document := strings.TrimSuffix(column.Output, "_out"), column.Quoted
	if kind == "json" {
		// json, unlike jsonb, stores escapes that text cannot hold, and fails only when it is taken apart.
		unreadable := `\\u[0-9a-f]{4}`
		if t.Encoding == "UTF8" {
			unreadable = `\\u(0000|d[89a-f][0-9a-f]{2})`
		}
		document = fmt.Sprintf(`pg_catalog.regexp_replace(%s::pg_catalog.text, '%s', '\\u003f', 'gi')::pg_catalog.json`, document, unreadable)
	}
	return fmt.Sprintf(`CASE WHEN pg_catalog.%[1]s_typeof(%[2]s) OPERATOR(pg_catalog.=) 'object'
		THEN ARRAY(SELECT %[3]s FROM pg_catalog.%[1]s_object_keys(%[2]s) key LIMIT %[4]d) END`,
		kind, document, t.start("key", MaxProfileValue), maxKeys)
}
