package catalog

import (
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

// heldKeys spares a search the test of an inferred key that has passed since the last commit.
var heldKeys = cache[identityKey, verdicts]{maxBytes: 1 << 20}

type verdicts struct {
	snapshot string
	keys     []keyID
}

func (f *finder) held() []keyID {
	if h := heldKeys.get(f.identityKey()); h.snapshot == f.version.snapshot {
		return h.keys
	}
	return nil
}

// untestedKeys returns as many of the inferred keys among the matches as one round trip may test.
func (f *finder) untestedKeys() (keys []*schema.Key) {
	held := f.held()
	for _, m := range f.ranking.Matches {
		for _, key := range f.index.graph.KeysFrom(m.Table) {
			if key.Inferred && len(keys) < maxKeyProbes && f.keyCheck.holds(key) &&
				!slices.Contains(held, keyIDOf(key)) && !slices.Contains(f.checked, key) &&
				slices.ContainsFunc(f.ranking.Matches, func(other search.Match) bool { return other.Table == key.Target }) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (f *finder) keepVerdicts(keys []*schema.Key) {
	if keys == nil {
		return
	}
	const maxHeld, bytesPerKey = 1000, 50
	held := slices.Clip(f.held())
	for _, key := range keys {
		if !f.keyCheck.holds(key) {
			f.changed = true
		} else if f.keyCheck.complete() {
			held = append(held, keyIDOf(key))
		}
	}
	f.checked, held = append(f.checked, keys...), held[max(0, len(held)-maxHeld):]
	heldKeys.put(f.identityKey(), verdicts{f.version.snapshot, held}, bytesPerKey*len(held))
}
