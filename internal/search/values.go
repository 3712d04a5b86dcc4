package search

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

// ColumnValues is distinct values of one column.
type ColumnValues struct {
	Column string
	Values []string
}

// Values finds the stored values of one table by word. It is safe for concurrent use.
type Values struct {
	// text holds every value. Value i ends at entries[i].end.
	text    string
	entries []entry
	columns []string
	// postings is sorted. Each holds a word's hash above a value's number.
	postings []uint64
}

type entry struct {
	end           uint32
	column, words uint16
}

const (
	// Stemming is slow, and matters for categories, not for names.
	maxStemmedValues = 200
	// A word that a column has in more values than this describes them, and picks none out.
	maxPartial, maxWhole = 3, 10
	maxValuesPerWord     = 200
)

const valueMask = 1<<24 - 1

var seed = maphash.MakeSeed()

func hash(word string) uint64 { return maphash.String(seed, word) &^ valueMask }

// NewValues indexes the values that were read of one table.
func NewValues(columns []ColumnValues) *Values {
	v := &Values{}
	var text strings.Builder
	for i, column := range columns {
		v.columns = append(v.columns, column.Column)
		for _, value := range column.Values {
			parts := tokens(strings.ToLower(value))
			for j, word := range parts {
				if len(column.Values) <= maxStemmedValues {
					parts[j] = words.Stem(word)
				}
			}
			slices.Sort(parts)
			parts = slices.Compact(parts)
			for _, word := range parts {
				v.postings = append(v.postings, hash(word)|uint64(len(v.entries)))
			}
			text.WriteString(value)
			v.entries = append(v.entries, entry{uint32(text.Len()), uint16(i), uint16(len(parts))})
		}
	}
	slices.Sort(v.postings)
	v.text, v.entries, v.postings = strings.Clone(text.String()), slices.Clone(v.entries), slices.Clone(v.postings)
	return v
}

// Bytes returns about how much memory the values take.
func (v *Values) Bytes() int {
	return 200 + len(v.text) + 8*(len(v.entries)+len(v.postings)) + 16*len(v.columns)
}

func (v *Values) value(i int) string {
	if i == 0 {
		return v.text[:v.entries[0].end]
	}
	return v.text[v.entries[i-1].end:v.entries[i].end]
}

// mention is a stored value that holds some of the question's terms.
type mention struct {
	column, value string
	terms         []int
	// share is how much of the value they make up.
	share float64
}

// holding returns the values that have a form of the term as a word, or both of its halves.
func (v *Values) holding(t term) (found [][]uint64) {
	for _, form := range t.hashes {
		if from, _ := slices.BinarySearch(v.postings, form); from < len(v.postings) && v.postings[from]&^valueMask == form {
			length, _ := slices.BinarySearch(v.postings[from:], form|valueMask)
			found = append(found, v.postings[from:from+length])
		}
	}
	for _, halves := range t.halves {
		for _, starts := range v.holding(halves[0]) {
			for _, ends := range v.holding(halves[1]) {
				if both := inSameValues(ends, starts); both != nil {
					found = append(found, both, inSameValues(starts, both))
				}
			}
		}
	}
	return found
}

// inSameValues returns those of one word's postings whose values have another word too.
func inSameValues(postings, others []uint64) (kept []uint64) {
	for _, p := range postings {
		if _, has := slices.BinarySearch(others, others[0]&^valueMask|p&valueMask); has {
			kept = append(kept, p)
		}
	}
	return kept
}

// mentions returns the values that the question may mean, best first. named marks the terms that are a table's name.
func (v *Values) mentions(q Question, named []bool) []mention {
	if !slices.ContainsFunc(q.terms, func(t term) bool { return v.holding(t) != nil }) {
		return nil
	}
	lists := make([][][]uint64, len(q.terms))
	var candidates []int
	for i, t := range q.terms {
		lists[i] = v.holding(t)
		for _, list := range lists[i] {
			if t.weight == 0 && !t.literal {
				break
			}
			for _, p := range v.shortest(list) {
				candidates = append(candidates, int(p&valueMask))
			}
		}
	}
	slices.Sort(candidates)
	var found []mention
	for _, value := range slices.Compact(candidates) {
		m := mention{column: v.columns[v.entries[value].column], value: v.value(value)}
		var matched []uint64
		for i := range q.terms {
			for _, list := range lists[i] {
				if at, has := slices.BinarySearch(list, list[0]&^valueMask|uint64(value)); has {
					m.terms, matched = append(m.terms, i), append(matched, list[at])
				}
			}
		}
		slices.Sort(matched)
		m.terms, m.share = slices.Compact(m.terms), float64(len(slices.Compact(matched)))/float64(v.entries[value].words)
		if m.plausible(q, named) {
			found = append(found, m)
		}
	}
	slices.SortStableFunc(found, func(a, b mention) int { return cmp.Or(cmp.Compare(b.share, a.share), len(b.terms)-len(a.terms)) })
	return best(q, found)
}

// shortest keeps of a very common word's values those that it is most of. A rarer word finds the others.
func (v *Values) shortest(list []uint64) []uint64 {
	if len(list) <= maxValuesPerWord {
		return list
	}
	kept := slices.Clone(list[:maxPartial])
	for _, p := range list[maxPartial:] {
		if v.entries[p&valueMask].words == 1 && len(kept) < maxValuesPerWord {
			kept = append(kept, p)
		}
	}
	return kept
}

// plausible tells a value that is meant from one that only shares a word with the question.
func (m mention) plausible(q Question, named []bool) bool {
	return slices.ContainsFunc(m.terms, func(i int) bool {
		t := q.terms[i]
		if m.share == 1 {
			return t.weight == 1 || t.literal || len(t.word) > 3 && t.weight > 0
		}
		return t.weight == 1 && !named[i] && (t.literal || m.share >= 0.5 || t.unusual && m.share >= 0.25)
	})
}

// best drops the values whose terms a better value of the same column accounts for, and keeps a few of the rest.
func best(q Question, found []mention) (kept []mention) {
	for _, m := range found {
		rivals, partial := 0, m.share < 1
		for _, better := range kept {
			if better.column != m.column {
				continue
			}
			adds := slices.ContainsFunc(m.terms, func(i int) bool { return q.terms[i].weight == 1 && !slices.Contains(better.terms, i) })
			switch {
			case partial && !adds && better.share == 1 && len(better.terms) > 1:
				rivals += maxWhole
			case partial && !adds:
				rivals += (maxWhole + maxPartial - 1) / maxPartial
			default:
				rivals++
			}
		}
		if rivals < maxWhole {
			kept = append(kept, m)
		}
	}
	return kept
}

func mentionsIn(sets []*Values, q Question, named []bool) (mentions []mention) {
	for _, v := range sets {
		mentions = append(mentions, v.mentions(q, named)...)
	}
	return mentions
}

// origins returns a few values that a word may be derived from, as Italian is from Italy: it starts with nearly all of each.
func origins(sets []*Values, word string) (found []mention) {
	const minStart, maxEnding = 4, 2
	for _, v := range sets {
		for i, e := range v.entries {
			value := v.value(i)
			start := max(minStart, len(value)-maxEnding)
			if start <= min(len(value), len(word)) && strings.EqualFold(value[:start], word[:start]) && len(found) < maxPartial {
				found = append(found, mention{column: v.columns[e.column], value: value})
			}
		}
	}
	return found
}

// Mentioned returns those of a table's values that the question mentions.
func (r Ranking) Mentioned(sets []*Values) (columns []ColumnValues) {
	mentions := mentionsIn(sets, r.question, r.named)
	sought := 0
	for i, t := range r.question.terms {
		if t.unusual && sought < maxPhrases && !slices.ContainsFunc(mentions, func(m mention) bool { return slices.Contains(m.terms, i) }) {
			mentions, sought = append(mentions, origins(sets, t.word)...), sought+1
		}
	}
	for _, m := range mentions {
		at := slices.IndexFunc(columns, func(c ColumnValues) bool { return c.Column == m.column })
		if at < 0 {
			at, columns = len(columns), append(columns, ColumnValues{Column: m.column})
		}
		if !slices.Contains(columns[at].Values, m.value) {
			columns[at].Values = append(columns[at].Values, m.value)
		}
	}
	return columns
}
