package joins

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Condition writes a key as what follows ON, and says so if it is inferred.
func Condition(key *schema.Key) string {
	condition := Hop{key, true}.condition(key.Target.SQL, key.Source.SQL)
	if key.Inferred {
		condition += " (inferred)"
	}
	return condition
}

// condition takes what the query calls the hop's two tables.
func (h Hop) condition(from, to string) string {
	fromColumns, toColumns := h.SourceColumns, h.TargetColumns
	if h.Backward {
		fromColumns, toColumns = toColumns, fromColumns
	}
	pairs := make([]string, len(toColumns))
	for i := range pairs {
		pairs[i] = to + "." + h.To().Column(toColumns[i]).SQL() + " = " + from + "." + h.From().Column(fromColumns[i]).SQL()
	}
	return strings.Join(pairs, " AND ")
}

// SQL writes a path as a FROM clause. It also returns what the clause calls each of its tables.
func (p Path) SQL() (clause string, names []string) {
	start := p.Hops[0].From()
	clause, names = "FROM "+start.SQL, []string{start.SQL}
	taken := map[string]bool{start.Name: true}
	for i, hop := range p.Hops {
		table := hop.To()
		clause += " JOIN "
		if !hop.Backward && !hop.Inferred && table.HasChildren {
			clause += "ONLY " // The key refers to the table's own rows, and a child may repeat their values.
		}
		clause += table.SQL
		// A table joined to itself, or to its namesake in another schema, needs an alias.
		name, alias := table.SQL, table.Name
		for n := i + 2; taken[alias]; n++ {
			alias = "t" + strconv.Itoa(n)
		}
		if taken[alias] = true; alias != table.Name {
			name, clause = alias, clause+" "+alias
		}
		clause += " ON " + hop.condition(names[i], name)
		names = append(names, name)
	}
	return clause, names
}

// Between returns the path with other tables at its ends, such as partitions of its own.
func (p Path) Between(from, to *schema.Table) Path {
	p.Hops = slices.Clone(p.Hops)
	replace := func(hop *Hop, source bool, table *schema.Table) {
		if hop.Key = new(*hop.Key); source {
			hop.Source = table
		} else {
			hop.Target = table
		}
	}
	first, last := &p.Hops[0], &p.Hops[len(p.Hops)-1]
	replace(first, !first.Backward, from)
	replace(last, last.Backward, to)
	return p
}
