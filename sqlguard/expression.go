package sqlguard

var (
	// summaries tell something about the values in their brackets, and pass none on.
	summaries = set(`count length char_length character_length octet_length bit_length pg_column_size pg_typeof
		num_nulls num_nonnulls position strpos json_object_keys jsonb_object_keys exists filter over`)
	// rowsAsJSON give an object whose keys are a row's columns.
	rowsAsJSON = set("to_json to_jsonb row_to_json")
	// tests follow a value of which only true or false is left.
	tests = set("= < > ! ~ is isnull notnull in like ilike between not")
	// keyOperators stand before the last ">" of an operator that takes a key.
	keyOperators = set("- # >")
	// pathFunctions take a document, and then keys or a path.
	pathFunctions = set(`json_extract_path json_extract_path_text jsonb_extract_path jsonb_extract_path_text
		jsonb_path_query jsonb_path_query_array jsonb_path_query_first json_query json_value`)
)

// expression feeds a node with the names whose values tokens i to end may pass on.
func (t *tracer) expression(i, end int, to node) {
	for inCondition, keysEnd := false, 0; i < end; i++ {
		token, next := t.at(i), t.at(i+1)
		switch keyword := token.keyword(); {
		case keyword == "when" || keyword == "then":
			inCondition = keyword == "when"
		case keyword == "order" && next.keyword() == "by" && t.at(i-2).keyword() != "group":
			i = t.seek(i, ")")
		case token.isSymbol("(") && (inCondition || summaries[t.at(i-1).value] || t.picksColumn(i)):
			i = t.closing[i]
		case token.isSymbol("(") && queryStarts[next.keyword()]:
			subquery := t.query(i+1, t.closing[i])
			for _, from := range append(subquery.columns, subquery.rows) {
				t.feed(from, to)
			}
			i = t.closing[i]
		case inCondition || t.isTested(i):
		case token.isSymbol("(") && pathFunctions[t.at(i-1).value]:
			keysEnd = max(keysEnd, t.closing[i])
		case keyword == "array" && t.takesKey(i-1):
			for keysEnd = max(keysEnd, i); keysEnd < end && !t.at(keysEnd).isSymbol("]"); {
				keysEnd++
			}
		case t.isKey(i) || i < keysEnd && token.kind == literal:
			key := unquote(t.text[token.start:token.end])
			t.keys = append(t.keys, key)
			t.feed(node{name: key}, to)
		case !token.isName() || syntaxWords[keyword] || next.isSymbol("(") || t.at(i-1).isSymbol(":"):
		case !next.isSymbol(".") || t.at(i+2).isSymbol("*"):
			t.feed(node{name: token.value}, to)
		}
	}
}

// isTested reports whether the value at i is only compared, by the operator after it or in CASE value WHEN.
func (p *parser) isTested(i int) bool {
	next := p.at(i + 1)
	if p.spells(i+1, "<", "<") || p.spells(i+1, ">", ">") {
		return false // A shift.
	}
	return (next.kind == symbol || next.keyword() != "") && tests[next.value] || p.at(i-1).keyword() == "case" && next.keyword() == "when"
}

// picksColumn reports whether the bracket at i is that of to_jsonb(row)->'key', which passes on only that column.
func (t *tracer) picksColumn(i int) bool {
	operator := t.after(i)
	return rowsAsJSON[t.at(i-1).value] && t.closing[i] == i+2 && t.spells(operator, "-", ">") && (t.isKey(operator+2) || t.isKey(operator+3))
}

// isKey reports whether the token at i is the key or the path in value->'key', value#>>'{path}' or value['key'].
func (p *parser) isKey(i int) bool {
	return p.at(i).kind == literal && (p.takesKey(i-1) || p.at(i-1).isSymbol("[") && p.at(i-2).isName() && p.at(i-2).keyword() != "array")
}

// takesKey reports whether the token at i ends an operator that a key follows.
func (p *parser) takesKey(i int) bool {
	return p.at(i).isSymbol(">") && p.at(i-1).kind == symbol && keyOperators[p.at(i-1).value]
}
