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

// Phrases returns what the question writes like a value, in the letter cases in which it may be stored.
func (q Question) Phrases() (phrases []string) {
	written := q.phrases
	if q.keywords && len(written) == 1 {
		fields := strings.Fields(written[0])
		written = append(slices.Clip(fields), written[0], strings.Join(fields[1:], " "))
	}
	for _, phrase := range written[:min(len(written), maxPhrases)] {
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
// value accounts for.
func (r Ranking) UnknownPhrases() (phrases []string) {
	lowerASCII := func(letter rune) rune {
		if letter < utf8.RuneSelf {
			return unicode.ToLower(letter)
		}
		return letter
	}
	for _, written := range r.question.phrases[:min(len(r.question.phrases), maxPhrases)] {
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
