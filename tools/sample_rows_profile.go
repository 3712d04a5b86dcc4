package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// profile is what sample_rows says about a table's columns.
type profile struct {
	// Exact means that every row that the role sees, and every value, was read whole.
	Exact   bool   `json:"exact"`
	Basis   string `json:"basis"`
	Rows    int64  `json:"rows"`
	Columns []any  `json:"columns"`
}

type columnProfile struct {
	Name      string          `json:"name"`
	NullShare json.Number     `json:"nullShare"`
	Distinct  int64           `json:"distinct"`
	Min       json.RawMessage `json:"min,omitempty"`
	Max       json.RawMessage `json:"max,omitempty"`
	// Commonest and Keys hold pairs of a value and its count.
	Commonest     [][2]any `json:"commonest,omitempty"`
	Keys          [][2]any `json:"keys,omitempty"`
	MoreKeys      int64    `json:"moreKeys,omitempty"`
	ListDelimiter string   `json:"listDelimiter,omitempty"`
}

type hiddenColumn struct {
	Name   string `json:"name"`
	Values string `json:"values"`
}

// addProfile puts on the page as many of the profile's columns as fit in room.
func addProfile(p *page, table *catalog.ReadableTable, sample catalog.Sample, room int) {
	const notes = 300
	shown := profile{Rows: sample.Profile.Rows, Columns: []any{}}
	shown.Basis, shown.Exact = basisOf(sample.Profile, table)
	room -= len(encode(shown)) + notes
	for i, figures := range sample.Profile.Columns {
		var column any = hiddenColumn{table.Columns[i].Name, secret.Placeholder}
		cut := false
		if figures != nil {
			column, cut = profileOf(table.Columns[i].Name, sample.Types[i], figures)
		}
		if room -= len(encode(column)) + len(","); room < 0 {
			break
		}
		shown.Columns, sample.CutValues = append(shown.Columns, column), sample.CutValues || cut
	}
	if p.Profile = shown; len(shown.Columns) < len(table.Columns) {
		p.leaveOut("The profile covers the first %d columns; query for the others.", len(shown.Columns))
	}
}

// basisOf says which rows a profile describes.
func basisOf(p *catalog.Profile, table *catalog.ReadableTable) (basis string, exact bool) {
	switch filtered := table.RowSecurity != catalog.AllRows; {
	case !slices.ContainsFunc(p.Columns, func(c *catalog.ColumnProfile) bool { return c != nil }):
		return "no columns", false
	case filtered && p.Capped:
		basis = "the first rows that row security shows this role"
	case filtered:
		basis, exact = "the rows that row security shows this role", true
	case p.Percent < 100 && p.Capped:
		basis = "the first rows of random pages"
	case p.Percent < 100:
		basis = fmt.Sprintf("a random %s%% of the table's pages", significant(p.Percent, 2))
	case p.Capped:
		basis = "the first rows"
	default:
		basis, exact = "all rows", true
	}
	if slices.ContainsFunc(p.Columns, func(c *catalog.ColumnProfile) bool { return c != nil && c.AnyCut }) {
		return fmt.Sprintf("%s, comparing long values by their first %d characters", basis, catalog.MaxSampleValue), false
	}
	return basis, exact
}

func profileOf(name string, columnType *db.Type, figures *catalog.ColumnProfile) (column columnProfile, anyCut bool) {
	value := func(text string) json.RawMessage {
		encoded, cut := columnType.AppendCut(nil, db.Text(text), catalog.MaxProfileValue)
		anyCut = anyCut || cut
		return encoded
	}
	// The share has enough digits that it reads 0 or 1 only when it is.
	share := significant(float64(figures.Nulls)/float64(max(figures.Rows, 1)), 5)
	column = columnProfile{Name: name, NullShare: json.Number(share), Distinct: figures.Distinct, ListDelimiter: figures.Delimiter()}
	if figures.Min != nil {
		column.Min, column.Max = value(*figures.Min), value(*figures.Max)
	}
	for _, count := range figures.Commonest {
		column.Commonest = append(column.Commonest, [2]any{value(count.Text), count.Rows})
	}
	for _, key := range figures.Keys {
		text, cut := db.Shorten(key.Text, catalog.MaxProfileValue)
		column.Keys, anyCut = append(column.Keys, [2]any{text, key.Rows}), anyCut || cut
		column.MoreKeys = key.Among - int64(len(column.Keys))
	}
	return column, anyCut
}

func significant(number float64, digits int) string {
	return strconv.FormatFloat(number, 'g', digits, 64)
}
