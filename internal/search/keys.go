package search

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

var identifierWords = []string{"id", "key", "code", "no", "uuid"}

// Keys returns the keys among the matches' tables. Where none leads from one needed table to another, a column that
// both have is inferred to join them: lakes and rivers meet in a country that has no table.
func (x *Index) Keys(query Query, matches []Match) (keys []*schema.Key) {
	r := &ranker{Index: x, Query: query}
	group := map[*schema.Table]int{}
	for i, m := range matches {
		group[m.Table] = i + 1
	}
	join := func(key *schema.Key) {
		keys = append(keys, key)
		from, to := group[key.Source], group[key.Target]
		for table := range group {
			if group[table] == from {
				group[table] = to
			}
		}
	}
	matches = slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.Table == nil })
	for _, m := range matches {
		for _, key := range r.keys(m.Table) {
			if key.Source == m.Table && group[key.Target] > 0 {
				join(key)
			}
		}
	}
	for i, a := range matches {
		for _, b := range matches[:i] {
			if !a.Needed || !b.Needed || group[a.Table] == group[b.Table] || a.Table.Schema != b.Table.Schema {
				continue
			}
			for _, column := range a.Table.Columns {
				if names := []string{column.Name}; r.shares(a.Table, b.Table, column) {
					join(&schema.Key{Source: a.Table, Target: b.Table, SourceColumns: names, TargetColumns: names, Inferred: true})
				}
			}
		}
	}
	return keys
}

// shares reports whether a column of a is also b's, and either identifies something or is asked about and has
// values in common.
func (r *ranker) shares(a, b *schema.Table, column *schema.Column) bool {
	other, parts := b.Column(column.Name), tokens(column.Name)
	if other == nil || other.Base != column.Base || len(parts) == 0 {
		return false
	}
	if len(parts) > 1 && slices.Contains(identifierWords, parts[len(parts)-1]) {
		// A column that has a key of its own, or had one that the data refuted, needs no guess.
		refers := func(key *schema.Key) bool { return slices.Contains(key.SourceColumns, column.Name) }
		return !slices.ContainsFunc(slices.Concat(r.Graph.KeysFrom(a), r.Graph.KeysFrom(b)), refers)
	}
	if parts[len(parts)-1] == "name" {
		parts = parts[:len(parts)-1]
	}
	return len(parts) > 0 && r.Question.has(parts[len(parts)-1]) && overlap(r.Values[a], r.Values[b], column.Name)
}

// overlap reports whether two tables have in common a third of the fewer values of a column.
func overlap(a, b []*Values, column string) bool {
	ours, theirs, common := valuesOf(a, column), valuesOf(b, column), 0
	for value := range ours {
		if theirs[value] {
			common++
		}
	}
	return common > 0 && 3*common >= min(len(ours), len(theirs))
}

func valuesOf(sets []*Values, column string) map[string]bool {
	values := map[string]bool{}
	for _, v := range sets {
		for i, e := range v.entries {
			if v.columns[e.column] == column {
				values[v.value(i)] = true
			}
		}
	}
	return values
}
