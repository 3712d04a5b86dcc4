package joins

import (
	"cmp"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// maxBridges is how many tables Connect puts between two.
const maxBridges = 2

// Connect returns the tables that it takes to join the given ones, and every key among them all. A table that no
// short path reaches stays apart. Where paths are as good, those between earlier tables win.
func (g *Graph) Connect(tables []*schema.Table, usable Filter) (bridges []*schema.Table, keys []*schema.Key) {
	type candidate struct {
		*trail
		from, to *schema.Table
		// isLink marks a table that is named for both ends, which says more than another way between them.
		isLink bool
	}
	var candidates []candidate
	for i, to := range tables {
		if i == 0 {
			continue
		}
		distances := g.distances(to, maxBridges+1, usable)
		for _, from := range tables[:i] {
			r := route{g, from, to, distances, usable}
			if shortest := r.shortest(); shortest != nil {
				candidates = append(candidates, candidate{shortest[0], from, to, false})
				if links := r.links(); links != nil {
					candidates = append(candidates, candidate{links[0], from, to, true})
				}
				if best := shortest[0]; best.lookups > 0 {
					if straighter := r.search(maxBridges+1, best.isBeatenBy); straighter != nil {
						candidates = append(candidates, candidate{straighter[0], from, to, false})
					}
				}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.lookups, b.lookups), cmp.Compare(a.length, b.length), cmp.Compare(a.doubt, b.doubt))
	})
	all, joined := slices.Clone(tables), groups{}
	for _, c := range candidates {
		if joined.root(c.from) == joined.root(c.to) && !c.isLink {
			continue
		}
		for _, hop := range c.path().Hops {
			if joined.merge(hop.From(), hop.To()); !slices.Contains(all, hop.To()) {
				all = append(all, hop.To())
			}
		}
	}
	for _, table := range all {
		for _, key := range g.KeysFrom(table) {
			if slices.Contains(all, key.Target) && usable.allows(key) {
				keys = append(keys, key)
			}
		}
	}
	return all[len(tables):], keys
}

// groups holds, for each table that is joined to others, one of them that is nearer to the group's root.
type groups map[*schema.Table]*schema.Table

func (g groups) root(table *schema.Table) *schema.Table {
	for g[table] != nil {
		table = g[table]
	}
	return table
}

func (g groups) merge(a, b *schema.Table) {
	if a, b = g.root(a), g.root(b); a != b {
		g[a] = b
	}
}
