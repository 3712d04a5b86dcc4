package joins

import (
	"cmp"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

const (
	// MaxHops is the length of the longest path.
	MaxHops = 8
	// maxDetour is how much longer than the shortest an alternative may be.
	maxDetour = 2
	// maxPaths bounds the paths between two tables, and maxDirect those of one join, each of which has its own meaning.
	maxPaths, maxDirect = 3, 8
)

// Path is a way from one table to another.
type Path struct {
	Hops []Hop
	// SharedLookup, unless 0, is the number of hops to a table at which the path relates rows only by a value that
	// they share, as two addresses share a city.
	SharedLookup int
}

// trail is a path under construction. It shares its earlier hops with others.
type trail struct {
	edge
	previous *trail
	length   int
	// turns counts the tables that it enters by a key to them and leaves by another, and lookups those among them
	// at which it only shares a value. Passing a user by an audit key counts as a lookup too.
	turns, lookups, sharedLookup int
	multiplications, audits      int
	// doubt ranks trails of one length.
	doubt int
}

// What makes a path less likely to be the one that is meant.
const (
	doubtLookup    = 16
	doubtAudit     = 8
	doubtEmpty     = 8
	doubtUnrelated = 3
	doubtInferred  = 1
	doubtNoPart    = 1
)

// route is a search between two tables.
type route struct {
	graph     *Graph
	from, to  *schema.Table
	distances []uint8
	usable    Filter
}

// Paths returns the ways from one table to another, best first. One of the shortest is always among them. A longer
// one is kept if it multiplies no rows, goes through a link table named for both ends, or avoids a shared lookup
// or an audit key.
func (g *Graph) Paths(from, to *schema.Table, usable Filter) []Path {
	if from == to {
		return g.loops(from, usable)
	}
	r := route{g, from, to, g.distances(to, MaxHops, usable), usable}
	shortest := r.shortest()
	if shortest == nil {
		return nil
	}
	best := shortest[0]
	longer := func(keep func(*trail) bool) []*trail {
		trails := r.search(min(best.length+maxDetour, MaxHops), func(t *trail) bool { return t.audits == 0 && keep(t) })
		return slices.DeleteFunc(trails, func(t *trail) bool { return t.length == best.length })
	}
	withStraighter := func(trails []*trail) []*trail {
		if len(trails) == 0 || trails[0].lookups == 0 {
			return trails
		}
		straighter, room := longer(trails[0].isBeatenBy), 1
		if trails[0].audits > 0 {
			room = maxPaths - 1
		}
		return slices.Concat(straighter[:min(len(straighter), room)], trails)
	}
	found := withStraighter(shortest)
	if best.length == 1 {
		found = append(found, r.links()...)
	}
	found = append(found, withStraighter(longer(func(t *trail) bool { return t.multiplications == 0 }))...)
	var paths []Path
	for _, t := range found {
		path := t.path()
		same := func(other Path) bool { return slices.Equal(other.Hops, path.Hops) }
		if (len(paths) < maxPaths || t.length == 1) && !slices.ContainsFunc(paths, same) {
			paths = append(paths, path)
		}
	}
	return paths
}

// loops returns the ways from a table to itself, each in both directions: its own keys, and then its link tables. Any
// other table with two keys to it counts only where there are neither.
func (g *Graph) loops(table *schema.Table, usable Filter) []Path {
	var direct, links, others []Path
	for _, out := range g.edgesOf(table) {
		switch {
		case !usable.allows(out.Key):
		case out.To() == table:
			direct = append(direct, Path{Hops: []Hop{out.Hop}})
		case out.Backward && canBridge(out.To()):
			for _, back := range g.KeysFrom(out.To()) {
				if back.Target != table || sameKey(back, out.Key) || !usable.allows(back) {
					continue
				}
				path := Path{Hops: []Hop{out.Hop, {Key: back}}}
				if out.identifying && isIdentifying(back) || isNamedFor(out.Source, table) {
					links = append(links, path)
				} else {
					others = append(others, path)
				}
			}
		}
	}
	paths := slices.Concat(direct, links)
	if len(paths) == 0 {
		paths = others
	}
	return paths[:min(len(paths), maxDirect)]
}

// length is the fewest joins between the two tables, or less than 1 if there is no way.
func (r route) length() int {
	if n, known := r.graph.nodes[r.from]; known {
		return int(r.distances[n]) - 1
	}
	return 0
}

func (r route) shortest() []*trail { return r.search(r.length(), func(*trail) bool { return true }) }

// links returns the ways through one table that is named for both ends and is not known to be empty.
func (r route) links() []*trail {
	return r.search(2, func(t *trail) bool {
		if t.length == 2 {
			return !t.Backward
		}
		return t.Backward && t.To() != r.to && t.To().Rows != 0 && isNamedFor(t.To(), r.from) && isNamedFor(t.To(), r.to)
	})
}

// search returns the best trails of up to limit hops that keep accepts at every hop, shortest first. It leaves each
// table only a few times, so its work is linear in the number of keys.
func (r route) search(limit int, keep func(*trail) bool) (arrived []*trail) {
	type entrance struct {
		node     int32
		backward bool
	}
	entered := map[entrance]int{}
	for layer := []*trail{{edge: edge{to: r.graph.nodes[r.from]}}}; limit > 0 && len(layer) > 0; {
		slices.SortStableFunc(layer, func(a, b *trail) int {
			return cmp.Or(cmp.Compare(a.doubt, b.doubt), cmp.Compare(a.multiplications, b.multiplications))
		})
		var next []*trail
		for _, t := range layer {
			if t.length > 0 && t.To() == r.to {
				arrived = append(arrived, t)
			} else if here := (entrance{t.to, t.Backward}); entered[here] < maxPaths {
				entered[here]++
				next = r.extend(next, t, limit, keep)
			}
		}
		layer = next
	}
	return arrived[:min(len(arrived), maxDirect)]
}

// extend adds the trails that are one hop longer than t and can still arrive within the limit.
func (r route) extend(trails []*trail, t *trail, limit int, keep func(*trail) bool) []*trail {
	var next trail // One serves all of a hub's keys, most of which are not kept.
	for _, e := range r.graph.edges[t.to] {
		if left := int(r.distances[e.to]); left == 0 || t.length+left > limit {
			continue
		}
		table := e.To()
		if table == r.from || t.visits(e.to) || table != r.to && !canBridge(table) || !r.usable.allows(e.Key) {
			continue
		}
		next = *t
		next.edge, next.previous, next.length = e, t, t.length+1
		if t.length > 0 && !t.Backward && e.Backward {
			next.turns++
		}
		if e.Multiplies() {
			next.multiplications++
		}
		if e.audit {
			next.audits++
		}
		if keep(&next) {
			trails = append(trails, r.weigh(next))
		}
	}
	return trails
}

// weigh adds the doubt of a trail's last hop.
func (r route) weigh(t trail) *trail {
	if before := t.previous; t.turns > before.turns && (!r.belongs(before.edge) && !r.belongs(t.edge) || before.isRole() && t.isRole()) {
		t.lookups, t.sharedLookup, t.doubt = t.lookups+1, before.length, t.doubt+doubtLookup
	}
	if t.audit {
		if t.doubt += doubtAudit; t.Target != r.from && t.Target != r.to {
			t.lookups++
		}
	}
	if t.Backward && t.length > 1 && !t.isPart() {
		t.doubt += doubtNoPart
	}
	if t.Inferred {
		t.doubt += doubtInferred
	}
	if bridge := t.To(); bridge != r.to {
		if bridge.Rows == 0 {
			t.doubt += doubtEmpty
		}
		for _, end := range []*schema.Table{r.from, r.to} {
			if !isNamedFor(bridge, end) && !isNamedFor(end, bridge) {
				t.doubt += doubtUnrelated
			}
		}
	}
	return &t
}

// belongs means that the key's rows are parts, or are links with an ID of their own that the route passes through.
// As a narrow table need not be a link, it counts only towards a table that has keys itself, which a code list has not.
func (r route) belongs(e edge) bool {
	const maxLinkColumns = 4 // An ID, two keys and a role.
	isLink := r.graph.keysOut[e.Source] == 2 && len(e.Source.Columns) <= maxLinkColumns && e.Source != r.from && e.Source != r.to
	return isLink && r.graph.keysOut[e.Target] > 0 || e.isPart()
}

// isPart means that the key's rows belong to what they refer to, by their unique key or by their table's name.
func (e edge) isPart() bool { return e.identifying || isNamedFor(e.Source, e.Target) }

// isRole means that the key's rows are what they refer to, under another name. A way from one role to another, as from
// student to teacher through their user, finds only those who are both.
func (e edge) isRole() bool {
	return isUnique(e.Source, e.SourceColumns) && !isNamedFor(e.Source, e.Target)
}

// isBeatenBy reports whether another trail is straight enough to come before one that has lookups.
func (t *trail) isBeatenBy(other *trail) bool {
	return other.audits == 0 && other.turns < max(t.turns, 1)
}

func (t *trail) visits(node int32) bool {
	for ; t.length > 0; t = t.previous {
		if t.to == node {
			return true
		}
	}
	return false
}

func (t *trail) path() Path {
	path := Path{make([]Hop, t.length), t.sharedLookup}
	for ; t.length > 0; t = t.previous {
		path.Hops[t.length-1] = t.Hop
	}
	return path
}
