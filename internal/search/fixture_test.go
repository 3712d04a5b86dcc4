package search_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

type fixture struct {
	*search.Index
	query search.Query
}

// build takes tables as "schema.name column number# column>target column=value|value", with ~ for a space in a value.
// A target must come earlier, and is referred to by its first column.
func build(definitions ...string) fixture {
	database, values, byName := &schema.Database{}, map[*schema.Table][]*search.Values{}, map[string]*schema.Table{}
	for i, definition := range definitions {
		fields := strings.Fields(definition)
		table := &schema.Table{OID: uint32(i + 1), Schema: "public", Name: fields[0], Kind: "table", Stored: true, Rows: 10}
		if home, name, ok := strings.Cut(fields[0], "."); ok {
			table.Schema, table.Name = home, name
		}
		table.SQL = table.Name
		for _, field := range fields[1:] {
			field, stored, hasValues := strings.Cut(strings.ReplaceAll(field, "~", " "), "=")
			name, target, isKey := strings.Cut(field, ">")
			column := &schema.Column{Name: strings.TrimSuffix(name, "#")}
			if isKey || column.Name != name {
				column.Base = "integer"
			}
			table.Columns = append(table.Columns, column)
			if isKey {
				to := byName[target]
				database.Keys = append(database.Keys, schema.Key{Source: table, Target: to, SourceColumns: []string{name}, TargetColumns: to.PrimaryKey})
			}
			if hasValues {
				values[table] = append(values[table], search.NewValues([]search.ColumnValues{{Column: name, Values: strings.Split(stored, "|")}}))
			}
		}
		table.PrimaryKey = []string{table.Columns[0].Name}
		database.Tables, byName[fields[0]] = append(database.Tables, table), table
	}
	return fixture{new(search.Builder).Build(database), search.Query{Graph: joins.NewGraph(database.Keys), Values: values, Limit: 20}}
}

func (f *fixture) rank(t testing.TB, question string) search.Ranking {
	t.Helper()
	f.query.Question = search.Parse(question)
	ranking, err := f.Rank(t.Context(), f.query)
	if err != nil {
		t.Fatal(err)
	}
	return ranking
}

func names(matches []search.Match) (names []string) {
	for _, m := range matches {
		names = append(names, strings.TrimPrefix(m.Table.Schema+"."+m.Table.Name, "public."))
	}
	return names
}

// wantFirst checks which tables lead the ranking, in any order.
func (f *fixture) wantFirst(t *testing.T, question string, want ...string) {
	t.Helper()
	got := names(f.rank(t, question).Matches)
	if !slices.Equal(slices.Sorted(slices.Values(got[:min(len(got), len(want))])), slices.Sorted(slices.Values(want))) {
		t.Errorf("%q ranks %v, want first %v", question, got, want)
	}
}
