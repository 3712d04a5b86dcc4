package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Query is one search.
type Query struct {
	Question Question
	// Schema, unless empty, is the only schema to search.
	Schema string
	Graph  *joins.Graph
	// Usable, unless nil, rules keys out.
	Usable joins.Filter
	// Values holds what is known of the tables' contents.
	Values map[*schema.Table][]*Values
	// Offset and Limit choose a part of the ranking.
	Offset, Limit int
}

// Match is a table or a function.
type Match struct {
	Table    *schema.Table
	Function *schema.Function
	// Score is what it adds to the matches before it.
	Score float64
	// Needed means that it answers for a part of the question, or joins two tables that do.
	Needed bool
}

// Compare puts the better match first.
func Compare(a, b Match) int {
	if a.Needed != b.Needed {
		if a.Needed {
			return -1
		}
		return 1
	}
	return cmp.Compare(b.Score, a.Score)
}

// Among returns the match as it stands beside those of a rival neighbourhood or database, given the two scores.
func (m Match) Among(own, best float64) Match {
	m.Needed, m.Score = m.Needed && own == best, m.Score*math.Pow(own/best, sharpness)
	return m
}

// Ranking is what a search found.
type Ranking struct {
	Matches []Match
	// Total is the length of the whole ranking.
	Total int
	// Score is how much of the question the best tables answer for. It compares with that of another database.
	Score float64
	// Unknown means that a main word of the question is nowhere to be found, and UnknownValue that a word which is
	// written like a value is in no name and in no value that the question mentions whole.
	Unknown, UnknownValue bool
	// Unexplained means that the unknown words which are not written like values are much of the question.
	Unexplained bool

	question, unnamed Question
	named             []bool
	// guesses are the unknown words that may be values though they are not written like them.
	guesses []string
}

// maxConnected bounds the tables between which paths are sought at once.
const maxConnected = 8

type ranker struct {
	*Index
	Query
	evidence
}

// Rank puts first the tables that together answer for the question's terms and lie close to each other, with the tables
// that join them. Every other match follows. An empty question matches every table.
func (x *Index) Rank(ctx context.Context, query Query) (Ranking, error) {
	r := &ranker{Index: x, Query: query}
	if query.Question.Empty() {
		return r.byName(), nil
	}
	if err := r.gather(ctx); err != nil {
		return Ranking{}, err
	}
	matching := r.matching()
	picks, score := r.choose(ctx, matching)
	picks = r.withBridges(r.withReferred(r.withFigures(picks)))
	picked := make(map[document]bool, len(picks))
	for _, p := range picks {
		picked[p.document] = true
	}
	rest := slices.DeleteFunc(matching, func(doc document) bool { return picked[doc] })
	ranking := Ranking{Total: len(picks) + len(rest), Score: score, question: r.Question, named: r.named}
	end := ranking.Total
	if !query.Question.keywords && query.Offset < len(picks) {
		end = len(picks) // A sentence matches much by chance, which can wait for another page.
	}
	for i := query.Offset; i < min(end, query.Offset+query.Limit); i++ {
		if i < len(picks) {
			ranking.Matches = append(ranking.Matches, r.match(picks[i]))
		} else {
			ranking.Matches = append(ranking.Matches, r.match(pick{document: rest[i-len(picks)]}))
		}
	}
	ranking.Unknown = r.missing != nil
	ranking.guesses, ranking.Unexplained = r.guesses()
	for i, t := range query.Question.terms {
		if !r.known[i] {
			ranking.unnamed.terms = append(ranking.unnamed.terms, t)
			ranking.UnknownValue = ranking.UnknownValue || t.literal && t.weight == 1
		}
	}
	return ranking, ctx.Err()
}

func (r *ranker) byName() Ranking {
	var matches []Match
	for i, table := range r.database.Tables {
		if r.inScope(document(i)) {
			matches = append(matches, Match{Table: table})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Table.Schema, b.Table.Schema), cmp.Compare(a.Table.Name, b.Table.Name))
	})
	return Ranking{Matches: matches[min(r.Offset, len(matches)):min(r.Offset+r.Limit, len(matches))], Total: len(matches)}
}

func (r *ranker) inScope(doc document) bool {
	if r.Schema != "" {
		return r.schemaOf(doc) == r.Schema
	}
	table := r.table(doc)
	return table == nil || !table.Internal
}

// matching returns every document with a hit, best first.
func (r *ranker) matching() []document {
	// Positive floats order as their bits do, and whole numbers sort several times faster.
	order := make([]uint64, 0, len(r.total))
	for doc, total := range r.total {
		if total > 0 {
			order = append(order, uint64(^math.Float32bits(total))<<32|uint64(doc))
		}
	}
	slices.Sort(order)
	docs := make([]document, len(order))
	for i, packed := range order {
		docs[i] = document(packed)
	}
	return docs
}

// withBridges puts after each table those that join it to the ones that its seed chose before.
func (r *ranker) withBridges(picks []pick) (all []pick) {
	groups := map[document][]*schema.Table{}
	add := func(p pick) {
		if r.inScope(p.document) && !holds(all, p.document) {
			all = append(all, p)
		}
	}
	for _, p := range picks {
		add(p)
		table, group := r.table(p.document), groups[p.seed]
		if table == nil || !p.joined || slices.Contains(group, table) || len(all) > maxPicks {
			continue
		}
		bridges := r.bridges(group, table, p.Needed)
		groups[p.seed] = append(append(group, table), bridges...)
		for _, bridge := range bridges {
			p.document = r.documentOf(bridge)
			add(p)
		}
	}
	return all
}

func (r *ranker) bridges(group []*schema.Table, table *schema.Table, needed bool) []*schema.Table {
	touches := slices.ContainsFunc(r.keys(table), func(key *schema.Key) bool {
		return slices.Contains(group, key.Source) || slices.Contains(group, key.Target)
	})
	// Between two needed tables a link table is worth finding even beside a direct key.
	if len(group) == 0 || touches && !needed {
		return nil
	}
	bridges, _ := r.Graph.Connect(append(slices.Clone(group[:min(len(group), maxConnected)]), table), r.Usable)
	if len(bridges) > 0 || touches || !needed {
		return bridges
	}
	// A needed table is worth a long path too.
	if paths := r.Graph.Paths(group[0], table, r.Usable); paths != nil && paths[0].SharedLookup == 0 {
		for _, hop := range paths[0].Hops[1:] {
			bridges = append(bridges, hop.From())
		}
	}
	return bridges
}

func (r *ranker) match(p pick) Match {
	m := p.Match
	if m.Table = r.table(p.document); m.Table == nil {
		m.Function = r.function(p.document)
	}
	return m
}

// Unnamed returns the part of the question that no name or value accounts for.
func (r Ranking) Unnamed() Question { return r.unnamed }
