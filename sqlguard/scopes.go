package sqlguard

import "slices"

// TableName is a table as a statement names it. The schema is empty when the search path decides.
type TableName struct{ Schema, Name string }

// Tables returns the distinct tables in the statement's FROM clauses. It is for advice, and may miss some.
func (s Statement) Tables() []TableName { return readScopes(s.text).tables }

// scope is one SELECT.
type scope struct {
	outer *scope
	items []fromItem
}

// fromItem has no table if it is a subquery, a WITH query or a function.
type fromItem struct {
	table TableName
	alias string
}

// scopes is a statement's tokens, and what each of them can refer to.
type scopes struct {
	*parser
	// of holds each token's scope.
	of     []*scope
	tables []TableName
	// withEnds maps the name of each WITH query to the index of the token at which it ends.
	withEnds map[string]int
}

// maxTables bounds the work on a generated statement.
const maxTables = 100

var (
	afterFrom = set("where group having window order limit offset fetch for union intersect except")
	joinWords = set("join inner left right full cross natural on using tablesample with")
)

// readScopes takes the text of a Statement, which has parsed before.
func readScopes(text string) *scopes {
	p, err := parse(text)
	if err != nil {
		p = &parser{}
	}
	s := &scopes{parser: p, of: make([]*scope, len(p.tokens)), withEnds: map[string]int{}}
	type bracket struct {
		outer, scope *scope
		// selects tells a FROM clause from the FROM of extract and its like.
		selects, inFrom bool
	}
	open, itemAt := []bracket{{scope: &scope{}}}, -1
	for i, t := range p.tokens {
		b := &open[len(open)-1]
		switch word := t.keyword(); {
		case word == "select":
			*b = bracket{outer: b.outer, scope: &scope{outer: b.outer}, selects: true}
		case p.declared[i]:
			s.withEnds[t.value] = p.after(p.skip(p.skip(p.seek(i, "as")+1, "not"), "materialized"))
		case t.isSymbol("(") || t.isSymbol("["):
			joins := i == itemAt && !slices.Contains([]string{"select", "with", "values"}, p.at(i+1).keyword())
			if joins {
				itemAt++
			} else if i == itemAt {
				s.addItem(b.scope, i)
			}
			open = append(open, bracket{outer: b.scope, scope: b.scope, inFrom: joins})
		case (t.isSymbol(")") || t.isSymbol("]")) && len(open) > 1:
			open = open[:len(open)-1]
		case word == "from" && b.selects && p.at(i-1).keyword() != "distinct", b.inFrom && (word == "join" || t.isSymbol(",")):
			b.inFrom, itemAt = true, p.skip(i+1, "only", "lateral")
		case i == itemAt && t.isName():
			s.addItem(b.scope, i)
		case afterFrom[word]:
			b.inFrom = false
		}
		s.of[i] = open[len(open)-1].scope
	}
	return s
}

func (s *scopes) addItem(to *scope, i int) {
	var item fromItem
	name := s.dottedName(i)
	end := i + max(2*len(name)-1, 0)
	if s.at(end).isSymbol("(") {
		end = s.after(end)
	} else if withEnd, isWith := s.withEnds[name[0]]; !isWith || i < withEnd || len(name) > 1 {
		item.table = TableName{Name: name[len(name)-1]}
		if len(name) > 1 {
			item.table.Schema = name[len(name)-2]
		}
		if len(s.tables) < maxTables && !slices.Contains(s.tables, item.table) {
			s.tables = append(s.tables, item.table)
		}
	}
	if len(name) > 0 {
		item.alias = name[len(name)-1]
	}
	if alias := s.at(s.skip(end, "as")); alias.isName() && !afterFrom[alias.keyword()] && !joinWords[alias.keyword()] {
		item.alias = alias.value
	}
	to.items = append(to.items, item)
}

// origins lists the tables from which the column that is named at token i may come, the innermost scope's first.
func (s *scopes) origins(i int) (groups [][]TableName) {
	name := s.dottedName(i)
	for in := s.of[i]; in != nil; in = in.outer {
		var tables []TableName
		derived := false
		for _, item := range in.items {
			switch {
			case len(name) > 1 && item.alias != name[len(name)-2]:
			case item.table.Name == "":
				derived = true
			default:
				tables = append(tables, item.table)
			}
		}
		groups = append(groups, tables)
		if derived && !s.defines(name[len(name)-1]) {
			return append(groups, s.tables) // A subquery has passed the column on.
		}
		if derived || len(name) > 1 && tables != nil {
			break
		}
	}
	return groups
}

// defines reports whether the statement gives this name to a value of its own making.
func (s *scopes) defines(name string) bool {
	for i, t := range s.tokens {
		before := s.at(i - 1)
		if t.isName() && t.value == name && (before.keyword() == "as" || before.keyword() == "end" || before.isSymbol(")") || before.kind == literal) {
			return true
		}
	}
	return false
}
