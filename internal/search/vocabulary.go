package search

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

// likeness says that a word of the vocabulary resembles a term.
type likeness struct {
	word int
	// strength is 1 for a form of the same word.
	strength float64
	// part is how much of the word the term accounts for.
	part float64
}

const (
	// The term is in a name without separators, as order is in salesorderheader.
	runTogether = 0.7
	// The word is one end of the term, as cust is of customer and hero of superhero, or abbreviates it.
	shortened = 0.5
	// The word is another for the term, which is itself in no name.
	synonymous = 0.5
	// The word has the term's stem and another ending, as booking has beside books.
	derived = 0.4
	// Shorter texts turn up inside unrelated words.
	minInside, minAbbreviation = 4, 3
)

func (x *Index) word(i int) string {
	word, _, _ := strings.Cut(x.vocabulary[x.starts[i]:], "\n")
	return word
}

func (x *Index) find(word string) (at int, found bool) {
	return sort.Find(len(x.starts), func(i int) int { return strings.Compare(word, x.word(i)) })
}

// resembling returns the words that a term may mean.
func (r *ranker) resembling(t term) (found []likeness) {
	// Every form of a word starts with this: cit for city, whose stem is citi.
	root := t.stem
	for !strings.HasPrefix(t.word, root) || len(root) > minAbbreviation && strings.HasSuffix(root, "i") {
		root = root[:len(root)-1]
	}
	if len(root) < minAbbreviation || isNumber(root) || t.weight < 1 && isUnspaced(root) {
		for _, form := range slices.Compact([]string{t.word, t.stem, t.stem + "s"}) {
			if at, ok := r.find(form); ok {
				found = append(found, likeness{at, 1, 1})
			}
		}
		return found
	}
	for _, at := range r.holding(root) {
		if word := r.word(at); strings.HasPrefix(word, root) && words.Stem(word) == t.stem {
			found = append(found, likeness{at, 1, 1})
		} else if length := insideLength(word, t, root); length > 0 && t.weight == 1 {
			part := float64(length) / float64(len(word))
			found = append(found, likeness{at, max(runTogether, part), part})
		}
	}
	if t.weight == 1 && !isUnspaced(root) {
		r.preferExact(t, found)
		if !r.hasForm(inName, found) {
			found = append(found, r.abbreviations(t)...)
		}
		if !r.hasForm(inColumn, found) {
			found = append(found, r.synonyms(t)...)
		}
		found = append(found, r.ends(t)...)
	}
	return found
}

// preferExact weakens the words that only share the term's stem, if a table is named with the term itself.
func (r *ranker) preferExact(t term, found []likeness) {
	isExact := func(like likeness) bool { return slices.Contains(t.numberless, withoutNumber(r.word(like.word))) }
	if !slices.ContainsFunc(found, func(like likeness) bool { return isExact(like) && r.isIn(inName, like.word) }) {
		return
	}
	for i, like := range found {
		if like.strength == 1 && !isExact(like) {
			found[i].strength = derived
		}
	}
}

func (r *ranker) hasForm(where place, found []likeness) bool {
	return slices.ContainsFunc(found, func(like likeness) bool { return like.strength == 1 && r.isIn(where, like.word) })
}

// isIn reports whether a word is in that place or a better one, in what is searched.
func (r *ranker) isIn(where place, word int) bool {
	return slices.ContainsFunc(r.postings[word], func(p posting) bool { return p.place() <= where && r.inScope(p.document()) })
}

// holding returns the words that hold a text.
func (x *Index) holding(text string) (found []int) {
	for from := 0; ; {
		offset := strings.Index(x.vocabulary[from:], text)
		if offset < 0 {
			return found
		}
		next, _ := slices.BinarySearch(x.starts, int32(from+offset+1))
		found = append(found, next-1)
		from = int(x.starts[next-1]) + len(x.word(next-1))
	}
}

// insideLength returns how many bytes of a longer word are a form of the term, if enough are.
func insideLength(word string, t term, root string) int {
	for _, form := range []string{t.word, strings.TrimSuffix(t.word, "s"), t.stem, root} {
		if (len(form) >= minInside || isUnspaced(form)) && strings.Contains(word, form) {
			return len(form)
		}
	}
	return 0
}

// ends returns the words that the term starts or ends with.
func (x *Index) ends(t term) (found []likeness) {
	for cut := range t.word {
		start, end := t.word[:cut], t.word[cut:]
		startAt, hasStart := x.find(start)
		endAt, hasEnd := x.find(end)
		if !hasEnd {
			endAt, hasEnd = x.find(words.Stem(end))
		}
		// People also type a name as one word, as PostgreSQL's errors print firstName.
		if hasStart && hasEnd && len(start) > 1 && len(end) > 1 {
			found = append(found, likeness{startAt, runTogether, 1}, likeness{endAt, runTogether, 1})
			continue
		}
		if hasStart && utf8.RuneCountInString(start) >= minAbbreviation {
			found = append(found, likeness{startAt, shortened, 1})
		}
		if hasEnd && cut > 0 && len(x.word(endAt)) >= minInside {
			found = append(found, likeness{endAt, shortened, 1})
		}
	}
	return found
}
