package sqlguard

var (
	queryStarts = set("select with values table")
	clauseEnds  = set("where group having window order limit offset fetch for union intersect except")
	// After one of beforeName, such a word is that of WITHIN GROUP, or a name that lacks its quotes: FROM order.
	beforeName = set("within select from join")
	// fromWords stand between the items of a FROM clause, or between an item and its alias.
	fromWords = set("inner left right full outer cross natural lateral only with ordinality as rows from")
)

// clauseEnd returns the index of the keyword that starts the next clause, or else end.
func (p *parser) clauseEnd(i, end int) int {
	for i < end && !p.startsClause(i) {
		i = p.after(i)
	}
	return i
}

func (p *parser) startsClause(i int) bool {
	keyword, before := p.at(i).keyword(), p.at(i-1).keyword()
	if keyword == "from" { // It also stands in IS DISTINCT FROM and ROWS FROM.
		return before != "distinct" && (before != "rows" || !p.at(i+1).isSymbol("("))
	}
	return keyword == "select" || clauseEnds[keyword] && !beforeName[before] && !p.at(i-1).isSymbol(",")
}

// fromItem is a table, a function, a subquery or a join in brackets.
type fromItem struct {
	// name is the dotted name of a table or a function.
	name []string
	// start, where the name stands, bracket and alias are indexes of tokens, and 0 where there is none.
	start, bracket, alias int
	isJoin                bool
}

// fromItems returns the items of the FROM clause, or of the join in brackets, in tokens i to end.
func (p *parser) fromItems(i, end int) (items []fromItem) {
	for _, part := range p.split(i, end) {
		items = append(items, p.joinedItems(part.start, part.end)...)
	}
	return items
}

func (p *parser) joinedItems(i, end int) (items []fromItem) {
	for inItem, inCondition := false, false; i < end; i = p.after(i) {
		token := p.at(i)
		switch keyword := token.keyword(); {
		case keyword == "join":
			inItem, inCondition = false, false
		case keyword == "on" || keyword == "using" || keyword == "tablesample":
			inCondition = true
		case inCondition || fromWords[keyword]:
		case inItem && token.isName():
			items[len(items)-1].alias, inCondition = i, true
		case token.isName():
			item := fromItem{name: p.dottedName(i), start: i}
			if i += 2*len(item.name) - 2; p.at(i + 1).isSymbol("(") {
				i++
				item.bracket = i
			}
			items, inItem = append(items, item), true
		case token.isSymbol("("):
			items, inItem = append(items, fromItem{bracket: i, isJoin: !queryStarts[p.at(i+1).keyword()] && !p.startsSetOperation(i+1)}), true
		}
	}
	return items
}

// startsSetOperation tells ((SELECT 1) UNION (SELECT 2)) from ((SELECT 1) a JOIN b), at the inner bracket.
func (p *parser) startsSetOperation(i int) bool {
	return p.at(i).isSymbol("(") && clauseEnds[p.at(p.after(i)).keyword()]
}
