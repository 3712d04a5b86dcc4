package sqlguard

import "slices"

// maxTracedDepth keeps the work linear. Deeper than this, every name counts as feeding the subquery.
const maxTracedDepth = 50

// tracer builds a Lineage from the select lists and FROM clauses of a statement.
type tracer struct {
	*parser
	*Lineage
	depth int
}

// relation is the result of a query. Its columns leave out those that a * stands for.
type relation struct {
	rows    node
	columns []node
	hasStar bool
}

var (
	queryStarts = set("select with values table")
	clauseEnds  = set("from where group having window order limit offset fetch for union intersect except")
	fromWords   = set("inner left right full outer cross natural lateral only with ordinality as rows from")
	// summaries tell something about the values in their brackets, and pass none on.
	summaries = set(`count length char_length character_length octet_length bit_length pg_column_size pg_typeof
		num_nulls num_nonnulls exists filter over`)
)

// query traces tokens i to end, which hold one query or several joined by set operations.
func (t *tracer) query(i, end int) relation {
	result := relation{rows: t.newNode(true)}
	if t.depth++; t.depth > maxTracedDepth {
		i = t.feedAll(i, end, result.rows)
	}
	// unplaced gathers the later branches whose columns a * puts at unknown places.
	unplaced := t.newNode(false)
	for first := true; i < end; {
		var branch *relation
		if branch, i = t.branch(i, end); branch == nil {
			continue
		}
		t.feed(branch.rows, result.rows)
		switch {
		case first:
			result.columns, result.hasStar, first = branch.columns, branch.hasStar, false
		case branch.hasStar || result.hasStar:
			t.feed(branch.rows, unplaced)
		default:
			for place, column := range branch.columns[:min(len(branch.columns), len(result.columns))] {
				t.feed(column, result.columns[place])
			}
		}
	}
	for _, column := range result.columns {
		t.feed(unplaced, column)
	}
	t.depth--
	return result
}

func (t *tracer) feedAll(i, end int, to node) int {
	for _, name := range t.tokens[i:end].names() {
		t.feed(node{name: name}, to)
		t.feed(node{name, true}, to)
	}
	return end
}

// branch traces the operand of a set operation that starts at i, if one does, and returns where to go on.
func (t *tracer) branch(i, end int) (_ *relation, next int) {
	switch keyword := t.at(i).keyword(); {
	case t.declared[i]:
		opening := t.seek(i+1, "as")
		for !t.at(opening).isSymbol("(") {
			opening++
		}
		t.nameRange(i, t.query(opening+1, t.closing[opening]))
		return nil, t.after(opening)
	case keyword == "select":
		return t.selectList(i+1, end)
	case keyword == "table" || keyword == "values":
		r, next := t.starred(), t.clauseEnd(i+1, end)
		if keyword == "table" {
			t.fromClause(i+1, next, r.rows)
		} else {
			t.expression(i+1, next, r.rows)
		}
		return r, next
	case t.at(i).isSymbol("(") && t.startsBranch(i):
		return new(t.query(i+1, t.closing[i])), t.after(i)
	}
	return nil, t.after(i)
}

func (t *tracer) starred() *relation { return &relation{rows: t.newNode(true), hasStar: true} }

// startsBranch tells a bracketed operand from a subquery in a condition, which feeds no column.
func (t *tracer) startsBranch(i int) bool {
	before := t.at(i - 1)
	if keyword := before.keyword(); keyword == "all" || keyword == "distinct" {
		before = t.at(i - 2)
	}
	return i == 0 || before.isSymbol("(") || before.isSymbol(")") || slices.Contains([]string{"union", "intersect", "except"}, before.keyword())
}

// nameRange gives a relation the name at i, and the column aliases that may follow it.
func (t *tracer) nameRange(i int, r relation) {
	t.feed(r.rows, t.rangeNamed(t.at(i).value))
	if !t.at(i + 1).isSymbol("(") {
		return
	}
	for place, alias := range t.split(i+2, t.closing[i+1]) {
		if to := (node{name: t.at(alias.start).value}); !r.hasStar && place < len(r.columns) {
			t.feed(r.columns[place], to)
		} else {
			t.renames = true
			t.feed(r.rows, to)
		}
	}
}

type span struct{ start, end int }

// split returns the items between the commas of tokens i to end.
func (t *tracer) split(i, end int) (items []span) {
	for start, subscripts := i, 0; i <= end && start < end; i = t.after(i) {
		switch {
		case i == end || subscripts == 0 && t.at(i).isSymbol(","):
			items, start = append(items, span{start, i}), i+1
		case t.at(i).isSymbol("["):
			subscripts++
		case t.at(i).isSymbol("]"):
			subscripts--
		}
	}
	return items
}

func (t *tracer) clauseEnd(i, end int) int {
	for ; i < end; i = t.after(i) {
		// These two words also stand in WITHIN GROUP, IS DISTINCT FROM and ROWS FROM.
		keyword, before := t.at(i).keyword(), t.at(i-1).keyword()
		if clauseEnds[keyword] && before != "within" && (keyword != "from" || before != "distinct" && (before != "rows" || !t.at(i+1).isSymbol("("))) {
			break
		}
	}
	return i
}

func (t *tracer) selectList(i, end int) (_ *relation, next int) {
	if i = t.skip(i, "all", "distinct"); t.at(i).keyword() == "on" {
		i = t.after(i + 1)
	}
	r, from := &relation{rows: t.newNode(true)}, t.newNode(true)
	next = t.clauseEnd(i, end)
	for _, item := range t.split(i, next) {
		switch last := item.end - 1; {
		case !t.at(last).isSymbol("*"):
			column := t.column(item.start, last)
			t.feed(column, r.rows)
			r.columns = append(r.columns, column)
		case last == item.start:
			r.hasStar = true
			t.feed(from, r.rows)
		default:
			r.hasStar = true
			t.feed(node{t.at(last - 2).value, true}, r.rows)
		}
	}
	if start := next + 1; t.at(next).keyword() == "from" {
		next = t.clauseEnd(start, end)
		t.fromClause(start, next, from)
	}
	return r, next
}

func (t *tracer) column(start, last int) node {
	column, before := t.newNode(false), t.at(last-1)
	switch keyword := t.at(last).keyword(); {
	case last > start && t.at(last).isName() && keyword != "end" && keyword != "null" &&
		(before.kind != symbol || before.isSymbol(")") || before.isSymbol("]")):
		t.feed(column, node{name: t.at(last).value})
		t.expression(start, last, column)
	case 2*len(t.dottedName(start))-1 == last+1-start:
		t.feed(node{name: t.at(last).value}, column)
	default:
		// With no alias, PostgreSQL names the column for a function, a keyword or a type in it.
		t.feed(column, node{name: "?column?"})
		for i := start; i <= last; i = t.after(i) {
			if t.at(i).isName() && (t.at(i+1).isSymbol("(") || t.at(i-1).isSymbol(":") || t.at(i).keyword() == "case" || t.at(i).keyword() == "array") {
				t.feed(column, node{name: t.at(i).value})
			}
		}
		t.expression(start, last+1, column)
	}
	return column
}

// expression feeds a node with the names whose values tokens i to end may pass on.
func (t *tracer) expression(i, end int, to node) {
	for inCondition := false; i < end; i++ {
		token, next := t.at(i), t.at(i+1)
		switch keyword := token.keyword(); {
		case keyword == "when" || keyword == "then":
			inCondition = keyword == "when"
		case keyword == "order" && next.keyword() == "by" && t.at(i-2).keyword() != "group":
			i = t.seek(i, ")")
		case token.isSymbol("(") && (inCondition || summaries[t.at(i-1).value]):
			i = t.closing[i]
		case token.isSymbol("(") && queryStarts[next.keyword()]:
			subquery := t.query(i+1, t.closing[i])
			for _, from := range append(subquery.columns, subquery.rows) {
				t.feed(from, to)
			}
			i = t.closing[i]
		case inCondition || !token.isName() || syntaxWords[keyword] || next.isSymbol("(") || next.keyword() == "is" || t.at(i-1).isSymbol(":"):
		case !next.isSymbol(".") || t.at(i+2).isSymbol("*"):
			t.feed(node{name: token.value}, to)
		}
	}
}

// fromClause records the ranges of tokens i to end, and feeds a node with their rows.
func (t *tracer) fromClause(i, end int, to node) {
	var last *relation
	for inCondition := false; i < end; i = t.after(i) {
		token := t.at(i)
		switch keyword := token.keyword(); {
		case token.isSymbol(",") || keyword == "join":
			last, inCondition = nil, false
		case keyword == "on" || keyword == "using" || keyword == "tablesample":
			inCondition = true
		case inCondition || fromWords[keyword] || t.at(i+1).isSymbol("."):
		case token.isName() && last != nil:
			t.nameRange(i, *last)
			inCondition = true
		case token.isName() || token.isSymbol("("):
			last, i = t.fromItem(i)
			t.feed(last.rows, to)
		}
	}
}

// fromItem traces a table, a function, a subquery or a join in brackets, and returns its last token or its bracket.
func (t *tracer) fromItem(i int) (*relation, int) {
	token, r := t.at(i), t.starred()
	switch {
	case token.isName() && t.at(i+1).isSymbol("("):
		// A function's column is named for the function or its alias, or is the value of a key.
		result := t.newNode(false)
		t.expression(i+2, t.closing[i+1], result)
		for _, name := range []string{token.value, "value", t.at(t.skip(t.after(i+1), "as")).value} {
			t.feed(result, node{name: name})
		}
		t.feed(result, r.rows)
		return r, i + 1
	case token.isName():
		t.feed(t.rangeNamed(token.value), r.rows)
	case queryStarts[t.at(t.skipOpening(i)).keyword()] || t.depth >= maxTracedDepth:
		*r = t.query(i+1, t.closing[i])
	default:
		t.depth++
		t.fromClause(i+1, t.closing[i], r.rows)
		t.depth--
	}
	return r, i
}
