package joins

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/words"
)

// MayReferTo tells, from names alone, whether a new table could change which keys are inferred out of another.
// It errs towards yes, but sees only the first column, and so misses a key to a later one such as products.sku.
func MayReferTo(from *schema.Table, name, firstColumn string) bool {
	to := &named{words: tableWords(&schema.Table{Name: name})}
	to.forms = singulars(strings.Join(to.words, ""))
	names := strings.Join(to.forms, " ") + " " + strings.Join(words.Split(firstColumn), "")
	isNamed := func(tail string) bool {
		return markers[tail] == unmarked && (abbreviates(tail, to.words) ||
			slices.ContainsFunc(singulars(tail), func(form string) bool { return len(form) > 1 && strings.Contains(names, form) }))
	}
	prefix := columnPrefix(from)
	for _, column := range from.Columns {
		for _, r := range referencesIn(column.Name[len(prefix):]) {
			if family(column) != "" && slices.ContainsFunc(r.tails(), isNamed) {
				return true
			}
		}
	}
	return slices.ContainsFunc(slices.Concat(accountTables, staffTables), to.endsWith)
}

// HasUnmatchedReference reports whether a table has a column that is named like a reference and is in no key.
func (g *Graph) HasUnmatchedReference(table *schema.Table) bool {
	keys := g.KeysFrom(table)
	return slices.ContainsFunc(table.Columns, func(column *schema.Column) bool {
		if slices.Equal(table.PrimaryKey, []string{column.Name}) ||
			slices.ContainsFunc(keys, func(key *schema.Key) bool { return slices.Contains(key.SourceColumns, column.Name) }) {
			return false
		}
		return slices.ContainsFunc(referencesIn(column.Name), func(r reference) bool {
			return r.marker != unmarked && r.marker != byName || isNaturalKey(column, r)
		})
	})
}
