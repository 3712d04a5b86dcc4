package search

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

const maxPhrases = 6

// guesses returns the plain words that may be values, since nothing else accounts for them, and whether they are a
// third of the main words. Fewer are more likely the asker's own way to put things.
func (r *ranker) guesses() (guesses []string, many bool) {
	unknown := Question{terms: slices.DeleteFunc(slices.Clone(r.missing), func(t term) bool { return t.literal || !t.unusual })}
	for _, field := range r.Question.plain {
		if len(unknown.terms) > 0 && len(guesses) < maxPhrases && unknown.Mentions(field) {
			guesses = append(guesses, field, strings.TrimSuffix(strings.TrimFunc(field, unicode.IsPunct), "s"))
		}
	}
	main := 0
	for _, t := range r.Question.terms {
		if t.weight == 1 && !fillerStems()[t.stem] {
			main++
		}
	}
	return guesses, guesses != nil && 3*len(unknown.terms) >= main
}

// Phrases returns what may be a value in the question, in the letter cases in which it may be stored.
func (r Ranking) Phrases() (phrases []string) {
	written := r.question.phrases
	if r.question.keywords && len(written) == 1 {
		fields := strings.Fields(written[0])
		written = append(slices.Clip(fields), written[0], strings.Join(fields[1:], " "))
	}
	for _, phrase := range slices.Concat(written[:min(len(written), maxPhrases)], r.guesses) {
		phrases = append(phrases, spellings(phrase)...)
	}
	slices.Sort(phrases)
	return slices.Compact(phrases)
}

func spellings(phrase string) []string {
	phrase = strings.TrimSuffix(strings.TrimFunc(phrase, unicode.IsPunct), "'s")
	if phrase == "" {
		return nil
	}
	return []string{phrase, strings.ToLower(phrase), strings.ToUpper(phrase), cases.Title(language.Und).String(phrase)}
}

// UnknownPhrases returns, with ASCII letters in lower case, what is written like a value and has a word that no name or
// value accounts for. Where much is unexplained it adds the guesses.
func (r Ranking) UnknownPhrases() (phrases []string) {
	lowerASCII := func(letter rune) rune {
		if letter < utf8.RuneSelf {
			return unicode.ToLower(letter)
		}
		return letter
	}
	sought := r.question.phrases[:min(len(r.question.phrases), maxPhrases)]
	if r.Unexplained {
		sought = slices.Concat(sought, r.guesses)
	}
	for _, written := range sought {
		// In "customer Acme" only the end is the value.
		fields := strings.Fields(written)
		for len(fields) > 0 && !r.unnamed.Mentions(fields[0]) {
			fields = fields[1:]
		}
		for len(fields) > 0 && !r.unnamed.Mentions(fields[len(fields)-1]) {
			fields = fields[:len(fields)-1]
		}
		for _, spelling := range spellings(strings.Join(fields, " ")) {
			phrases = append(phrases, strings.Map(lowerASCII, spelling))
		}
	}
	slices.Sort(phrases)
	return slices.Compact(phrases)
}
