// Package nearest finds the names or values that look most like one that was mistyped or guessed.
package nearest

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

const (
	// MaxMatches is how many candidates a Finder keeps.
	MaxMatches = 3
	// maxLength is how many characters of a text are compared, since an edit distance takes quadratic time.
	maxLength = 200
)

// The costs of the ways in which two texts are alike. The lowest wins.
const (
	sameLetters = 0 // but for case, accents and punctuation
	sameWords   = 1 // in another order
	perEdit     = 2
	holdsWanted = 3 // Marvel Comics for Marvel
	shortened   = 5 // film for film_list, or US for United States
	coded       = 7 // TX for Texas
)

// Finder keeps the best of the candidates that it is offered, so its memory does not grow with their number.
type Finder[T comparable] struct {
	wanted spelling
	best   []match[T]
}

type match[T comparable] struct {
	candidate T
	cost      int
	// lengthGap breaks ties.
	lengthGap int
}

// To returns a Finder of what is near to a text.
func To[T comparable](wanted string) *Finder[T] { return &Finder[T]{wanted: spell(wanted)} }

// Offer considers a candidate by its text. Of equally good ones, the earlier wins.
func (f *Finder[T]) Offer(text string, candidate T) {
	have := spell(text)
	cost, near := f.wanted.costOf(have)
	if !near || slices.ContainsFunc(f.best, func(m match[T]) bool { return m.candidate == candidate }) {
		return
	}
	f.best = append(f.best, match[T]{candidate, cost, f.wanted.lengthGap(have)})
	slices.SortStableFunc(f.best, func(a, b match[T]) int { return cmp.Or(a.cost-b.cost, a.lengthGap-b.lengthGap) })
	f.best = f.best[:min(len(f.best), MaxMatches)]
}

// Same reports whether a candidate differs from the wanted text only in case, accents and punctuation.
func (f *Finder[T]) Same() bool { return len(f.best) > 0 && f.best[0].cost == sameLetters }

// Best returns the nearest candidates, best first. Beside one that is the Same, the others are noise.
func (f *Finder[T]) Best() (best []T) {
	for _, m := range f.best {
		if m.cost == sameLetters || !f.Same() {
			best = append(best, m.candidate)
		}
	}
	return best
}

// Numbers returns decimal numbers in the order of their distance from the wanted one.
func Numbers(wanted string, candidates []string) []string {
	parse := func(text string) float64 {
		number, _ := strconv.ParseFloat(text, 64) // What is no number counts as 0.
		return number
	}
	return slices.SortedStableFunc(slices.Values(candidates), func(a, b string) int {
		return cmp.Compare(math.Abs(parse(a)-parse(wanted)), math.Abs(parse(b)-parse(wanted)))
	})
}

// spelling is a text in lower case, without accents and punctuation.
type spelling struct {
	words   []string
	letters string
	length  int
	// code means that it was written as two or three capitals.
	code bool
}

var code = regexp.MustCompile(`^[A-Z]{2,3}$`)

func spell(text string) spelling {
	if len(text) > maxLength {
		text = fmt.Sprintf("%.*s", maxLength, text)
	}
	folded := words.Fold(text)
	parts := strings.FieldsFunc(folded, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
	if len(parts) == 0 { // A code such as "-" has nothing else to go by.
		parts = strings.Fields(folded)
	}
	letters := strings.Join(parts, "")
	return spelling{parts, letters, utf8.RuneCountInString(letters), code.MatchString(text)}
}

func (s spelling) costOf(have spelling) (cost int, near bool) {
	if have.letters == s.letters {
		return sameLetters, true
	}
	var costs []int
	if have.length == s.length && sameElements(have.words, s.words) {
		costs = append(costs, sameWords)
	}
	if tolerance := min(max(2, s.length/3), s.length/2); s.lengthGap(have) <= tolerance {
		if edits := editsBetween(s.letters, have.letters); edits <= tolerance {
			costs = append(costs, perEdit*edits)
		}
	}
	if holds(have.letters, s.letters) || holds(have.letters, singular(s.letters)) {
		costs = append(costs, holdsWanted)
	}
	if holds(s.letters, have.letters) || s.abbreviates(have) || have.abbreviates(s) {
		costs = append(costs, shortened)
	}
	if s.standsFor(have) || have.standsFor(s) {
		costs = append(costs, coded)
	}
	if costs == nil {
		return 0, false
	}
	return slices.Min(costs), true
}

// editsBetween counts two swapped letters, the commonest slip, as one edit.
func editsBetween(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && sameElements([]rune(a), []rune(b)) {
		return 1
	}
	return edits
}

func sameElements[T cmp.Ordered](a, b []T) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (s spelling) lengthGap(other spelling) int {
	return max(s.length-other.length, other.length-s.length)
}

// abbreviates reports whether s is the initials of a text of several words.
func (s spelling) abbreviates(long spelling) bool {
	if s.length < 2 || s.length != len(long.words) {
		return false
	}
	for i, initial := range []rune(s.letters) {
		if !strings.HasPrefix(long.words[i], string(initial)) {
			return false
		}
	}
	return true
}

// standsFor reports whether s is a code made of a longer text's first letter and later ones.
func (s spelling) standsFor(long spelling) bool {
	if !s.code || !strings.HasPrefix(long.letters, s.letters[:1]) {
		return false
	}
	rest, found := long.letters, true
	for i := 0; found && i < len(s.letters); i++ {
		_, rest, found = strings.Cut(rest, s.letters[i:i+1])
	}
	return found
}

// holds ignores a part so short that it would be found by chance.
func holds(text, part string) bool { return len(part) > 2 && strings.Contains(text, part) }

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(word, "s")
}
