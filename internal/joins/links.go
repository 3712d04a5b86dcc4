package joins

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// isNamedFor reports whether a table's name holds another's, or the start of its last word: partsupp is named for
// part and for supplier, and hero_power for superhero.
func isNamedFor(table, other *schema.Table) bool {
	own, theirs := tableWords(table), tableWords(other)
	if len(theirs) == 0 {
		return false
	}
	name, last := strings.Join(own, ""), theirs[len(theirs)-1]
	return slices.ContainsFunc(singulars(last), func(form string) bool {
		return len(form) > 2 && strings.Contains(name, form[:min(len(form), minTail)]) ||
			slices.ContainsFunc(own, func(word string) bool { return word == form || len(word) >= minTail && strings.HasSuffix(form, word) })
	})
}

// keysToLinks finds the two-column keys to link tables: a line that has a part and a supplier refers to partsupp.
// It leaves alone a table that declares either of the two keys, since it would have declared this one too.
func keysToLinks(tables []*schema.Table, declaredOn map[*schema.Table][]*schema.Key, inferred []schema.Key) (keys []schema.Key) {
	const maxKeys = 16 // Pairs grow as the square.
	type ends [2]*schema.Table
	pairsIn := func(keys []*schema.Key, visit func(a, b *schema.Key)) {
		for _, a := range keys[:min(len(keys), maxKeys)] {
			for _, b := range keys[:min(len(keys), maxKeys)] {
				if a.Target != b.Target && len(a.SourceColumns) == 1 && len(b.SourceColumns) == 1 {
					visit(a, b)
				}
			}
		}
	}
	columns := func(a, b *schema.Key) []string { return []string{a.SourceColumns[0], b.SourceColumns[0]} }
	inferredOn := bySource(inferred)
	links := map[ends][]*schema.Table{}
	for _, table := range tables {
		if len(table.PrimaryKey) == 2 && len(table.Columns) > 2 {
			pairsIn(slices.Concat(declaredOn[table], inferredOn[table]), func(a, b *schema.Key) {
				if slices.Equal(table.PrimaryKey, columns(a, b)) && isNamedFor(table, a.Target) && isNamedFor(table, b.Target) {
					links[ends{a.Target, b.Target}] = append(links[ends{a.Target, b.Target}], table)
				}
			})
		}
	}
	for _, table := range tables {
		pairsIn(inferredOn[table], func(a, b *schema.Key) {
			found := links[ends{a.Target, b.Target}]
			// A table with only those two as its key is another link, and one that is an end is not a detail of the pair.
			if len(found) == 1 && a.Target != table && b.Target != table && len(table.PrimaryKey) > 1 && !isUnique(table, columns(a, b)) {
				keys = append(keys, schema.Key{Source: table, SourceColumns: columns(a, b), Target: found[0], TargetColumns: found[0].PrimaryKey, Inferred: true})
			}
		})
	}
	return keys
}

func bySource(keys []schema.Key) map[*schema.Table][]*schema.Key {
	grouped := map[*schema.Table][]*schema.Key{}
	for i, key := range keys {
		grouped[key.Source] = append(grouped[key.Source], &keys[i])
	}
	return grouped
}

// isUnique reports whether no two rows of a table, or of those that inherit from it, agree in these columns.
func isUnique(table *schema.Table, columns []string) bool {
	covers := func(key []string) bool { return len(key) > 0 && isSubset(key, columns) }
	return !table.HasChildren && (covers(table.PrimaryKey) || slices.ContainsFunc(table.Unique, covers))
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}
