package sqlguard

import (
	"slices"
	"strings"
)

// selectClauses holds the select list and the FROM clause of one SELECT, without their keywords.
type selectClauses struct{ list, from span }

// selects returns every SELECT of the statement, at any depth.
func (p *parser) selects() (all []selectClauses) {
	for i, t := range p.tokens {
		if t.keyword() != "select" {
			continue
		}
		end := p.seek(i+1, "select")
		s := selectClauses{list: span{i + 1, p.clauseEnd(i+1, end)}}
		if from := s.list.end; p.at(from).keyword() == "from" {
			s.from = span{from + 1, p.clauseEnd(from+1, end)}
		}
		all = append(all, s)
	}
	return all
}

// aliasOf returns the name that an item of a select list is given, with or without AS.
func (p *parser) aliasOf(item span) (alias string, ok bool) {
	last, before := p.at(item.end-1), p.at(item.end-2)
	return last.value, item.end-item.start > 1 && last.isName() && (before.kind != symbol || before.isSymbol(")"))
}

// IsAliasAt reports whether the name at a byte of the statement is one that its own SELECT has given to a column before.
func (s Statement) IsAliasAt(offset int) bool {
	in := readScopes(s.text)
	at := slices.IndexFunc(in.tokens, func(t token) bool { return t.start == offset })
	if at < 0 || len(in.dottedName(at)) != 1 {
		return false
	}
	for _, clauses := range in.selects() {
		for _, item := range in.split(clauses.list.start, clauses.list.end) {
			if alias, ok := in.aliasOf(item); ok && alias == in.at(at).value && item.end <= at && in.of[item.end-1] == in.of[at] {
				return true
			}
		}
	}
	return false
}

// Aggregate says what made a column.
type Aggregate uint8

// The values of Aggregate.
const (
	NoAggregate Aggregate = iota
	// OfValues can be zero or null because the stored values are, as with max.
	OfValues
	// OfRows is a count, or a sum(CASE ...) that stands for one.
	OfRows
)

var aggregates = map[string]Aggregate{"count": OfRows, "sum": OfValues, "avg": OfValues, "min": OfValues, "max": OfValues}

// IsAggregate reports whether the name is that of one of the common aggregates.
func (c Call) IsAggregate() bool { return !c.Bare && aggregates[c.Name] != NoAggregate }

// Aggregates returns the names that the columns which hold an aggregate may have. Going by name follows a column
// through subqueries and stars.
func (s Statement) Aggregates() map[string]Aggregate {
	p, err := parse(s.text)
	if err != nil {
		return nil
	}
	byName := map[string]Aggregate{}
	for _, clauses := range p.selects() {
		for _, item := range p.split(clauses.list.start, clauses.list.end) {
			kind, names := p.aggregateIn(item)
			if alias, ok := p.aliasOf(item); ok {
				names = []string{alias}
			}
			for _, name := range names {
				byName[name] = max(byName[name], kind)
			}
		}
	}
	return byName
}

// aggregateIn also returns the names that PostgreSQL may give to an item that has no alias.
func (p *parser) aggregateIn(item span) (kind Aggregate, names []string) {
	const maxTokens = 200 // Items nest, so reading all of each would take quadratic time.
	for i := item.start; i < item.end && names == nil; i = p.after(i) {
		if t := p.at(i); t.kind == symbol && strings.ContainsAny(t.value, "+-*/<=>") {
			names = []string{"?column?"}
		}
	}
	for i := item.start; i < min(item.end, item.start+maxTokens); i++ {
		if function := p.at(i).keyword(); function != "" && p.at(i+1).isSymbol("(") {
			kind, names = max(kind, aggregates[function]), append(names, function)
		}
		if p.spells(i, "sum", "(", "case") {
			kind = OfRows
		}
	}
	return kind, names
}
