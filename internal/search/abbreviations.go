package search

import (
	"strings"
	"unicode/utf8"
)

const vowels = "aeiou"

// abbreviations returns the words that are a term's first consonants, as trn is of transaction, or a contraction of it.
func (r *ranker) abbreviations(t term) (found []likeness) {
	// Where tbl is in one name it is in all.
	if t.word[0] >= utf8.RuneSelf || t.stem == "tabl" {
		return nil
	}
	skeleton := consonants(t.word)
	for at, _ := r.find(t.word[:1]); at < len(r.starts) && r.word(at)[0] == t.word[0]; at++ {
		word := r.word(at)
		if len(word) < minAbbreviation || len(word) >= len(t.word) || strings.HasPrefix(t.word, word) {
			continue
		}
		if (strings.HasPrefix(skeleton, word) || contracts(word, t)) && r.isIn(inColumn, at) {
			found = append(found, likeness{at, shortened, 1})
		}
	}
	return found
}

// contracts reports whether a word is the term's start, some later consonants and its last letter, as dept, qty and whse are.
func contracts(word string, t term) bool {
	body, last := word[:len(word)-1], word[len(word)-1:]
	start := body[:1+strings.LastIndexAny(body, vowels)]
	// Half of two vowels makes another word, as set is beside seat.
	if after, ok := strings.CutPrefix(t.word, start); !ok || start != "" && strings.IndexAny(after, vowels) == 0 {
		return false
	}
	rest, has := t.word, false
	for _, letter := range word {
		if _, rest, has = strings.Cut(rest, string(letter)); !has {
			return false
		}
	}
	return strings.HasSuffix(strings.TrimSuffix(t.word, "s"), last) || strings.HasSuffix(t.stem, last)
}

// consonants returns a word without the vowels after its first letter.
func consonants(word string) string {
	return word[:1] + strings.Map(func(letter rune) rune {
		if strings.ContainsRune(vowels, letter) {
			return -1
		}
		return letter
	}, word[1:])
}

// compounds returns the words that are two terms run together, each whole or without its vowels, as in slsrep.
func (x *Index) compounds(first, second term) (found []likeness) {
	for _, start := range []string{first.word, consonants(first.word)} {
		for _, end := range []string{second.word, second.stem, consonants(second.stem)} {
			if at, has := x.find(start + end); has && min(len(start), len(end)) >= minAbbreviation {
				found = append(found, likeness{at, runTogether, 0.5})
			}
		}
	}
	return found
}
