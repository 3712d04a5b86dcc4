package catalog

import (
	"context"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var graphQuery = query("graph")

const (
	mostRoutes = 3
	mostHops   = 8
	// meetingCost outweighs any route's length, which ranks those that meet at a lookup table last.
	meetingCost = mostHops
)

// link is the little of a foreign key that is cheap to read for a whole database.
type link struct {
	Key, Source, Target uint32
	// Identifying means that the key is part of a unique key made only of foreign keys, as in a junction table.
	Identifying bool
}

// hop follows a foreign key towards the table it references or, with backward, away from it.
type hop struct {
	link
	backward bool
}

func (h hop) destination() uint32 {
	if h.backward {
		return h.Source
	}
	return h.Target
}

// looksUp means that the hop arrives at a table that the last one merely refers to.
func (h hop) looksUp() bool { return !h.backward && !h.Identifying }

// meetsAtLookup reports whether two hops relate rows only by a shared value, as two addresses share a city.
func meetsAtLookup(first, second hop) bool {
	return first.looksUp() && second.backward && !second.Identifying
}

type route []hop

// trail is a route under construction, sharing its earlier hops with others.
type trail struct {
	hop
	previous *trail
	length   int
}

func (t *trail) visits(table uint32) bool {
	for ; t != nil; t = t.previous {
		if t.destination() == table {
			return true
		}
	}
	return false
}

func (t *trail) route() route {
	hops := make(route, t.length)
	for ; t.length > 0; t = t.previous {
		hops[t.length-1] = t.hop
	}
	return hops
}

// findRoutes returns, for each table after the first, the best routes to it from the first.
func (c Catalog) findRoutes(ctx context.Context, tables []uint32) ([][]route, error) {
	if len(tables) < 2 {
		return nil, nil
	}
	var links []link
	if err := c.DB.Fetch(ctx, db.Into(&links, graphQuery(), db.OIDs(tables))); err != nil {
		return nil, err
	}
	start := tables[0]
	hopsFrom := map[uint32][]hop{}
	for _, l := range links {
		hopsFrom[l.Source] = append(hopsFrom[l.Source], hop{l, false})
		hopsFrom[l.Target] = append(hopsFrom[l.Target], hop{l, true})
	}
	arrivals := explore(start, hopsFrom)
	routes := make([][]route, len(tables)-1)
	for i, table := range tables[1:] {
		if table == start {
			for _, h := range hopsFrom[start] {
				if h.destination() == start {
					routes[i] = append(routes[i], route{h})
				}
			}
		} else {
			for _, t := range arrivals[table] {
				routes[i] = append(routes[i], t.route())
			}
		}
		routes[i] = routes[i][:min(len(routes[i]), mostRoutes)]
	}
	return routes, nil
}

func keysOn(routes [][]route) (keys []uint32) {
	for _, alternatives := range routes {
		for _, r := range alternatives {
			for _, h := range r {
				keys = append(keys, h.Key)
			}
		}
	}
	return keys
}

// explore walks outward from start, cheapest trail first, and returns the trails that reach each table in that order.
// It enters each table only a few times, so its work is linear in the number of keys.
func explore(start uint32, hopsFrom map[uint32][]hop) map[uint32][]*trail {
	type entrance struct {
		table    uint32
		lookedUp bool
	}
	entered := map[entrance]int{}
	arrivals := map[uint32][]*trail{}
	var byCost [mostHops*(1+meetingCost) + 1][]*trail
	byCost[0] = []*trail{{hop: hop{link{Source: start}, true}}}
	for cost := range byCost {
		for _, t := range byCost[cost] {
			here := entrance{t.destination(), t.looksUp()}
			if entered[here]++; entered[here] > mostRoutes {
				continue
			}
			if arrivals[here.table] = append(arrivals[here.table], t); t.length == mostHops {
				continue
			}
			for _, next := range hopsFrom[here.table] {
				if t.visits(next.destination()) {
					continue
				}
				nextCost := cost + 1
				if meetsAtLookup(t.hop, next) {
					nextCost += meetingCost
				}
				byCost[nextCost] = append(byCost[nextCost], &trail{next, t, t.length + 1})
			}
		}
	}
	return arrivals
}
