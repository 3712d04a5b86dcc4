package catalog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/search"
)

// One identity's samples have their own bound, so that what it finds does not depend on who else has searched.
const maxSampleBytes, maxSampledTables = 8 << 20, 2000

var sampleSets = cache[identityKey, *samples]{maxBytes: 12 << 20}

// samples is what one identity has read of the tables' values. It is replaced, never changed.
type samples struct {
	// fingerprint names the index whose rights they were read with.
	fingerprint string
	byTable     map[uint32]*sample
	// swept has the schemas, or "" for all, that a full sweep has been through.
	swept []string
	// generation counts the round trips that have added to it.
	generation, bytes int
}

type sample struct {
	// values is nil if the read failed or there was no room.
	values *search.Values
	codes  []search.ColumnValues
	// snapshot is the one at which it equals a live read, if there is one.
	snapshot          string
	generation, cells int
	// partial means that the table may have more rows, and codesOnly that a search would have read more of them.
	partial, codesOnly bool
}

func (s *sample) bytes() int {
	if s == nil {
		return 0
	}
	const fixed, perCodeList = 150, 400
	if s.values == nil {
		return fixed
	}
	return fixed + perCodeList*len(s.codes) + s.values.Bytes()
}

func (c Catalog) rememberedSamples(x *index) *samples {
	if s := sampleSets.get(c.identityKey()); s != nil && s.fingerprint == x.fingerprint {
		return s
	}
	return &samples{fingerprint: x.fingerprint, byTable: map[uint32]*sample{}}
}

func (s sampleRead) indexed() *search.Values {
	columns := make([]search.ColumnValues, len(s.columns))
	for i, column := range s.columns {
		columns[i].Column = column.Name
		columns[i].Values, _ = s.plainValues(i)
	}
	return search.NewValues(columns)
}

// sample indexes what the read found at a snapshot.
func (s sampleRead) sample(snapshot string) *sample {
	if s.failed() {
		return &sample{}
	}
	if s.table.RowSecurity {
		snapshot = "" // A policy may depend on the time.
	}
	return &sample{values: s.indexed(), codes: s.codes(), snapshot: snapshot, cells: s.rows() * len(s.columns), partial: s.partial()}
}

// remember adds one round trip's samples. Where there is no room it drops the largest.
func (f *finder) remember(read map[uint32]*sample) *samples {
	next := *f.rememberedSamples(f.index)
	if len(f.swept) > len(next.swept) {
		next.swept = f.swept
	}
	next.byTable, next.generation = maps.Clone(next.byTable), next.generation+1
	for oid, s := range read {
		if old := next.byTable[oid]; old != nil || len(next.byTable) < maxSampledTables {
			s.generation = next.generation
			next.byTable[oid], next.bytes = s, next.bytes+s.bytes()-old.bytes()
		}
	}
	for next.bytes > maxSampleBytes {
		largest := slices.MaxFunc(slices.Collect(maps.Keys(next.byTable)), func(a, b uint32) int {
			return cmp.Or(next.byTable[a].bytes()-next.byTable[b].bytes(), cmp.Compare(a, b))
		})
		dropped := next.byTable[largest]
		next.byTable[largest] = &sample{generation: next.generation, cells: dropped.cells}
		next.bytes += next.byTable[largest].bytes() - dropped.bytes()
	}
	sampleSets.put(f.identityKey(), &next, next.bytes)
	return &next
}

func (f *finder) keepSamples(reads []sampleRead) {
	if reads == nil && len(f.swept) <= len(f.rememberedSamples(f.index).swept) {
		return
	}
	read := map[uint32]*sample{}
	for _, s := range reads {
		sample := s.sample(f.version.snapshot)
		sample.codesOnly, read[s.table.OID] = sample.partial && f.Question.Empty(), sample
	}
	maps.Copy(f.read, read)
	f.samples, f.changed = maps.Clone(f.remember(read).byTable), true
	maps.Copy(f.samples, f.read)
}
