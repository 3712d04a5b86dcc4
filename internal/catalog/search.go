package catalog

import (
	"cmp"
	"context"
	"slices"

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
	// doubted means that only a whole check of the index will do.
	doubted bool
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
	// wholeScans has its scans that cover all of a table.
	wholeScans []sampleRead
	// changed means that values have come in since the ranking, and scanned that the unknown ones have been sought.
	changed, scanned bool
}

// Search takes one round trip if nothing has been committed since the role's last, and two or three if something has.
// Building the index takes one more, and so may the first search with it.
func (c Catalog) Search(ctx context.Context, request Request) (Found, error) {
	found, err := (&finder{Catalog: c, Request: request}).find(ctx)
	if err == nil && slices.ContainsFunc(found.Entries, Entry.differsFromIndex) {
		return (&finder{Catalog: c, Request: request, doubted: true}).find(ctx)
	}
	return found, err
}

func (f *finder) find(ctx context.Context) (Found, error) {
	f.definitions, f.keyCheck = definitions{}, f.checkKeys()
	for _, step := range []func(context.Context) error{f.confirmIndex, f.confirmSchema, f.confirmValues, f.scanForValues, f.confirmMatches} {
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
	found.Unsearched = f.unsearched()
	return found
}

// unsearched trusts a scan only for a word that may be no value at all, since a scan misses other spellings.
func (f *finder) unsearched() (count int) {
	if !f.ranking.UnknownValue && !f.ranking.Unexplained {
		return 0
	}
	for _, table := range f.sampleable() {
		s := f.samples[table.OID]
		scanned := slices.ContainsFunc(f.wholeScans, func(scan sampleRead) bool { return scan.table == table && !scan.failed() })
		if (s == nil || s.values == nil || s.partial) && (f.ranking.UnknownValue || !scanned) {
			count++
		}
	}
	return count
}
