package joins

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Graph holds a database's keys by table. It never changes.
type Graph struct {
	nodes map[*schema.Table]int32
	edges [][]edge
	// keysOut counts each table's own keys.
	keysOut map[*schema.Table]int
}

// Hop follows a key to the table that it refers to or, with Backward, away from it.
type Hop struct {
	*schema.Key
	Backward bool
}

type edge struct {
	Hop
	// identifying means that the key is part of what its rows are, as in a link table or an order's lines.
	identifying bool
	// audit means that the key only says who wrote the row.
	audit bool
	to    int32
}

// Filter says which keys may be followed. Nil allows all.
type Filter func(*schema.Key) bool

func (f Filter) allows(key *schema.Key) bool { return f == nil || f(key) }

// NewGraph keeps the slice.
func NewGraph(keys []schema.Key) *Graph {
	g := &Graph{nodes: map[*schema.Table]int32{}, keysOut: map[*schema.Table]int{}}
	node := func(table *schema.Table) int32 {
		n, known := g.nodes[table]
		if !known {
			n = int32(len(g.edges)) //nolint:gosec // OIDs run out first.
			g.nodes[table], g.edges = n, append(g.edges, nil)
		}
		return n
	}
	for i := range keys {
		key := &keys[i]
		source, target, identifying := node(key.Source), node(key.Target), isIdentifying(key)
		g.keysOut[key.Source]++
		audit := slices.ContainsFunc(key.SourceColumns, isAudit)
		g.edges[source] = append(g.edges[source], edge{Hop{key, false}, identifying, audit, target})
		g.edges[target] = append(g.edges[target], edge{Hop{key, true}, identifying, audit, source})
	}
	return g
}

func isIdentifying(key *schema.Key) bool {
	holds := func(unique []string) bool { return isSubset(key.SourceColumns, unique) }
	return holds(key.Source.PrimaryKey) || slices.ContainsFunc(key.Source.Unique, holds)
}

func (g *Graph) edgesOf(table *schema.Table) []edge {
	if n, known := g.nodes[table]; known {
		return g.edges[n]
	}
	return nil
}

// Keys returns the keys out of a table and into it.
func (g *Graph) Keys(table *schema.Table) (keys []*schema.Key) {
	for _, e := range g.edgesOf(table) {
		if !e.Backward || e.Source != e.Target {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// KeysFrom returns the keys out of a table.
func (g *Graph) KeysFrom(table *schema.Table) (keys []*schema.Key) {
	for _, e := range g.edgesOf(table) {
		if !e.Backward {
			keys = append(keys, e.Key)
		}
	}
	return keys
}

// From returns the table that the hop leaves.
func (h Hop) From() *schema.Table { return Hop{h.Key, !h.Backward}.To() }

// To returns the table that the hop arrives at.
func (h Hop) To() *schema.Table {
	if h.Backward {
		return h.Source
	}
	return h.Target
}

// Multiplies reports whether one row may match several.
func (h Hop) Multiplies() bool { return h.Backward && !isUnique(h.Source, h.SourceColumns) }

// distances returns for each node one more than the fewest joins from it to a table, or 0 if that is over limit.
func (g *Graph) distances(table *schema.Table, limit int, usable Filter) []uint8 {
	distances := make([]uint8, len(g.edges))
	start, known := g.nodes[table]
	if !known {
		return distances
	}
	distances[start] = 1
	for queue := append(make([]int32, 0, len(g.edges)), start); len(queue) > 0 && int(distances[queue[0]]) <= limit; queue = queue[1:] {
		for _, e := range g.edges[queue[0]] {
			if distances[e.to] == 0 && usable.allows(e.Key) {
				if distances[e.to] = distances[queue[0]] + 1; !e.Inferred || canBridge(e.To()) {
					queue = append(queue, e.to)
				}
			}
		}
	}
	return distances
}

// canBridge keeps paths from passing through a view, which may filter or repeat its tables' rows, unless the role has
// only the view.
func canBridge(table *schema.Table) bool {
	return (table.Kind != "view" || table.Stored) && table.Kind != "materialized_view"
}
