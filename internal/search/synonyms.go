package search

import (
	"slices"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

// everydayWords holds on each line words that people use for one another, and that schemas in any trade are named with.
const everydayWords = `revenue income earnings money spend spent paid payment invoice sale
	customer client buyer
	employee staff worker personnel
	user member account
	vendor supplier
	product item goods
	purchase buy bought order
	sell sold sale order
	stock inventory
	category genre
	price cost
	company organization organisation business firm
	people person
	city town
	country nation
	shop store
	movie film`

var synonymGroups = sync.OnceValue(func() (groups [][]term) {
	for line := range strings.Lines(everydayWords) {
		var group []term
		for word := range strings.FieldsSeq(line) {
			group = append(group, term{word: word, stem: words.Stem(word), weight: weakWeight})
		}
		groups = append(groups, group)
	}
	return groups
})

// synonymsOf returns the groups that hold a term, as one list.
func synonymsOf(t term) (others []term) {
	for _, group := range synonymGroups() {
		if slices.ContainsFunc(group, func(other term) bool { return other.stem == t.stem }) {
			others = append(others, group...)
		}
	}
	return others
}

// synonyms returns the vocabulary's other words for a term.
func (r *ranker) synonyms(t term) (found []likeness) {
	for _, other := range synonymsOf(t) {
		for _, like := range r.resembling(other) {
			found = append(found, likeness{like.word, synonymous, 1})
		}
	}
	return found
}
