package sqlguard

import "cmp"

// matchBrackets fills in closing even for a text that it refuses.
func (p *parser) matchBrackets() *Refusal {
	p.closing = make([]int, len(p.tokens))
	var open []int
	var stray *Refusal
	for i, t := range p.tokens {
		switch {
		case t.isSymbol("("):
			open = append(open, i)
		case t.isSymbol(")") && len(open) == 0:
			stray = cmp.Or(stray, syntaxError(t.start, `this ")" closes nothing`))
		case t.isSymbol(")"):
			p.closing[open[len(open)-1]] = i
			open = open[:len(open)-1]
		}
	}
	for _, i := range open {
		p.closing[i] = len(p.tokens)
	}
	if stray == nil && len(open) > 0 {
		return syntaxError(p.tokens[open[len(open)-1]].start, `this "(" is never closed`)
	}
	return stray
}

// after returns the index that follows the token at i, or the whole bracket that it opens.
func (p *parser) after(i int) int {
	if p.at(i).isSymbol("(") {
		return p.closing[i] + 1
	}
	return i + 1
}

// seek returns the index of the next such keyword within the bracket that holds i, or else of that bracket's end.
// It never enters or leaves a bracket, so one walk for each bracket takes linear time in all.
func (p *parser) seek(i int, keyword string) int {
	for i < len(p.tokens) && !p.at(i).isSymbol(")") && p.at(i).keyword() != keyword {
		i = p.after(i)
	}
	return i
}

type span struct{ start, end int }

// split returns the items between the commas of tokens i to end.
func (p *parser) split(i, end int) (items []span) {
	for start, subscripts := i, 0; i <= end && start < end; i = p.after(i) {
		switch {
		case i == end || subscripts == 0 && p.at(i).isSymbol(","):
			items, start = append(items, span{start, i}), i+1
		case p.at(i).isSymbol("["):
			subscripts++
		case p.at(i).isSymbol("]"):
			subscripts--
		}
	}
	return items
}
