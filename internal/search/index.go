// Package search ranks a database's tables and functions for a question, by their names, comments, keys and values.
package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Index finds tables and functions by word. It is safe for concurrent use.
type Index struct {
	database *schema.Database
	// vocabulary holds the words in order, each before a line end, so that one scan finds a text inside any of them.
	vocabulary string
	// Word i starts at starts[i] and occurs in postings[i].
	starts   []int32
	postings [][]posting
	// hubs remembers the keys out of each table that has too many into it to pass over again.
	hubs sync.Map
}

// A document is a table, or after the last table a function, by its position in the database.
type document int32

type place uint32

const (
	inName place = iota
	inColumn
	inComment

	inColumnComment
)

// posting packs a document, a place in it, and the share of that name's letters which the word makes up.
type posting uint32

const maxShare = 1<<6 - 1

func (p posting) document() document { return document(p >> 8) }
func (p posting) place() place       { return place(p >> 6 & 3) }
func (p posting) share() float64     { return float64(p&maxShare) / maxShare }

// Builder gathers an Index. Comments pass through it, so that none has to be kept.
type Builder struct {
	postings map[string][]posting
	comments int
}

// maxCommentWords bounds what comments add to an index.
const maxCommentWords = 2_000_000

// Comment adds the comment of the table or function at a position, or that of one of the table's columns. Functions
// count on from the last table.
func (b *Builder) Comment(position int, text string, ofColumn bool) {
	if b.comments > maxCommentWords {
		return
	}
	where := inComment
	if ofColumn {
		where = inColumnComment
	}
	for _, word := range tokens(text) {
		if weightOf(word) > 0 && b.add(word, document(position), where, maxShare) {
			b.comments++
		}
	}
}

// Build adds the names and returns the index.
func (b *Builder) Build(database *schema.Database) *Index {
	for i, table := range database.Tables {
		b.addName(table.Name, document(i), inName)
		for _, column := range table.Columns {
			b.addName(column.Name, document(i), inColumn)
		}
	}
	for i, function := range database.Functions {
		b.addName(function.Name, document(len(database.Tables)+i), inName)
	}
	index := &Index{database: database}
	var vocabulary strings.Builder
	for _, word := range slices.Sorted(maps.Keys(b.postings)) {
		index.starts = append(index.starts, int32(vocabulary.Len()))
		index.postings = append(index.postings, slices.Clone(b.postings[word]))
		delete(b.postings, word)
		vocabulary.WriteString(word + "\n")
	}
	index.vocabulary = vocabulary.String()
	return index
}

func (b *Builder) addName(name string, doc document, where place) {
	parts, letters := tokens(name), 0
	for _, word := range parts {
		letters += len(word)
	}
	for _, word := range parts {
		b.add(word, doc, where, (len(word)*maxShare+letters/2)/letters)
	}
}

func (b *Builder) add(word string, doc document, where place, share int) (isNew bool) {
	if b.postings == nil {
		b.postings = map[string][]posting{}
	}
	p, list := posting(doc)<<8|posting(where)<<6|posting(share), b.postings[word]
	if last := len(list) - 1; last >= 0 && list[last]>>6 == p>>6 {
		list[last] = max(list[last], p)
		return false
	}
	if list == nil {
		word = strings.Clone(word) // It would keep a whole comment alive.
	}
	b.postings[word] = append(list, p)
	return true
}

// Bytes returns about how much memory the index takes beside its database.
func (x *Index) Bytes() int {
	bytes := len(x.vocabulary)
	for _, list := range x.postings {
		bytes += 28 + 4*cap(list)
	}
	return bytes
}

func (x *Index) documents() int { return len(x.database.Tables) + len(x.database.Functions) }

// table returns nil for a function.
func (x *Index) table(doc document) *schema.Table {
	if int(doc) < len(x.database.Tables) {
		return x.database.Tables[doc]
	}
	return nil
}

func (x *Index) function(doc document) *schema.Function {
	return &x.database.Functions[int(doc)-len(x.database.Tables)]
}

func (x *Index) schemaOf(doc document) string {
	if table := x.table(doc); table != nil {
		return table.Schema
	}
	return x.function(doc).Schema
}

func (x *Index) documentOf(table *schema.Table) document {
	at, _ := slices.BinarySearchFunc(x.database.Tables, table.OID, func(t *schema.Table, oid uint32) int { return cmp.Compare(t.OID, oid) })
	return document(at)
}
