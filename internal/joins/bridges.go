package joins

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// OtherBridges returns the tables on the shortest ways that Paths had no room for. It follows no audit key.
func (g *Graph) OtherBridges(paths []Path, usable Filter) (others []*schema.Table) {
	if len(paths) < maxPaths {
		return nil
	}
	offered := func(table *schema.Table) bool {
		return slices.ContainsFunc(paths, func(p Path) bool { return slices.ContainsFunc(p.Hops, func(h Hop) bool { return h.To() == table }) })
	}
	meant := func(key *schema.Key) bool {
		return usable.allows(key) && !slices.ContainsFunc(key.SourceColumns, isAudit)
	}
	best := paths[0].Hops
	distances, seen := g.distances(best[len(best)-1].To(), len(best), meant), map[int32]bool{}
	for queue := []int32{g.nodes[best[0].From()]}; len(queue) > 0; queue = queue[1:] {
		for _, e := range g.edges[queue[0]] {
			if left := distances[e.to]; left > 1 && left < distances[queue[0]] && !seen[e.to] && canBridge(e.To()) && meant(e.Key) {
				if seen[e.to], queue = true, append(queue, e.to); !offered(e.To()) {
					others = append(others, e.To())
				}
			}
		}
	}
	return others
}
