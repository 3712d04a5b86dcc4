package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var sizeQuery = query("size")

const (
	mostProfiledColumns = 100
	mostProfiledRows    = 30_000
	// mostProfiledValues takes fewer rows from a wide table.
	mostProfiledValues  = 300_000
	longestProfileValue = 60
)

// Profile sums up the columns of a table, or of a sample of it.
type Profile struct {
	// Exact means that every row and every value was read whole.
	Exact   bool            `json:"exact"`
	Basis   string          `json:"basis"`
	Rows    int64           `json:"rows"`
	Columns []ColumnProfile `json:"columns"`
	// CutValues says that a value shown ends in db.CutMark.
	CutValues bool `json:"-"`
}

// ColumnProfile sums up one column.
type ColumnProfile struct {
	Name      string          `json:"name"`
	NullShare json.Number     `json:"nullShare"`
	Distinct  int64           `json:"distinct"`
	Min       json.RawMessage `json:"min,omitempty"`
	Max       json.RawMessage `json:"max,omitempty"`
	// Commonest holds a value and its count for each of the most frequent values that repeat.
	Commonest [][2]any `json:"commonest,omitempty"`
}

type columnFigures struct {
	Rows, Nulls, Distinct int64
	AnyCut                bool
	Min, Max              *string
	Commonest             []string
	Counts                []int64
}

// Profile reads a bounded number of rows as the role, so that column grants and row security hold.
func (c Catalog) Profile(ctx context.Context, table Table) (*Profile, error) {
	width := min(len(table.Columns), mostProfiledColumns)
	if width == 0 {
		return &Profile{Basis: "no columns"}, nil
	}
	limit := min(mostProfiledRows, mostProfiledValues/width)
	var size []struct{ Rows float64 }
	if err := c.DB.Fetch(ctx, db.Into(&size, sizeQuery(), db.Integer(int64(table.OID)))); err != nil {
		return nil, err
	}
	// Aiming at half the limit keeps LIMIT from cutting the sample off before the table's last pages.
	percent := 100.0
	if len(size) == 1 && size[0].Rows > float64(limit) {
		percent = 100 * float64(limit) / 2 / size[0].Rows
	}
	statement, err := sqlguard.Trust(profileSQL(table, width, percent, limit+1))
	if err != nil {
		return nil, err
	}
	figures, err := db.Collect[columnFigures](ctx, c.DB, statement)
	if err != nil {
		return nil, err
	}
	types, err := c.DB.Types(ctx, table.ColumnTypes[:width])
	if err != nil {
		return nil, err
	}
	profile := &Profile{Exact: true, Basis: "all rows", Rows: figures[0].Rows}
	switch {
	case percent < 100 && profile.Rows > int64(limit):
		profile.Exact, profile.Basis = false, "the first rows of random pages"
	case percent < 100:
		profile.Exact, profile.Basis = false, fmt.Sprintf("a random %s%% of the table's pages", significant(percent, 2))
	case profile.Rows > int64(limit):
		profile.Exact, profile.Basis = false, "the first rows"
	}
	anyCut := false
	for i, f := range figures {
		profile.add(table.Columns[i], types[i], f)
		anyCut = anyCut || f.AnyCut
	}
	if anyCut {
		profile.Exact = false
		profile.Basis += fmt.Sprintf(", comparing long values by their first %d characters", longestSampleValue)
	}
	return profile, nil
}

func (p *Profile) add(name string, columnType *db.Type, f columnFigures) {
	encode := func(text string) json.RawMessage {
		value, cut := columnType.AppendCut(nil, db.Text(text), longestProfileValue)
		p.CutValues = p.CutValues || cut
		return value
	}
	column := ColumnProfile{Name: name, Distinct: f.Distinct, NullShare: share(f.Nulls, f.Rows)}
	if f.Min != nil {
		column.Min, column.Max = encode(*f.Min), encode(*f.Max)
	}
	for i, value := range f.Commonest {
		column.Commonest = append(column.Commonest, [2]any{encode(value), f.Counts[i]})
	}
	p.Columns = append(p.Columns, column)
}

// share has enough digits that it reads 0 or 1 only when it is.
func share(part, whole int64) json.Number {
	return json.Number(significant(float64(part)/float64(max(whole, 1)), 5))
}

func significant(number float64, digits int) string {
	return strconv.FormatFloat(number, 'g', digits, 64)
}

func profileSQL(table Table, width int, percent float64, limit int) string {
	selected, summaries := make([]string, width), make([]string, width)
	for i := range width {
		selected[i] = fmt.Sprintf("%s AS c%d", table.bounded(i), i)
		class := table.ColumnClasses[i]
		summaries[i] = strings.NewReplacer(
			":column", "c"+strconv.Itoa(i),
			":printed", table.printed("value"),
			":has_order", strconv.FormatBool(class == "ordered" || class == "text"),
			":may_be_cut", strconv.FormatBool(class != "ordered"),
			":longest", strconv.Itoa(longestSampleValue),
		).Replace(sqlFile("profile_column"))
	}
	sampling := ""
	if percent < 100 {
		sampling = fmt.Sprintf(" TABLESAMPLE pg_catalog.system (%g)", percent)
	}
	return fmt.Sprintf("WITH sample AS MATERIALIZED (SELECT %s FROM %s%s LIMIT %d)\n%s",
		strings.Join(selected, ", "), table.Qualified, sampling, limit, strings.Join(summaries, "UNION ALL\n"))
}
