package search

import (
	"cmp"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

const (
	// What a table is worth if it holds the figures that may be asked for, and if others only refer to it.
	asImplied, asReferred = 0.14, 0.1
	// perReferrer is what a table gains from each match after the first that refers to it.
	perReferrer = 0.07
	maxImplied  = 3
)

var numberTypes = []string{"smallint", "integer", "bigint", "numeric", "real", "double precision", "money"}

// withFigures adds, for a word that the needed tables leave open, such as "spent", the figures that are recorded about
// them, with what those refer to.
func (r *ranker) withFigures(picks []pick) []pick {
	needed := slices.DeleteFunc(slices.Clone(picks), func(p pick) bool { return !p.Needed || !p.joined })
	if r.leavesOpen(needed) {
		figures := r.figuresAbout(needed)
		picks = slices.Concat(picks, figures, r.across(figures, outward, asReferred))
	}
	return ranked(picks)
}

// withReferred adds the tables that several matches refer to, whichever neighbourhoods those are from. For a sentence,
// what any table of the best neighbourhood refers to comes last, since a link is of no use without its other end.
func (r *ranker) withReferred(picks []pick) []pick {
	if len(picks) > 0 && !r.Question.keywords {
		best := slices.DeleteFunc(slices.Clone(picks), func(p pick) bool { return p.seed != picks[0].seed || !p.joined })
		picks = append(picks, r.across(best, outward, minShown)...)
	}
	matches := slices.DeleteFunc(slices.Clone(picks), func(p pick) bool { return r.total[p.document] == 0 || p.Score < perReferrer })
	earlier := map[document]float64{}
	for _, p := range r.across(matches, outward, 0) {
		if p.Score = min(asReferred, perReferrer*earlier[p.document]); p.Score > 0 {
			picks = append(picks, p)
		}
		earlier[p.document]++
	}
	return ranked(picks)
}

// leavesOpen reports whether a main word, other than a sentence's values, is no name or value of any of the picks.
func (r *ranker) leavesOpen(picks []pick) bool {
	for i, t := range r.Question.terms {
		isMain := t.weight == 1 && !fillerStems()[t.stem] && (!t.literal || r.Question.keywords)
		if isMain && (!r.known[i] || !slices.ContainsFunc(t.hits, func(h hit) bool { return holds(picks, h.document) })) {
			return true
		}
	}
	return false
}

// figuresAbout returns the largest few tables with figures within two keys, as an order's lines are from its customer.
func (r *ranker) figuresAbout(from []pick) (found []pick) {
	near := ranked(r.across(from, inward, asImplied))
	for _, p := range append(near, r.across(near, inward, asImplied)...) {
		if !holds(from, p.document) && r.holdsFigures(r.table(p.document)) {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b pick) int { return cmp.Compare(r.table(b.document).Rows, r.table(a.document).Rows) })
	found = ranked(found)
	return found[:min(len(found), maxImplied)]
}

type keyEnd func(*schema.Key) *schema.Table

func outward(key *schema.Key) *schema.Table { return key.Target }
func inward(key *schema.Key) *schema.Table  { return key.Source }

// across returns for each pick the other tables at one end of its keys.
func (r *ranker) across(from []pick, end keyEnd, score float64) (found []pick) {
	for _, p := range from {
		table, start := r.table(p.document), len(found)
		for _, key := range r.keys(table) {
			if doc := r.documentOf(end(key)); end(key) != table && r.inScope(doc) && !holds(found[start:], doc) {
				found = append(found, pick{Match{Score: score}, doc, p.seed, p.joined})
			}
		}
	}
	return found
}

// holdsFigures reports whether a table has a number that is in no key.
func (r *ranker) holdsFigures(table *schema.Table) bool {
	keyed := slices.Clone(table.PrimaryKey)
	for _, key := range r.Graph.KeysFrom(table) {
		keyed = append(keyed, key.SourceColumns...)
	}
	return slices.ContainsFunc(table.Columns, func(column *schema.Column) bool {
		return slices.Contains(numberTypes, column.Base) && !slices.Contains(keyed, column.Name)
	})
}
