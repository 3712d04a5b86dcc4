package sqlguard

import "slices"

// TableName is a table as a statement names it. The schema is empty when the search path decides.
type TableName struct{ Schema, Name string }

// Tables returns the distinct tables in the statement's FROM clauses. It is for advice, and may miss some.
func (s Statement) Tables() []TableName { return readScopes(s.text).tables }

// scope is one SELECT.
type scope struct {
	outer *scope
	items []scopeItem
}

// scopeItem has no table if it is a subquery, a WITH query or a function.
type scopeItem struct {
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

// readScopes takes the text of a Statement, which has parsed before.
func readScopes(text string) *scopes {
	p, err := parse(text)
	if err != nil {
		p = &parser{}
	}
	s := &scopes{parser: p, of: make([]*scope, len(p.tokens)), withEnds: map[string]int{}}
	// A bracket keeps its outer scope until a SELECT starts one of its own.
	type bracket struct {
		outer, scope *scope
		end          int
	}
	open := []bracket{{scope: &scope{}, end: len(p.tokens)}}
	for i, t := range p.tokens {
		b := &open[len(open)-1]
		switch {
		case t.keyword() == "select":
			b.scope = &scope{outer: b.outer}
			if from := p.clauseEnd(i+1, b.end); p.at(from).keyword() == "from" {
				s.addItems(b.scope, from+1, p.clauseEnd(from+1, b.end))
			}
		case p.declared[i]:
			s.withEnds[t.value] = p.after(p.skip(p.skip(p.seek(i, "as")+1, "not"), "materialized"))
		case t.isSymbol("("):
			open = append(open, bracket{outer: b.scope, scope: b.scope, end: p.closing[i]})
		case t.isSymbol(")"):
			open = open[:len(open)-1]
		}
		s.of[i] = open[len(open)-1].scope
	}
	return s
}

// addItems adds the items of the FROM clause in tokens i to end.
func (s *scopes) addItems(to *scope, i, end int) {
	for _, from := range s.fromItems(i, end) {
		if from.isJoin {
			s.addItems(to, from.bracket+1, s.closing[from.bracket])
			continue
		}
		var item scopeItem
		if last := len(from.name) - 1; last >= 0 {
			item.alias = from.name[last]
			if withEnd, isWith := s.withEnds[item.alias]; from.bracket == 0 && (!isWith || i < withEnd || last > 0) {
				item.table = s.addTable(from.name)
			}
		}
		if from.alias > 0 {
			item.alias = s.at(from.alias).value
		}
		to.items = append(to.items, item)
	}
}

func (s *scopes) addTable(name []string) TableName {
	table := TableName{Name: name[len(name)-1]}
	if len(name) > 1 {
		table.Schema = name[len(name)-2]
	}
	if len(s.tables) < maxTables && !slices.Contains(s.tables, table) {
		s.tables = append(s.tables, table)
	}
	return table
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
