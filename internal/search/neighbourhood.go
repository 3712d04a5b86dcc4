package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// closeness says how likely two tables are to meet in one query, by the number of joins between them.
var closeness = [...]float64{1, 0.9, 0.8, 0.65, 0.58, 0.54}

const (
	// The closeness of tables that no short path joins.
	sameSchema, otherSchema = 0.5, 0.25

	maxSeeds, maxCandidates, maxPicks = 16, 60, 20
	// maxNeighbours stops a walk at a table that everything refers to.
	maxNeighbours = 200

	// repeated is what a term is still worth in a table once a better one has answered for it.
	repeated = 0.2
	// unnamed is the worth of a table that a chosen one refers to, since a question may use other words for it.
	unnamed = 0.06
	// A table is needed if it adds this much, and worth showing with this much of the best one's score.
	minNeeded, minShown = 0.15, 0.02
	// allOfName allows for the rounding of shares.
	allOfName = 0.96
	// minRival is the share of the best neighbourhood's score that makes another worth showing.
	minRival = 0.6
	// sharpness is how fast a neighbourhood falls behind one that answers for more of the question.
	sharpness = 4
)

// pick is a document that the neighbourhood of a seed has chosen.
type pick struct {
	Match
	document, seed document
	// joined means that a path leads to it from the seed.
	joined bool
}

// candidate is a document as seen from a seed.
type candidate struct {
	document  document
	closeness float64
	worths    []float64
	referred  bool
}

// neighbourhood is what one seed has chosen, and how much of the question that answers for.
type neighbourhood struct {
	picks []pick
	score float64
}

// choose tries the best matches as the centre of the query, and merges what each would take.
func (r *ranker) choose(ctx context.Context, matching []document) (picks []pick, best float64) {
	var all []neighbourhood
	for _, seed := range matching[:min(len(matching), maxSeeds)] {
		if ctx.Err() == nil {
			all = append(all, r.cover(seed, r.candidates(seed, matching)))
		}
	}
	if all == nil {
		return nil, 0
	}
	slices.SortStableFunc(all, func(a, b neighbourhood) int { return cmp.Compare(b.score, a.score) })
	r.markNeeded(all[0].picks)
	best = all[0].score
	for _, n := range all {
		for _, p := range n.picks {
			p.Match = p.Among(n.score, best)
			if (n.score >= minRival*best || r.Question.keywords) && p.Score >= minShown*min(best, 1) {
				picks = append(picks, p)
			}
		}
	}
	return ranked(picks), best
}

// ranked keeps the best picks, each document once.
func ranked(picks []pick) (distinct []pick) {
	slices.SortStableFunc(picks, func(a, b pick) int { return Compare(a.Match, b.Match) })
	for _, p := range picks {
		if len(distinct) < maxPicks && !holds(distinct, p.document) {
			distinct = append(distinct, p)
		}
	}
	return distinct
}

func holds(picks []pick, doc document) bool {
	return slices.ContainsFunc(picks, func(p pick) bool { return p.document == doc })
}

// markNeeded also puts a table that the question names before one that has several of its words, unless the search is
// just that one's name.
func (r *ranker) markNeeded(picks []pick) {
	seed := picks[0]
	isSeedsName := r.Question.keywords && r.covered[seed.document] > allOfName
	for i, p := range picks {
		named := r.whole[p.document]
		picks[i].Needed = p.Score >= minNeeded || named && (p.joined || r.isNamedFor(p.seed, p.document))
		if picks[i].Needed && named && !isSeedsName {
			picks[i].Score += seed.Score
		}
	}
}

// isNamedFor reports whether one table's name holds that of another in its schema.
func (r *ranker) isNamedFor(relative, named document) bool {
	a, b := r.table(relative), r.table(named)
	return a != nil && b != nil && a.Schema == b.Schema && strings.Contains(a.Name, b.Name)
}

// candidates returns the tables near the seed, and the best matches of its schema and of all.
func (r *ranker) candidates(seed document, matching []document) []candidate {
	near := r.near(seed)
	home, local := r.schemaOf(seed), 0
	for i, doc := range matching {
		if local == maxCandidates {
			break
		}
		_, known := near[doc]
		if r.schemaOf(doc) == home {
			if local++; !known {
				near[doc] = sameSchema
			}
		} else if i < maxCandidates && !known {
			near[doc] = otherSchema
		}
	}
	referred := map[document]bool{}
	if table := r.table(seed); table != nil {
		for _, key := range r.keys(table) {
			referred[r.documentOf(key.Target)] = true
		}
	}
	var candidates []candidate
	for doc, howClose := range near {
		if r.inScope(doc) && (r.total[doc] > 0 || howClose >= closeness[1]) {
			candidates = append(candidates, candidate{doc, howClose, r.worths(doc), referred[doc]})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return int(a.document - b.document) })
	return candidates
}

// near walks the keys from a seed.
func (r *ranker) near(seed document) map[document]float64 {
	near := map[document]float64{seed: 1}
	frontier := []*schema.Table{r.table(seed)}
	for joins := 1; joins < len(closeness) && r.table(seed) != nil; joins++ {
		var next []*schema.Table
		for _, table := range frontier {
			if len(near) >= maxNeighbours {
				return near
			}
			for _, key := range r.keys(table) {
				other := key.Target
				if other == table {
					other = key.Source
				}
				if doc := r.documentOf(other); near[doc] == 0 {
					near[doc], next = closeness[joins], append(next, other)
				}
			}
		}
		frontier = next
	}
	return near
}

// keys returns a table's usable keys, without those into it if everything refers to it.
func (r *ranker) keys(table *schema.Table) (keys []*schema.Key) {
	if outward, isHub := r.hubs.Load(table); isHub {
		keys = slices.Clone(outward.([]*schema.Key))
	} else if keys = r.Graph.Keys(table); len(keys) > maxNeighbours {
		keys = slices.Clone(slices.DeleteFunc(keys, func(key *schema.Key) bool { return key.Source != table }))
		r.hubs.Store(table, slices.Clone(keys))
	}
	return slices.DeleteFunc(keys, func(key *schema.Key) bool { return r.Usable != nil && !r.Usable(key) })
}

// cover takes the seed, and then again and again the candidate that adds most.
func (r *ranker) cover(seed document, candidates []candidate) (n neighbourhood) {
	answered := make([]float64, len(r.hits))
	for len(candidates) > 0 && len(n.picks) < maxPicks {
		best, bestScore := 0, 0.0
		for i, c := range candidates {
			if score := c.adds(answered); len(n.picks) == 0 && c.document == seed || len(n.picks) > 0 && score > bestScore {
				best, bestScore = i, score
			}
		}
		c := candidates[best]
		for i, worth := range c.worths {
			gain := max(0, worth*c.closeness-answered[i])
			answered[i], n.score = answered[i]+gain, n.score+gain
		}
		n.picks = append(n.picks, pick{Match{Score: bestScore}, c.document, seed, c.closeness > sameSchema})
		candidates = slices.Delete(candidates, best, best+1)
	}
	return n
}

func (c candidate) adds(answered []float64) (score float64) {
	for i, worth := range c.worths {
		worth *= c.closeness
		score += max(0, worth-answered[i]) + repeated*c.closeness*min(worth, answered[i])
	}
	if c.referred {
		return score + unnamed
	} else if c.closeness >= closeness[1] {
		return score + unnamed/2
	}
	return score
}
