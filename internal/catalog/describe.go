package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var snapshotQuery = query("snapshot")

// Described is what a list of names stands for. It may be shared among calls, so nothing may change it.
type Described struct {
	// Tables holds each distinct table. With several it is Brief: no indexes, checks or keys from other tables.
	Tables []Description
	Brief  bool
	// Joins lead from the first name to each other one.
	Joins []Join
	// FanOut names the tables whose joins each multiply the first table's rows in a way of their own.
	FanOut    []string
	Functions []FunctionDescription
}

// ErrChanging is the error for a table that was dropped or altered during each attempt to read it.
var ErrChanging = errors.New("the table is being dropped or altered")

const (
	// maxAttempts leaves room for another letter case, a new index, refuted keys and a change of the table.
	maxAttempts = 7
	// maxReplyAge bounds what a reply can miss that takes no commit, such as a reloaded setting.
	maxReplyAge = 5 * time.Second
)

type requestKey struct {
	identityKey
	text, schema string
}

// nomination is what a list of names is expected to mean. Each round trip confirms it.
type nomination struct {
	names []Name
	// otherCases holds the real names that the list has in another letter case.
	otherCases []string
}

// lastRequest is how the same request was last answered.
type lastRequest struct {
	nomination
	snapshot string
	at       time.Time
	// reply is kept only if nothing was committed between the last two requests. On a database that is being written
	// to it would be out of date, and asking would cost a round trip.
	reply *Described
}

var lastRequests = cache[requestKey, lastRequest]{maxBytes: 2 << 20}

// Describe describes the tables and functions in a comma-separated list. It takes one round trip when the names mean
// what they are remembered to.
func (c Catalog) Describe(ctx context.Context, text, schema string) (*Described, error) {
	key := requestKey{c.identityKey(), text, schema}
	last := lastRequests.get(key)
	if last.reply != nil && time.Since(last.at) < maxReplyAge {
		var snapshot string
		if err := c.DB.Fetch(ctx, readSnapshot(&snapshot)); err != nil || snapshot == last.snapshot {
			return last.reply, err
		}
	}
	list, err := parseNameList(text, schema)
	if err != nil {
		return nil, err
	}
	d := describer{Catalog: c, list: list, nomination: last.nomination, index: c.remembered(), keys: c.checkKeys()}
	if d.names == nil {
		d.nominate()
	}
	for range maxAttempts {
		reply, err := d.attempt(ctx)
		if err != nil {
			return nil, err
		}
		if reply == nil {
			continue
		}
		next := lastRequest{nomination: d.nomination, snapshot: d.snapshot, at: time.Now()}
		if d.snapshot == last.snapshot && d.repeatable {
			next.reply = reply
		}
		lastRequests.put(key, next, len(text)+len(schema)+2*len(fmt.Sprint(next.nomination, next.reply)))
		return reply, nil
	}
	return nil, ErrChanging
}

func readSnapshot(snapshot *string) db.Read {
	return db.Each(func(row struct{ Text string }) { *snapshot = row.Text }, snapshotQuery())
}

// describer carries what one call has learned from one attempt to the next.
type describer struct {
	Catalog
	list *nameList
	nomination
	// searched means that other letter cases and the functions have been read.
	searched  bool
	functions []FunctionDescription

	index     *index
	freshness freshness
	keys      *keyCheck

	snapshot string
	// repeatable means that only a commit can change the reply.
	repeatable bool
}

// nominate reads the names by the index.
func (d *describer) nominate() {
	if d.index == nil {
		return
	}
	var candidates []Name
	for _, t := range d.index.database.Tables {
		if _, wanted := slices.BinarySearch(d.list.tables, t.Name); wanted {
			candidates = append(candidates, Name{OID: t.OID, Schema: t.Schema, Table: t.Name, OnSearchPath: t.SQL != t.Qualified, Kind: t.Kind})
		}
	}
	if names, unknown, _ := d.list.match(candidates, false); unknown == nil {
		d.names = names
	}
}

// attempt reads the nominated tables and then what the names mean, in one round trip. Where the two differ it corrects
// the nomination and returns no reply.
func (d *describer) attempt(ctx context.Context) (*Described, error) {
	var (
		p         parts
		found     []Name
		tables    = distinct(d.names)
		relations = d.relate()
		reads     = append([]db.Read{readSnapshot(&d.snapshot)}, d.freshnessReads(relations)...)
	)
	if tables != nil {
		reads = append(reads, p.reads(tables)...)
	}
	reads = append(reads, readNames(&found, slices.Concat(d.list.tables, d.otherCases), oidsOf(tables)))
	if err := d.DB.Fetch(ctx, append(reads, relations.reads(d.Catalog, d.keys)...)...); err != nil {
		return nil, unlessChanged(err)
	}
	nominated := d.names
	reply, err := d.resolve(ctx, found)
	if reply == nil || d.names == nil {
		return reply, err
	}
	if fresh, err := d.refresh(ctx, p.keys); !fresh || !slices.Equal(oidsOf(d.names), oidsOf(nominated)) {
		return nil, unlessChanged(err)
	}
	for _, name := range distinct(d.names) {
		table := p.describe(name, d.DB.Secrets())
		if table == nil {
			return nil, nil
		}
		reply.Tables = append(reply.Tables, *table)
	}
	if reply.Brief = p.brief; !relations.addTo(reply, d.keys) {
		return nil, nil
	}
	// A policy may depend on the time, and a lock ends without a commit.
	d.repeatable = relations.complete(d.keys) &&
		!slices.ContainsFunc(reply.Tables, func(t Description) bool { return t.RowSecurity || t.DefinitionLocked })
	return reply, nil
}

// resolve sets the names by what the lookup found, and starts a reply with the functions among them. It returns none
// if it had to look for other spellings first.
func (d *describer) resolve(ctx context.Context, found []Name) (*Described, error) {
	// What other spellings there are now is unknown until they are searched.
	anyCase := d.searched || d.otherCases != nil
	names, unknown, err := d.list.match(found, anyCase)
	if err != nil {
		return nil, err
	}
	if d.names = names; unknown != nil && !d.searched {
		d.searched, d.otherCases = true, nil
		if err := d.DB.Fetch(ctx, d.list.otherCases(&d.otherCases), d.list.functions(&d.functions)); err != nil || d.otherCases != nil {
			return nil, unlessChanged(err)
		}
		return d.resolve(ctx, found)
	}
	var reply Described
	for _, written := range unknown {
		functions := functionsNamed(written, d.list.schema, d.functions)
		if functions == nil {
			return nil, d.unknownTable(ctx, written, d.list.schema)
		}
		reply.Functions = append(reply.Functions, functions...)
	}
	return &reply, nil
}

func distinct(names []Name) (tables []Name) {
	for _, name := range names {
		if !slices.ContainsFunc(tables, func(t Name) bool { return t.OID == name.OID }) {
			tables = append(tables, name)
		}
	}
	return tables
}

// MayBeFromDDL recognises the errors that PostgreSQL raises for an object that has just been dropped or altered.
func MayBeFromDDL(err error) bool {
	const internalError, undefinedTable, undefinedColumn, undefinedObject, deadlock = "XX000", "42P01", "42703", "42704", "40P01"
	raised, ok := errors.AsType[*db.SQLError](err)
	return ok && slices.Contains([]string{internalError, undefinedTable, undefinedColumn, undefinedObject, deadlock}, raised.Code)
}

func unlessChanged(err error) error {
	if MayBeFromDDL(err) {
		return nil
	}
	return err
}
