package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

// Request is a search. With an empty question it asks for every table, in order of name.
type Request struct {
	Question search.Question
	// Schema, unless empty, is the only schema to look in.
	Schema        string
	Offset, Limit int
	// Bytes is about how much a reply will show, which spares reading more.
	Bytes int
}

// Found is a part of a ranking.
type Found struct {
	// Entries has a nil Definition for a table that was dropped or closed during the call.
	Entries []Entry
	Keys    []*schema.Key
	Total   int
	// Score is how much of the question the best tables answer for.
	Score float64
	// Unnamed is the part of the question that only a comment can account for.
	Unnamed search.Question
	// Unsearched, where the question seems to mention a value that was not found, counts the tables that may hold it still.
	Unsearched int
}

// finder is one search on its way from what is remembered to what is so.
type finder struct {
	Catalog
	Request
	version     *version
	definitions definitions
	keyCheck    *keyCheck
	evidence
}

// evidence is what a search has gathered with one index.
type evidence struct {
	index   *index
	ranking search.Ranking
	// samples holds those that are remembered and those that this call has read, which are also in read.
	samples, read map[uint32]*sample
	swept         []string
	// checked has the inferred keys that this call has tested.
	checked []*schema.Key
	// lookedUp has the tables whose indexes this call has tried.
	lookedUp       []*schema.Table
	lookedUpValues map[*schema.Table][]*search.Values
	// changed means that values have come in since the ranking, and lookupFound that a lookup brought some.
	changed, lookupFound bool
}

// Search takes one round trip if nothing has been committed since the role's last, and two or three if something has.
func (c Catalog) Search(ctx context.Context, request Request) (Found, error) {
	f := &finder{Catalog: c, Request: request, definitions: definitions{}, keyCheck: c.checkKeys()}
	for _, step := range []func(context.Context) error{f.confirmIndex, f.confirmSchema, f.confirmValues, f.confirmMatches, f.confirmLookups} {
		if err := step(ctx); err != nil {
			return Found{}, err
		}
		if f.changed {
			if err := f.rank(ctx); err != nil {
				return Found{}, err
			}
		}
	}
	return f.found(), nil
}

// confirmIndex checks the version, and in the same flight reads what the remembered index would show.
func (f *finder) confirmIndex(ctx context.Context) error {
	if x := f.remembered(); x != nil {
		if f.use(x); f.rank(ctx) != nil {
			return ctx.Err()
		}
	}
	f.version = f.checkVersion(f.index)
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

// confirmValues reads the values that may have changed: those of the matches, and perhaps of other tables.
func (f *finder) confirmValues(ctx context.Context) error {
	if !f.isFirstSearch() && len(f.sweep()) == 0 {
		return f.fetchOutdated(ctx, nil)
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
	return f.fetchOutdated(ctx, tables)
}

// confirmMatches reads whatever those values have brought into the ranking, and scans for any that are still unknown.
// The ranking then stands, unless a lookup has found something.
func (f *finder) confirmMatches(ctx context.Context) error {
	f.lookupFound = false
	err := f.fetchOutdated(ctx, nil, f.scanLookups()...)
	f.changed = f.lookupFound
	return err
}

// confirmLookups reads the table in which a lookup has just found a value, if that was no match before.
func (f *finder) confirmLookups(ctx context.Context) error {
	if !f.lookupFound {
		return nil
	}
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

// fetch reads in one flight, if any is needed, the tables' values and whatever else the matches lack.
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
		if s := f.sampleUpTo(table, maxRows); s.reads != nil {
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

func (f *finder) query() search.Query {
	values := make(map[*schema.Table][]*search.Values, len(f.samples))
	for oid, s := range f.samples {
		if table := f.index.table(oid); table != nil && s.values != nil && s.cells > 0 {
			values[table] = append(values[table], s.values)
		}
	}
	for table, found := range f.lookedUpValues {
		values[table] = append(values[table], found...)
	}
	return search.Query{
		Question: f.Question, Schema: f.Schema, Offset: f.Offset, Limit: f.Limit,
		Graph: f.index.graph, Usable: f.keyCheck.holds, Values: values,
	}
}

// rank keeps no more matches than the reply could show.
func (f *finder) rank(ctx context.Context) (err error) {
	f.ranking, err = f.index.search.Rank(ctx, f.query())
	f.changed = false
	bytes := 0
	for i, m := range f.ranking.Matches {
		if bytes > f.Bytes && !m.Needed {
			f.ranking.Matches = f.ranking.Matches[:i]
			break
		}
		bytes += minEntryBytes(m.Table)
	}
	return err
}

// minEntryBytes is about the least that a reply takes to show a table, or for nil a function.
func minEntryBytes(table *schema.Table) int {
	const fixed, perColumn, maxColumnBytes = 30, 7, 600
	if table == nil {
		return fixed
	}
	bytes := 0
	for _, column := range table.Columns {
		bytes += len(column.Name) + perColumn
	}
	return fixed + len(table.Schema) + len(table.Name) + min(bytes, maxColumnBytes)
}

func (f *finder) found() Found {
	query := f.query()
	found := Found{Total: f.ranking.Total, Score: f.ranking.Score, Unnamed: f.ranking.Unnamed()}
	found.Keys = f.index.search.Keys(query, f.ranking.Matches)
	for _, m := range f.ranking.Matches {
		entry := Entry{Match: m, Definition: f.definitions[idOf(m)], Mentioned: f.ranking.Mentioned(query.Values[m.Table])}
		if m.Table != nil {
			s := cmp.Or(f.samples[m.Table.OID], &sample{})
			entry.Codes, entry.Sampled = s.codes, s.partial
			hasText := slices.ContainsFunc(m.Table.Columns, func(c *schema.Column) bool { return c.Text })
			entry.Unread = s.values == nil && len(f.sampledColumns(m.Table)) > 0 || !m.Table.Stored && hasText && f.ranking.UnknownValue
		}
		found.Entries = append(found.Entries, entry)
	}
	if f.ranking.UnknownValue {
		for _, table := range f.sampleable() {
			if s := f.samples[table.OID]; s == nil || s.values == nil || s.partial {
				found.Unsearched++
			}
		}
	}
	return found
}
