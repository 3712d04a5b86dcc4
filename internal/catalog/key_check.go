package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

const (
	// maxKeyProbes bounds one round trip's checks, and maxCheckRounds how often a call looks for paths round refuted keys.
	maxKeyProbes, maxCheckRounds = 24, 3
	// maxRefutedAge is how long paths avoid a refuted key without reading it again.
	maxRefutedAge = time.Minute
)

// keyID names an inferred key across rebuilds of the index.
type keyID struct {
	source, target uint32
	column         string
}

func keyIDOf(key *schema.Key) keyID {
	return keyID{key.Source.OID, key.Target.OID, key.SourceColumns[len(key.SourceColumns)-1]}
}

// refutedKeys holds maps that are replaced and never changed.
var refutedKeys = cache[identityKey, map[keyID]time.Time]{maxBytes: 1 << 20}

// keyCheck tests inferred keys on a sample of the rows that the caller can read.
type keyCheck struct {
	Catalog
	refuted map[keyID]time.Time
	// pending holds the probes whose rows have yet to be judged.
	pending map[keyID]*[]keySample
	rounds  int
	gaveUp  bool
}

type keySample struct {
	// Values counts the sample's distinct values, and Missing those that the target lacks.
	Values, Missing int
	// TargetRows and TargetValues are counted only in a target without a unique key, and only up to a bound.
	TargetRows, TargetValues int
	TargetIsCut              bool
}

// refutes allows for the orphans that gather where no constraint keeps them out, and for a placeholder such as 0.
func (s keySample) refutes() bool {
	unmatched := s.Values > 0 && s.Missing == s.Values || s.Missing > 1 && 3*s.Missing > s.Values
	return unmatched && !s.TargetIsCut || 3*s.TargetValues < 2*s.TargetRows
}

func (c Catalog) checkKeys() *keyCheck {
	return &keyCheck{Catalog: c, refuted: refutedKeys.get(c.identityKey())}
}

// reads returns the probes for those of the keys that are inferred and that the data can speak to.
func (k *keyCheck) reads(keys []*schema.Key) (reads []db.Read) {
	k.judge()
	for _, key := range keys {
		if !key.Inferred || k.pending[keyIDOf(key)] != nil || len(reads) == maxKeyProbes || !k.canProbe(key) {
			continue
		}
		statement, err := sqlguard.Trust(keySampleSQL(key))
		if err != nil {
			continue
		}
		if k.pending == nil {
			k.pending, k.gaveUp = map[keyID]*[]keySample{}, false
			k.rounds++
		}
		rows := new([]keySample)
		k.pending[keyIDOf(key)], reads = rows, append(reads, db.Probe(rows, statement))
	}
	return reads
}

// canProbe leaves out a target under row security, where a value that seems to be missing may only be unseen.
func (k *keyCheck) canProbe(key *schema.Key) bool {
	hides := func(table *schema.Table, columns []string) bool {
		return slices.ContainsFunc(columns, func(name string) bool {
			return k.DB.Secrets().Hides(table.Schema, table.Name, name, table.Column(name).Base)
		})
	}
	return key.Source.Stored && key.Target.Stored && !key.Target.RowSecurity &&
		!hides(key.Source, key.SourceColumns) && !hides(key.Target, key.TargetColumns)
}

// holds is false for a key that the data refutes, as the last round trip found or else as is remembered.
func (k *keyCheck) holds(key *schema.Key) bool {
	if !key.Inferred {
		return true
	}
	k.judge()
	at, refuted := k.refuted[keyIDOf(key)]
	return !refuted || time.Since(at) > maxRefutedAge
}

// complete reports whether every probe of the last round trip was answered.
func (k *keyCheck) complete() bool {
	k.judge()
	return !k.gaveUp
}

func (k *keyCheck) judge() {
	if k.pending == nil {
		return
	}
	refuted := map[keyID]time.Time{}
	maps.Copy(refuted, k.refuted)
	maps.DeleteFunc(refuted, func(_ keyID, at time.Time) bool { return time.Since(at) > maxRefutedAge })
	for id, rows := range k.pending {
		switch {
		case len(*rows) == 0:
			k.gaveUp = true
		case (*rows)[0].refutes():
			refuted[id] = time.Now()
		default:
			delete(refuted, id)
		}
	}
	const bytesPerKey = 100
	k.refuted, k.pending = refuted, nil
	refutedKeys.put(k.identityKey(), refuted, bytesPerKey*len(refuted))
}

func keySampleSQL(key *schema.Key) string {
	list := func(alias string, table *schema.Table, columns []string) string {
		written := make([]string, len(columns))
		for i, name := range columns {
			written[i] = alias + "." + table.Column(name).SQL()
		}
		return strings.Join(written, ", ")
	}
	file := "key_sample_unindexed"
	if unique := append([][]string{key.Target.PrimaryKey}, key.Target.Unique...); slices.ContainsFunc(unique, func(columns []string) bool {
		return len(columns) > 0 && slices.Contains(key.TargetColumns, columns[0])
	}) {
		file = "key_sample"
	}
	return strings.NewReplacer(
		":source_columns", list("s", key.Source, key.SourceColumns), ":source", key.Source.Qualified,
		":target_columns", list("t", key.Target, key.TargetColumns), ":target", key.Target.Qualified,
	).Replace(sqlFile(file))
}
