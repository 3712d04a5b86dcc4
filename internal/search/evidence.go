package search

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// What a term is worth in each place, when it is all of that name or value.
var worth = [...]float64{inName: 1, inColumn: 0.5, inComment: 0.4, inColumnComment: 0.25}

const (
	asLiteral, asValue = 0.8, 0.5
	// partOfName is what a term keeps of its worth when the question has none of the rest of the name.
	partOfName = 0.4
	// A view mostly repeats what tables hold, and a function is seldom what is sought.
	asView = 0.7
	// A table with no sign of rows answers nothing.
	asEmpty = 0.75
)

// evidence is how well each document answers for each term of one question.
type evidence struct {
	// hits holds for each term that has any its documents, in order, each with the term's full worth there.
	hits [][]hit
	// missing has the main terms that have none.
	missing []term
	// total sums a document's hits.
	total []float32
	// named marks the terms that are a table's whole name, and known those that are a word of any name or are in a
	// value that the question mentions whole.
	named, known []bool
	// covered is the share of each document's name that the question holds, and whole has those whose name is a term.
	covered []float32
	whole   map[document]bool
}

type hit struct {
	document document
	worth    float32
}

func (r *ranker) gather(ctx context.Context) error {
	terms := slices.Clone(r.Question.terms) // Searches of several databases share the question.
	r.Question.terms = terms
	r.total = make([]float32, r.documents())
	r.named, r.known = make([]bool, len(terms)), make([]bool, len(terms))
	likenesses := r.coverNames()
	r.markUnusual()
	valued := r.findValues()
	strengths := make([]float32, r.documents())
	for i, t := range terms {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, like := range likenesses[i] {
			for _, p := range r.postings[like.word] {
				share := p.share() * like.part
				if p.place() == inName {
					share = float64(min(1, r.covered[p.document()]))
				}
				strength := like.strength * worth[p.place()] * (partOfName + (1-partOfName)*share)
				strengths[p.document()] = max(strengths[p.document()], float32(strength))
			}
		}
		for _, h := range valued[i] {
			strengths[h.document] = max(strengths[h.document], h.worth)
		}
		if found := len(likenesses[i])+len(valued[i]) > 0 && r.record(t.weight, strengths); found {
			terms[i].hits = r.hits[len(r.hits)-1]
		} else if t.weight == 1 {
			r.missing = append(r.missing, t)
		}
	}
	return nil
}

// coverNames returns each term's words, and notes how they cover the documents' names.
func (r *ranker) coverNames() [][]likeness {
	terms := r.Question.terms
	likenesses := make([][]likeness, len(terms))
	r.covered, r.whole = make([]float32, r.documents()), map[document]bool{}
	parts := map[int]float64{}
	for i, t := range terms {
		if t.weight > 0 {
			likenesses[i] = append(likenesses[i], r.resembling(t)...)
		}
		if i+1 < len(terms) && min(t.weight, terms[i+1].weight) == 1 {
			likenesses[i+1] = r.compounds(t, terms[i+1])
			likenesses[i] = append(likenesses[i], likenesses[i+1]...)
		}
		for _, like := range likenesses[i] {
			part := min(like.part, 1-parts[like.word])
			parts[like.word] += part
			for _, p := range r.postings[like.word] {
				r.known[i] = r.known[i] || like.strength == 1 && p.place() <= inColumn && r.inScope(p.document())
				if p.place() == inName {
					r.covered[p.document()] += float32(part * p.share())
					if like.strength == 1 && p.share() == 1 && t.weight == 1 {
						r.named[i], r.whole[p.document()] = true, true
					}
				}
			}
		}
	}
	return likenesses
}

func (r *ranker) markUnusual() {
	for i := range r.Question.terms {
		t := &r.Question.terms[i]
		t.unusual = t.weight == 1 && !r.known[i] && !fillerStems()[t.stem] && synonymsOf(*t) == nil
		if t.unusual && !isUnspaced(t.word) {
			t.halve()
		}
	}
}

// findValues returns each term's strength in the tables that store it.
func (r *ranker) findValues() [][]hit {
	valued := make([][]hit, len(r.Question.terms))
	for table, values := range r.Values {
		doc := r.documentOf(table)
		if !r.inScope(doc) {
			continue
		}
		for _, m := range mentionsIn(values, r.Question, r.named) {
			for _, i := range m.terms {
				r.known[i] = r.known[i] || m.share == 1
				strength := asValue
				if r.Question.terms[i].literal || m.share == 1 && len(m.terms) > 1 {
					strength = asLiteral
				}
				valued[i] = append(valued[i], hit{doc, float32(strength * (partOfName + (1-partOfName)*m.share))})
			}
		}
	}
	return valued
}

// record weighs a term by how rare it is, and keeps its hits.
func (r *ranker) record(weight float64, strengths []float32) (found bool) {
	defer clear(strengths)
	count, spread := 0, 0.0
	for doc, strength := range strengths {
		if strength > 0 && !r.inScope(document(doc)) {
			strengths[doc] = 0
		} else if strength > 0 {
			count, spread = count+1, spread+float64(strength)
		}
	}
	if count == 0 {
		return false
	}
	// The floor keeps rarity comparable between a small database and a large one.
	size := float64(max(len(r.database.Tables), 100))
	weight = max(weight, 0.05) * math.Log(1+size/(1+spread)) / math.Log(1+size/2)
	hits := make([]hit, 0, count)
	for doc, strength := range strengths {
		if strength == 0 {
			continue
		}
		strength *= r.prior(r.table(document(doc)))
		hits = append(hits, hit{document(doc), strength * float32(weight)})
		r.total[doc] += strength * float32(weight)
	}
	r.hits = append(r.hits, hits)
	return true
}

// prior says how likely a table, or for nil a function, is to be wanted whatever the question.
func (r *ranker) prior(table *schema.Table) float32 {
	switch {
	case table == nil || table.Kind == "view" || table.Kind == "materialized_view":
		return asView
	case table.Rows <= 0 && table.Stored && !table.RowSecurity && r.Values[table] == nil:
		return asEmpty
	}
	return 1
}

// worths returns what each term is worth in a document.
func (e *evidence) worths(doc document) []float64 {
	worths := make([]float64, len(e.hits))
	for i, hits := range e.hits {
		if at, found := slices.BinarySearchFunc(hits, doc, func(h hit, doc document) int { return cmp.Compare(h.document, doc) }); found {
			worths[i] = float64(hits[at].worth)
		}
	}
	return worths
}
