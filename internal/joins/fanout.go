package joins

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// FanOut returns, of paths that start at one table, those that would repeat each other's rows in one query: each has
// a multiplying join that the other lacks. A path that only goes on from another repeats nothing of its own.
func FanOut(paths []Path) (conflicting []Path) {
	exceeds := func(a, b Path) bool {
		return slices.ContainsFunc(a.Hops, func(hop Hop) bool {
			return hop.Multiplies() && !slices.ContainsFunc(b.Hops, func(other Hop) bool { return other.Backward && sameKey(hop.Key, other.Key) })
		})
	}
	for _, a := range paths {
		if slices.ContainsFunc(paths, func(b Path) bool { return exceeds(a, b) && exceeds(b, a) }) {
			conflicting = append(conflicting, a)
		}
	}
	return conflicting
}

func sameKey(a, b *schema.Key) bool {
	return a.Source == b.Source && a.Target == b.Target && slices.Equal(a.SourceColumns, b.SourceColumns)
}
