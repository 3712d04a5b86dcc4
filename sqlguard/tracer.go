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
	case keyword == "table":
		r, next := t.starred(), t.clauseEnd(i+1, end)
		t.fromClause(i+1, next, r.rows)
		return r, next
	case keyword == "values":
		next := t.clauseEnd(i+1, end)
		return t.valuesList(i+1, next), next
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
		if !r.hasStar && place < len(r.columns) {
			t.define(r.columns[place], alias.start)
		} else {
			t.renames = true
			t.feed(r.rows, node{name: t.at(alias.start).value})
		}
	}
}

// define gives a value the alias at i.
func (t *tracer) define(value node, i int) {
	t.aliases[t.at(i).value] = true
	t.feed(value, node{name: t.at(i).value})
}

func (t *tracer) valuesList(i, end int) *relation {
	r := &relation{rows: t.newNode(true)}
	for _, row := range t.split(i, end) {
		for place, value := range t.split(row.start+1, t.closing[row.start]) {
			if place == len(r.columns) {
				r.columns = append(r.columns, t.newNode(false))
				t.feed(r.columns[place], r.rows)
				t.feed(r.columns[place], unnamedColumn)
			}
			t.expression(value.start, value.end, r.columns[place])
		}
	}
	return r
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
		t.define(column, last)
		t.expression(start, last, column)
	case 2*len(t.dottedName(start))-1 == last+1-start:
		name := node{name: t.at(last).value}
		if t.feed(name, column); t.depth > 1 {
			t.feed(column, name) // To the outer query, a later branch of a UNION has this name too.
		}
	default:
		// With no alias, PostgreSQL names the column for a function, a keyword or a type in it.
		t.feed(column, unnamedColumn)
		for i := start; i <= last; i = t.after(i) {
			if t.at(i).isName() && (t.at(i+1).isSymbol("(") || t.at(i-1).isSymbol(":") || t.at(i).keyword() == "case" || t.at(i).keyword() == "array") {
				t.feed(column, node{name: t.at(i).value})
			}
		}
		t.expression(start, last+1, column)
	}
	return column
}

// fromClause records the ranges of tokens i to end, and feeds a node with their rows.
func (t *tracer) fromClause(i, end int, to node) {
	for _, item := range t.fromItems(i, end) {
		r := t.fromItem(item)
		if t.feed(r.rows, to); item.alias > 0 {
			t.nameRange(item.alias, *r)
		}
	}
}

func (t *tracer) fromItem(item fromItem) *relation {
	r, start, end := t.starred(), item.bracket+1, t.closing[item.bracket]
	switch {
	case item.name == nil && item.isJoin && t.depth < maxTracedDepth:
		t.depth++
		t.fromClause(start, end, r.rows)
		t.depth--
	case item.name == nil:
		*r = t.query(start, end)
	default:
		name := item.name[len(item.name)-1]
		if t.feed(t.rangeNamed(name), r.rows); item.bracket == 0 {
			break
		}
		// A function's column is named for the function or its alias, is the value of a key, or follows COLUMNS as in JSON_TABLE.
		result := t.newNode(false)
		t.expression(start, end, result)
		t.feed(result, r.rows)
		for _, column := range append(t.tokens[t.seek(start, "columns"):end].names(), name, "value") {
			t.feed(result, node{name: column})
		}
		if item.alias > 0 {
			t.define(result, item.alias)
		}
	}
	return r
}
