package catalog

import (
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

// confirmIndex checks the version, and in the same round trip reads what the remembered index would show.
func (f *finder) confirmIndex(ctx context.Context) error {
	if x := f.remembered(); x != nil {
		f.use(x)
		if err := f.rank(ctx); err != nil {
			return err
		}
	}
	f.version = checkVersion(f.index, f.doubted || f.ranking.Total == 0)
	if err := f.fetch(ctx, nil, nil, f.version.read); err != nil {
		return err
	}
	if f.index != nil && f.index.fingerprint != f.version.fingerprint {
		f.evidence = evidence{} // Nothing may keep the old index in memory beside the new one.
	}
	current, err := f.current(ctx, f.version)
	if err == nil && current != f.index {
		f.use(current)
	}
	return err
}

func (f *finder) use(x *index) {
	f.evidence = evidence{index: x, read: map[uint32]*sample{}, lookedUpValues: map[*schema.Table][]*search.Values{}}
	f.recall()
}

func (f *finder) recall() {
	remembered := f.rememberedSamples(f.index)
	f.samples, f.swept, f.changed = remembered.byTable, remembered.swept, true
}

func (f *finder) confirmSchema(ctx context.Context) (err error) {
	if f.Schema != "" && !slices.ContainsFunc(f.index.database.Tables, func(t *schema.Table) bool { return t.Schema == f.Schema }) {
		f.Schema, err = f.resolveSchema(ctx, f.Schema)
		f.changed = true
	}
	return err
}

// confirmValues reads the values that may have changed: those of the matches, and perhaps of other tables. It also scans
// for unknown ones, unless no value is known yet.
func (f *finder) confirmValues(ctx context.Context) error {
	var scans []sampleRead
	if f.scanned = !f.isFirstSearch(); f.scanned {
		if scans = f.scanLookups(); len(f.sweep()) == 0 {
			return f.fetchOutdated(ctx, nil, scans...)
		}
	}
	// Another call's sweep may leave this one nothing to read.
	if err := f.Indexes.filling.Acquire(ctx, 1); err != nil {
		return err
	}
	defer f.Indexes.filling.Release(1)
	f.recall()
	tables := f.sweep()
	if f.isFirstSearch() {
		f.swept = append(slices.Clip(f.swept), f.Schema)
	}
	return f.fetchOutdated(ctx, tables, scans...)
}

// scanForValues is the scan that a first search has put off.
func (f *finder) scanForValues(ctx context.Context) error {
	if f.scanned {
		return nil
	}
	if scans := f.scanLookups(); scans != nil {
		return f.fetchOutdated(ctx, nil, scans...)
	}
	return nil
}

// confirmMatches reads whatever those values have brought into the ranking, which then stands.
func (f *finder) confirmMatches(ctx context.Context) error {
	err := f.fetchOutdated(ctx, nil)
	f.changed = false
	return err
}

// fetchOutdated reads the matches' values and tests their inferred keys, unless those are current, and reads the others' values.
func (f *finder) fetchOutdated(ctx context.Context, others []*schema.Table, lookups ...sampleRead) error {
	var tables []*schema.Table
	for _, m := range f.ranking.Matches {
		if m.Table != nil && !f.isCurrent(m.Table) {
			tables = append(tables, m.Table)
		}
	}
	tables = append(tables, slices.DeleteFunc(others, func(t *schema.Table) bool { return slices.Contains(tables, t) })...)
	keys := f.untestedKeys()
	if err := f.fetch(ctx, tables, lookups, f.keyCheck.reads(keys)...); err != nil {
		return err
	}
	f.keepVerdicts(keys)
	return nil
}

func (f *finder) isCurrent(table *schema.Table) bool {
	s := f.samples[table.OID]
	return f.read[table.OID] != nil || s != nil && s.snapshot == f.version.snapshot && (!s.codesOnly || f.Question.Empty())
}

// fetch reads in one round trip, if any is needed, the tables' values and whatever else the matches lack.
func (f *finder) fetch(ctx context.Context, tables []*schema.Table, lookups []sampleRead, reads ...db.Read) error {
	reads = append(reads, f.definitions.reads(f.ranking.Matches)...)
	lookups = append(lookups, f.indexLookups()...)
	for _, l := range lookups {
		reads = append(reads, l.reads...)
	}
	var samples []sampleRead
	maxRows := maxSampleRows
	if f.Question.Empty() {
		maxRows = maxCodeRows
	}
	for _, table := range tables {
		if s := f.sampleValues(table, maxRows); s.reads != nil {
			samples, reads = append(samples, s), append(reads, s.reads...)
		}
	}
	if len(reads) > 0 {
		if err := f.DB.Fetch(ctx, reads...); err != nil {
			return err
		}
	}
	f.keepLookups(lookups)
	if f.index != nil {
		f.keepSamples(samples)
	}
	return nil
}
