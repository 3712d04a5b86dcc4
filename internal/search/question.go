package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

// Question is a search's text as terms. It has none if the text holds no letter or digit.
type Question struct {
	terms []term
	// keywords means a list of things to find, not a sentence.
	keywords bool
	// phrases are its runs of words that are written as a value would be.
	phrases []string
	// plain has its other words, as they are written.
	plain []string
}

type term struct {
	word, stem string
	// numberless has the question's words with that stem, each as withoutNumber gives it.
	numberless []string
	// weight is 1 for a word that says what the question is about, less for one that may only say what to do with it,
	// and 0 for one that holds a sentence together.
	weight float64
	// literal means that it is written as a value would be: in quotes, with a capital, or in a search of a few words.
	literal bool
	// unusual means a main word that is in no name and is no filler or synonym, so it may be a value however it is written.
	unusual bool
	// hashes are of the forms by which Values may know it.
	hashes []uint64
	// halves holds, for an unusual word, each way to read it as two.
	halves [][2]term
	// hits are its documents in the database that is being searched.
	hits []hit
}

const (
	weakWeight  = 0.25
	maxKeywords = 3
)

// queryWords ask for an operation. Names hold them too, so they count for a little.
var queryWords = strings.Fields(`also among ascending average based bottom calculate compare count descending difference
	distinct every exclude excluding fewest find get give greater highest identify include including largest least less
	list lowest many max maximum mean min minimum much number per percent percentage please provide proportion
	rank ratio result results return rounded show smallest sorted sum tell top total versus whose within without`)

// Parse reads a question, or a few keywords.
func Parse(text string) Question {
	fields := strings.Fields(text)
	q := Question{keywords: len(fields) <= maxKeywords}
	quoted, sentenceStart, inPhrase := false, true, false
	for i, field := range fields {
		quoted = quoted || strings.IndexAny(strings.TrimLeft(field, "(["), quotes) == 0
		literal := q.keywords || quoted || !sentenceStart && strings.ContainsFunc(field, unicode.IsUpper) || looksLikeCode(field)
		switch {
		case literal && inPhrase:
			q.phrases[len(q.phrases)-1] += " " + field
		case literal:
			q.phrases = append(q.phrases, field)
		default:
			q.plain = append(q.plain, field)
		}
		for _, word := range words.Split(field) {
			switch {
			case strings.HasPrefix(word, "order") && isSorting(fields, i):
				q.merge(word, weakWeight, false)
			case isNumber(word) && (q.keywords || strings.Contains(field, "_")):
				q.merge(word, 1, literal) // It is part of a name.
			default:
				q.add(word, literal)
			}
		}
		if last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(field, ".,;:?!)]")); strings.ContainsRune(quotes, last) {
			quoted = false
		}
		inPhrase = literal && (quoted || !strings.ContainsAny(field[len(field)-1:], `,;:?!"'`))
		sentenceStart = strings.ContainsAny(field[len(field)-1:], ".?!")
	}
	q.joinNeighbours(words.Split(text))
	// A table may be named "do" or "total".
	if !slices.ContainsFunc(q.terms, func(t term) bool { return t.weight == 1 }) {
		for i := range q.terms {
			q.terms[i].weight = 1
		}
	}
	return q
}

// looksLikeCode finds an email address, and letters mixed with digits.
func looksLikeCode(field string) bool {
	return strings.Contains(field, "@") || strings.ContainsFunc(field, unicode.IsDigit) && strings.ContainsFunc(field, unicode.IsLetter)
}

// isSorting tells "order by" and "in descending order" from an order that a customer placed.
func isSorting(fields []string, at int) bool {
	around := " " + strings.ToLower(strings.Join(fields[max(0, at-1):min(len(fields), at+3)], " ")) + " "
	return len(fields) > maxKeywords && slices.ContainsFunc([]string{"order by ", "ordered by ", "ordered from ", "ordered in ", "scending order", "alphabetical order", "order the "},
		func(phrase string) bool { return strings.Contains(around, phrase) })
}

const quotes = "\"'`“”‘’«»„"

// Empty reports whether there is nothing to search for.
func (q Question) Empty() bool { return len(q.terms) == 0 }

func (q *Question) add(word string, literal bool) {
	if !isUnspaced(word) {
		q.merge(word, weightOf(word), literal)
		return
	}
	for _, pair := range pairs(word) {
		q.merge(pair, 1, true)
	}
	for _, letter := range word {
		q.merge(string(letter), weakWeight, false)
	}
}

func (q *Question) merge(word string, weight float64, literal bool) {
	t := q.term(word)
	t.weight, t.literal = max(t.weight, weight), t.literal || literal
	t.numberless = append(t.numberless, withoutNumber(word))
	t.addWord(word)
}

// withoutNumber gives a singular and its plural one spelling, and leaves other endings, so book and booking stay apart.
func withoutNumber(word string) string { return strings.TrimRight(word, "eisy") }

// term returns the term of a word, and adds it if it is new.
func (q *Question) term(word string) *term {
	stem := words.Stem(word)
	at := slices.IndexFunc(q.terms, func(t term) bool { return t.stem == stem })
	if at < 0 {
		at, q.terms = len(q.terms), append(q.terms, term{word: word, stem: stem})
	}
	return &q.terms[at]
}

func (t *term) addWord(word string) {
	t.addForms(word, strings.TrimSuffix(word, "s"), words.Stem(word))
}

func (t *term) addForms(forms ...string) {
	for _, form := range forms {
		if !slices.Contains(t.hashes, hash(form)) {
			t.hashes = append(t.hashes, hash(form))
		}
	}
}

// halve lets one word of the question find a value that has it as two, such as Wi-Fi or Smart Phones.
func (t *term) halve() {
	const maxBytes = 24
	for cut := 1; cut < len(t.word)-1 && len(t.word) <= maxBytes; cut++ {
		var start, end term
		start.addWord(t.word[:cut])
		end.addWord(t.word[cut:])
		t.halves = append(t.halves, [2]term{start, end})
	}
}

// joinNeighbours lets two words of the question find a value that has them as one, such as McDonald or Spiderman.
func (q *Question) joinNeighbours(all []string) {
	for i := 1; i < len(all); i++ {
		if joined := all[i-1] + all[i]; !isUnspaced(all[i-1]) && !isUnspaced(all[i]) && !isNumber(all[i]) {
			q.term(all[i-1]).addForms(joined, words.Stem(joined))
			q.term(all[i]).addForms(joined, words.Stem(joined))
		}
	}
}

func weightOf(word string) float64 {
	switch {
	case english.IsStopWord(word):
		return 0
	case len(word) == 1 || isNumber(word) || slices.Contains(queryWords, word):
		return weakWeight
	}
	return 1
}

// Mentions reports whether a text holds one of the question's main words.
func (q Question) Mentions(text string) bool { return slices.ContainsFunc(tokens(text), q.has) }

// Share returns how much of a name is the question's words, from 0 to 1.
func (q Question) Share(name string) (share float64) {
	parts := tokens(name)
	for _, word := range parts {
		if q.has(word) || slices.ContainsFunc(q.terms, func(t term) bool { return t.weight > 0 && t.word == word }) {
			share++
		} else if slices.ContainsFunc(q.terms, func(t term) bool { return t.weight == 1 && insideLength(word, t, t.stem) > 0 }) {
			share += runTogether
		}
	}
	return share / float64(max(1, len(parts)))
}

func (q Question) has(word string) bool {
	return slices.ContainsFunc(q.terms, func(t term) bool { return t.weight == 1 && word[0] == t.word[0] && words.Stem(word) == t.stem })
}

// tokens returns the words by which a text is indexed.
func tokens(text string) []string {
	all := words.Split(text)
	if !slices.ContainsFunc(all, isUnspaced) {
		return all
	}
	var found []string
	for _, word := range all {
		if isUnspaced(word) {
			found = append(found, pairs(word)...)
		} else {
			found = append(found, word)
		}
	}
	return found
}

// pairs returns each two neighbouring letters, which stand in for words where nothing marks their ends.
func pairs(run string) []string {
	letters := []rune(run)
	found := make([]string, max(1, len(letters)-1))
	for i := range found {
		found[i] = string(letters[i:min(i+2, len(letters))])
	}
	return found
}

func isUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return words.Unspaced(first)
}

func isNumber(word string) bool { return '0' <= word[0] && word[0] <= '9' }
