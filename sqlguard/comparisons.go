package sqlguard

import "strings"

// Comparison is a test of a column against one literal, which fails quietly if that was a wrong guess.
type Comparison struct {
	// Origins holds the tables that the column may belong to. The first group that has such a column decides.
	Origins [][]TableName
	Column  string
	// Keys lead to the compared value inside a JSON column.
	Keys []string
	// Operator is =, LIKE, ILIKE, or Contains.
	Operator string
	// Literal is the value of the string, or the digits of the Number.
	Literal string
	Number  bool

	// before and after stand round the column, as lower( and ) do; value is the other side, as it was written.
	before, after, value string
}

// Contains is the Operator of a test for an element of an array.
const Contains = "ANY"

// Converted reports whether the column is compared as the text that a cast, a function or a key makes of it.
func (c Comparison) Converted() bool { return c.after != "" }

// Operand returns the column's side of the comparison, with the column written as given.
func (c Comparison) Operand(column string) string { return c.before + column + c.after }

// Condition returns the whole comparison, with the column written as given.
func (c Comparison) Condition(column string) string {
	if c.Operator == Contains {
		return c.value + " = ANY (" + c.Operand(column) + ")"
	}
	return c.Operand(column) + " " + c.Operator + " " + c.value
}

// maxComparisons is far more than advice has room for.
const maxComparisons = 50

var (
	beforeCondition = set("select where and or on when having")
	afterCondition  = set(") ] ,")
	textFunctions   = set("lower upper initcap trim btrim ltrim rtrim unaccent")
	textTypes       = set("text varchar char character bpchar citext name")
)

// Comparisons returns the statement's plain comparisons of a column with literals, one for each literal.
func (s Statement) Comparisons() (found []Comparison) {
	in := readScopes(s.text)
	for i, t := range in.tokens {
		if !beforeCondition[t.keyword()] && !t.isSymbol("(") && !t.isSymbol(",") {
			continue
		}
		column, operator, values := in.comparisonAt(i + 1)
		if len(values) == 0 || !in.at(column.core).isName() {
			continue
		}
		name := in.dottedName(column.core)
		c := Comparison{Column: name[len(name)-1], Keys: column.keys, Operator: operator}
		c.before = in.text[in.at(column.start).start:in.at(column.core).start]
		c.after = in.text[in.at(column.core+2*len(name)-2).end:in.at(column.end-1).end]
		for _, value := range values {
			var isString bool
			if c.Literal, isString = in.stringAt(value.core); !isString {
				c.Literal = in.text[in.at(value.core).start:in.at(value.core).end]
			}
			if c.Number = !isString && isDigit(c.Literal[0]); isString || c.Number {
				c.Origins, c.value = in.origins(column.core), in.text[in.at(value.start).start:in.at(value.end-1).end]
				if value.isArray {
					c.Literal = strings.Trim(c.Literal, `{}" `)
					c.value = "'" + strings.ReplaceAll(c.Literal, "'", "''") + "'"
				}
				if found = append(found, c); len(found) == maxComparisons {
					return found
				}
			}
		}
	}
	return found
}

// operand is a name or a literal at token core, in conversions to text that reach from start to before end.
type operand struct {
	start, core, end int
	keys             []string
	// isArray marks a string that holds an array of one element.
	isArray bool
}

// comparisonAt reads a comparison that starts at token i. If none does, there are no values.
func (p *parser) comparisonAt(i int) (column operand, operator string, values []operand) {
	left, ok := p.operandAt(i, 0)
	if !ok {
		return column, "", nil
	}
	column, operator, i = left, "=", left.end
	reversed := p.at(left.core).kind == literal
	switch word := p.at(i).keyword(); {
	case word == "in" && p.at(i+1).isSymbol("("):
		values, i = p.listAt(i + 2)
	case p.spells(i, "=", "any", "(", "array", "["):
		values, i = p.listAt(i + 5)
	case p.spells(i, "@", ">", "array", "["), p.spells(i, "&", "&", "array", "["):
		operator = Contains
		values, i = p.listAt(i + 4)
	case p.spells(i, "@", ">"), p.spells(i, "&", "&"):
		if array, ok := p.stringAt(i + 2); ok && strings.HasPrefix(array, "{") && array != "{}" && !strings.ContainsAny(array, `,\`) {
			operator, values, i = Contains, []operand{{start: i + 2, core: i + 2, end: i + 3, isArray: true}}, i+3
		}
	case p.spells(i, "=", "any", "(") && reversed:
		if column, ok = p.operandAt(i+3, 0); ok {
			operator, values, i = Contains, []operand{left}, column.end
		}
	case word == "like", word == "ilike", p.at(i).isSymbol("="):
		right, ok := p.operandAt(i+1, 0)
		if operator = strings.ToUpper(p.at(i).value); reversed && operator == "=" {
			column, right, i = right, left, right.end
		} else {
			i = right.end
		}
		if ok {
			values = []operand{right}
		}
	}
	// Anything else would make the last operand part of a longer expression.
	if next := p.at(i); next.kind == symbol && !afterCondition[next.value] || next.keyword() == "escape" || next.keyword() == "collate" {
		return column, "", nil
	}
	return column, operator, values
}

// listAt reads operands between commas, up to the bracket that closes them.
func (p *parser) listAt(i int) (values []operand, end int) {
	for {
		value, ok := p.operandAt(i, 0)
		if !ok || p.at(value.core).kind != literal {
			return nil, i
		}
		if values, i = append(values, value), value.end+1; !p.at(value.end).isSymbol(",") {
			return values, value.end
		}
	}
}

func (p *parser) operandAt(i, depth int) (o operand, ok bool) {
	const maxDepth = 4
	switch t := p.at(i); {
	case depth > maxDepth:
		return o, false
	case t.isSymbol("("):
		o, ok = p.operandAt(i+1, depth+1)
		ok = ok && p.at(o.end).isSymbol(")")
		o.end++
	case p.at(i+1).isSymbol("(") && (textFunctions[t.keyword()] || t.keyword() == "cast"):
		if o, ok = p.operandAt(i+2, depth+1); p.at(o.end).keyword() == "as" {
			o.end = p.skipTextType(o.end + 1)
		}
		ok = ok && p.at(o.end).isSymbol(")")
		o.end++
	case p.spells(i, "coalesce", "("):
		o, ok = p.operandAt(i+2, depth+1)
		ok = ok && p.at(o.end).isSymbol(",") && p.at(o.end+1).kind == literal && p.at(o.end+2).isSymbol(")")
		o.end += 3
	case t.kind == literal:
		o, ok = operand{core: i, end: i + 1}, true
	case t.isName():
		o, ok = operand{core: i, end: i + 2*len(p.dottedName(i)) - 1}, true
	}
	for o.start = i; ok; {
		switch end := p.skipTextType(o.end + 2); {
		case p.spells(o.end, ":", ":") && end > o.end+2:
			o.end = end
		case p.spells(o.end, "-", ">"):
			o, ok = p.withKey(o)
		default:
			return o, !p.at(o.end).isSymbol("(")
		}
	}
	return o, false
}

// withKey extends an operand by the -> or ->> that follows it.
func (p *parser) withKey(o operand) (operand, bool) {
	at := o.end + 2
	asText := p.at(at).isSymbol(">")
	if asText {
		at++
	}
	key, isString := p.stringAt(at)
	o.keys, o.end = append(o.keys, key), at+1
	return o, isString && (asText || p.spells(o.end, "-", ">"))
}

// skipTextType steps over a type such as varchar(20) at i.
func (p *parser) skipTextType(i int) int {
	if !textTypes[p.at(i).value] {
		return i
	}
	if i = p.skip(i+1, "varying"); p.at(i).isSymbol("(") {
		return p.after(i)
	}
	return i
}

// spells reports whether the tokens from i on are these words and symbols.
func (ts tokens) spells(i int, values ...string) bool {
	for n, value := range values {
		if t := ts.at(i + n); t.keyword() != value && !t.isSymbol(value) {
			return false
		}
	}
	return true
}

// stringAt returns the value of the string at token i, unless it has escapes other than a doubled quote.
func (p *parser) stringAt(i int) (string, bool) {
	written := p.text[p.at(i).start:p.at(i).end]
	if p.at(i).kind != literal {
		return "", false
	}
	if parts := strings.SplitN(written, "$", 3); parts[0] == "" {
		return strings.TrimSuffix(parts[2], "$"+parts[1]+"$"), true
	}
	prefix, body, quoted := strings.Cut(written, "'")
	body = strings.TrimSuffix(body, "'")
	plain := prefix == "" || strings.EqualFold(prefix, "n") || strings.EqualFold(prefix, "e") && !strings.Contains(body, `\`)
	return strings.ReplaceAll(body, "''", "'"), quoted && plain && !strings.Contains(strings.ReplaceAll(body, "''", ""), "'")
}
