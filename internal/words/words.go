// Package words splits names and prose into words that compare equal whatever their case, accents and endings.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

// Split returns the words of prose, snake_case and camelCase, each folded. A run of Unspaced script is one word.
func Split(text string) []string {
	var found []string
	for _, word := range Written(text) {
		if word = Fold(word); word != "" {
			found = append(found, word)
		}
	}
	return found
}

// Written is Split without the folding.
func Written(text string) []string {
	var found []string
	for run := range strings.FieldsFuncSeq(text, separates) {
		start, previous := 0, rune(0)
		for i, letter := range run {
			if isMark(letter) {
				continue
			}
			if previous != 0 && startsWord(previous, letter, run[i+utf8.RuneLen(letter):]) {
				found, start = append(found, run[start:i]), i
			}
			previous = letter
		}
		found = append(found, run[start:])
	}
	return found
}

func separates(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !isMark(r) }

func isMark(r rune) bool { return r >= utf8.RuneSelf && unicode.IsMark(r) }

// startsWord finds the breaks in orderId, HTTPServer, line2 and 注文id, and none in IDs.
func startsWord(previous, letter rune, rest string) bool {
	if unicode.IsDigit(letter) != unicode.IsDigit(previous) || Unspaced(letter) != Unspaced(previous) {
		return true
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsUpper(letter) && (isLower(previous) || isLower(next) && rest != "s")
}

// isLower leaves out ß, which also stands among capitals.
func isLower(r rune) bool {
	return unicode.IsLower(r) && r != 'ß'
}

// Unspaced reports whether a letter is of a script in which spaces do not part the words.
func Unspaced(r rune) bool {
	const marks = "ーｰﾞﾟ" // Unicode gives them no script.
	return r >= 'ก' && (strings.ContainsRune(marks, r) ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// Unicode gives these letters no decomposition.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "ł", "l", "đ", "d", "ı", "i", "ς", "σ")

// Fold returns text in lower case, without accents, and with full-width and half-width letters in their usual form.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	const firstAccent, lastAccent = '\u0300', '\u036f'
	return plainLetters.Replace(norm.NFC.String(strings.Map(func(r rune) rune {
		if firstAccent <= r && r <= lastAccent {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))))
}

// Stem gives the English forms of a folded word one spelling: city and cities become "citi".
func Stem(word string) string {
	if word == "" || word[0] < 'a' || word[0] > 'z' {
		return word
	}
	return english.Stem(word, true)
}
