package sqlguard

import (
	"slices"
	"strings"
)

// Pitfall is valid SQL that PostgreSQL silently reads as something other than what is usually meant.
type Pitfall uint8

// The values of Pitfall, the gravest last.
const (
	NoPitfall Pitfall = iota
	// UserAsColumn and UserAsTable are an unquoted user, which is the function current_user.
	UserAsColumn
	// PathAsKey is MySQL's document->>'$.key', which looks for a key with that whole name.
	PathAsKey
	UserAsTable
)

// Pitfall returns the gravest one in a statement that came from Check.
func (s Statement) Pitfall() Pitfall { return s.pitfall }

var beforeColumn = set("select distinct where and or not on when by")

func (p *parser) pitfall() (gravest Pitfall) {
	hasUser := false
	for i, t := range p.tokens {
		switch {
		case t.keyword() == "user":
			// After an operator, as in owner = user, it is most likely the role that is meant.
			if before := p.at(i - 1); beforeColumn[before.keyword()] || before.isSymbol(",") || before.isSymbol("(") {
				gravest = max(gravest, UserAsColumn)
			}
			hasUser = true
		case t.kind == literal && (strings.HasPrefix(p.text[t.start:], "'$.") || strings.HasPrefix(p.text[t.start:], "'$[")):
			if p.spells(i-2, "-", ">") || p.spells(i-3, "-", ">", ">") {
				gravest = PathAsKey
			}
		}
	}
	if hasUser && slices.ContainsFunc(p.selects(), func(s selectClauses) bool { return p.selectsFromUser(s.from) }) {
		return UserAsTable
	}
	return gravest
}

func (p *parser) selectsFromUser(from span) bool {
	return slices.ContainsFunc(p.fromItems(from.start, from.end), func(item fromItem) bool {
		return p.at(item.start).keyword() == "user" || item.isJoin && p.selectsFromUser(span{item.bracket + 1, p.closing[item.bracket]})
	})
}
