package sqlguard

import (
	"slices"
	"strconv"
	"strings"
)

// Lineage says roughly which names feed which columns of a statement. It goes by name, and knows no scopes.
type Lineage struct {
	// feeds is a graph whose nodes are columns by name, ranges, and unnamed nodes.
	feeds map[node][]node
	// outputs has a node for each of the result's columns. It is nil if a * makes their places unknown.
	outputs      []node
	ranges, keys []string
	// aliases are the names that the statement gives to values.
	aliases map[string]bool
	renames bool
	unnamed int
}

type node struct {
	name string
	// isRange marks the rows of a table, a subquery or a WITH query.
	isRange bool
}

// unnamedColumn is fed by each column that the statement leaves to PostgreSQL to name.
var unnamedColumn = node{name: "?column?"}

// madeUpNames are those of such columns that stand nowhere in the statement's text, or only in a CAST, less any digits.
var madeUpNames = set("column btrim ltrim rtrim text varchar bpchar bytea json jsonb int numeric float")

// Lineage reads the statement's text again, so that a waiting statement holds no tokens.
func (s Statement) Lineage() *Lineage {
	t := tracer{Lineage: &Lineage{feeds: map[node][]node{}, aliases: map[string]bool{}}}
	var err error
	if t.parser, err = parse(s.text); err == nil && !s.explain {
		if result := t.query(0, len(t.tokens)); !result.hasStar {
			t.outputs = result.columns
		}
	}
	return t.Lineage
}

// newNode's names start with a NUL, which no name in a statement holds.
func (l *Lineage) newNode(isRange bool) node {
	l.unnamed++
	return node{"\x00" + strconv.Itoa(l.unnamed), isRange}
}

func (l *Lineage) rangeNamed(name string) node {
	l.ranges = append(l.ranges, name)
	return node{name, true}
}

func (l *Lineage) feed(from, to node) { l.feeds[from] = append(l.feeds[from], to) }

// ReadsUnnamedColumns reports whether a column can reach the result under another name without being named itself:
// in a whole row, as in to_jsonb(t), or through a list of column aliases.
func (l *Lineage) ReadsUnnamedColumns() bool {
	return l.renames || slices.ContainsFunc(l.ranges, func(name string) bool { return l.feeds[node{name: name}] != nil })
}

// Keys returns the keys that the statement's values take from JSON. They are traced as columns of those names.
func (l *Lineage) Keys() []string { return l.keys }

// Defines reports whether the name is an alias that the statement gives to a value.
func (l *Lineage) Defines(name string) bool { return l.aliases[name] }

// Reach says how a traced column shows in another.
type Reach uint8

// The values of Reach.
const (
	Unreached Reach = iota
	// InRow means as one field of a whole row.
	InRow
	// InValue means as the value, or as something computed from it.
	InValue
)

// Trace is where some columns end up.
type Trace struct {
	reach   map[node]Reach
	outputs []node
}

// Trace follows the named columns, and the rows of the named tables. Where a range and a column share a name,
// isColumn says so, since PostgreSQL then takes the column.
func (l *Lineage) Trace(columns, tables []string, isColumn func(name string) bool) Trace {
	trace := Trace{reach: map[node]Reach{}, outputs: l.outputs}
	var pending []node
	raise := func(n node, reach Reach) {
		if n.isRange {
			reach = InRow
		}
		if reach > trace.reach[n] {
			trace.reach[n], pending = reach, append(pending, n)
		}
	}
	for _, name := range columns {
		raise(node{name: name}, InValue)
	}
	for _, name := range tables {
		raise(node{name, true}, InRow)
	}
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if n.isRange && !isColumn(n.name) {
			raise(node{name: n.name}, InRow)
		}
		for _, next := range l.feeds[n] {
			raise(next, trace.reach[n])
		}
	}
	return trace
}

// Named tells about any column of that name, at any depth.
func (t Trace) Named(name string) Reach { return t.reach[node{name: name}] }

// Output tells about one of the result's columns.
func (t Trace) Output(place int, name string) Reach {
	if place < len(t.outputs) {
		return t.reach[t.outputs[place]]
	}
	if madeUpNames[strings.TrimRight(name, "0123456789")] {
		return max(t.Named(name), t.reach[unnamedColumn])
	}
	return t.Named(name)
}
