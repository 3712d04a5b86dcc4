// Package joins infers the keys that a database does not declare, and finds the ways to join its tables.
package joins

import (
	"iter"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// place is a name within a schema.
type place struct{ schema, name string }

type inference struct {
	references map[string][]reference
	// wanted holds every name that some column may look for. Filing no others keeps targets small.
	wanted  map[string]bool
	targets map[entry][]*target
	// tableNames finds a table by any of its forms, and prefixes counts the tables that start with the same words.
	tableNames map[place]*named
	prefixes   map[place]int
	// idColumns counts the columns that hold the ID of something, by its name.
	idColumns map[place]int
}

func newInference() *inference {
	return &inference{
		references: map[string][]reference{}, wanted: map[string]bool{}, targets: map[entry][]*target{},
		tableNames: map[place]*named{}, prefixes: map[place]int{}, idColumns: map[place]int{},
	}
}

// Infer returns the keys that names and types suggest, for the columns that are in no declared key. A name that fits
// several tables equally well gives none. The work is linear in the number of columns.
func Infer(tables []*schema.Table, declared []schema.Key) []schema.Key {
	in := newInference()
	for _, name := range slices.Concat(accountTables, staffTables) {
		in.wanted[name] = true
	}
	var all []*named
	for _, table := range tables {
		if !table.Internal {
			all = append(all, in.read(table))
		}
	}
	for _, t := range all {
		t.ends = in.linkEnds(t)
		for _, name := range t.ends {
			in.wanted[name] = true
		}
	}
	for _, t := range all {
		if (t.Kind != "view" || t.Stored) && len(t.words) > 0 {
			for _, to := range in.targetsOf(t) {
				in.register(to)
			}
			if canBridge(t.Table) {
				in.registerNamesakes(t)
			}
		}
	}
	declaredOn := bySource(declared)
	byTable := make([][]schema.Key, len(all))
	for i, t := range all {
		byTable[i] = in.keysOf(t, declaredOn[t.Table])
	}
	keys := slices.Concat(byTable...)
	return append(keys, keysToLinks(tables, declaredOn, keys)...)
}

func (in *inference) read(table *schema.Table) *named {
	t := &named{Table: table, words: tableWords(table), prefix: columnPrefix(table)}
	t.forms = singulars(strings.Join(t.words, ""))
	for _, form := range t.forms {
		in.tableNames[place{t.Schema, form}] = t
	}
	for i := 1; i < len(t.words); i++ {
		in.prefixes[place{t.Schema, strings.Join(t.words[:i], "")}]++
	}
	for _, column := range t.Columns {
		if r := in.reference(t, column); r.marker == byID {
			in.idColumns[place{t.Schema, r.stem}]++
		}
	}
	return t
}

// readings is referencesIn, remembered, for a column of a type that makes keys.
func (in *inference) readings(t *named, column *schema.Column) []reference {
	if family(column) == "" {
		return nil
	}
	name := column.Name[len(t.prefix):]
	readings, known := in.references[name]
	if !known {
		readings = referencesIn(name)
		in.references[name] = readings
		for _, r := range readings {
			for _, tail := range r.tails() {
				for _, form := range singulars(tail) {
					in.wanted[form] = true
				}
			}
		}
	}
	return readings
}

// reference returns the likeliest reading.
func (in *inference) reference(t *named, column *schema.Column) reference {
	if readings := in.readings(t, column); readings != nil {
		return readings[0]
	}
	return reference{}
}

func (in *inference) keysOf(t *named, declared []*schema.Key) (keys []schema.Key) {
	for _, column := range t.Columns {
		if slices.ContainsFunc(declared, func(key *schema.Key) bool { return slices.Contains(key.SourceColumns, column.Name) }) {
			continue
		}
		to := in.targetOf(t, column)
		if to == nil || to.table == t && to.column == column || slices.Contains(to.scope, column.Name) {
			continue
		}
		scope := to.columnsIn(t)
		keys = append(keys, schema.Key{
			Source: t.Table, SourceColumns: append(slices.Clone(scope), column.Name),
			Target: to.table.Table, TargetColumns: append(scope, to.column.Name), Inferred: true,
		})
	}
	return keys
}

func (in *inference) targetOf(t *named, column *schema.Column) *target {
	readings := in.readings(t, column)
	for _, r := range readings {
		if in.namesOwnRow(t, column, r) {
			return in.ownKey(t, column, r)
		}
		if to, decided := in.byName(t, column, r); decided {
			return to
		}
	}
	if name, ok := t.ends[column]; ok {
		to, _ := in.choose(t, column, reference{marker: byID}, entry{alias: tableName, schema: t.Schema, name: name})
		return to
	}
	if readings == nil {
		return nil
	}
	return in.byRole(t, column, readings[0])
}

// byName looks for the table that a column names. It is decided, with no target, if several fit.
func (in *inference) byName(t *named, column *schema.Column, r reference) (to *target, decided bool) {
	if r.stem == "" || pointsElsewhere(r) {
		return nil, false
	}
	for i, tail := range r.tails() {
		names := []string{tail}
		if r.marker == byID {
			names = singulars(tail)
		}
		for _, name := range names {
			for e := range entries(t, r, name, i == 0) {
				to, decided := in.choose(t, column, r, e)
				switch {
				case !decided || e.alias != tableName && in.isPolymorphic(t, r):
				case to == nil || t.isKey(column) && (i > 0 || !t.extends(to, r, e)):
					return nil, true
				case i == 0:
					return in.subtype(t, column, r, to), true
				default:
					return to, true
				}
			}
		}
	}
	return nil, false
}

func (t *named) isKey(column *schema.Column) bool {
	return slices.Equal(t.PrimaryKey, []string{column.Name})
}

// extends reports whether a table's primary key refers to the target, as profile.user_id does. It must plainly name
// the other table, and not be named for its own as well, as address.address_id and old_address.address_id both are.
func (t *named) extends(to *target, r reference, e entry) bool {
	return r.marker != unmarked && e.alias < keyName && to.table != t && (!t.endsWith(r.stem) || to.stem == "" && e.schema != "")
}

// entries yields where to look for a name, most telling first. The less a column's name says, the fewer there are.
func entries(t *named, r reference, name string, whole bool) iter.Seq[entry] {
	marked, telling := r.marker != unmarked, len(name) > 2
	return func(yield func(entry) bool) {
		more := true
		look := func(when bool, alias alias, schema, prefix string) {
			more = more && (!when || yield(entry{alias, schema, name, prefix}))
		}
		look(true, tableName, t.Schema, "")
		for i := len(t.words); i > 0 && more; i-- {
			for _, prefix := range singulars(strings.Join(t.words[:i], "")) {
				look(whole || marked, siblingName, t.Schema, prefix)
			}
		}
		look(marked, unprefixedName, t.Schema, "")
		look(whole || marked && telling, keyName, t.Schema, "")
		look(marked && telling, tableName, "", "")
		look(marked && telling, keyName, "", "")
		look(marked && whole, borrowedName, t.Schema, "")
		look(marked && whole, tailName, t.Schema, "")
		look(whole || telling, columnName, t.Schema, "")
		look(marked && whole, nestedName, t.Schema, "")
	}
}

// choose returns the one target of an entry that fits the column. It is undecided if none does.
func (in *inference) choose(t *named, column *schema.Column, r reference, e entry) (best *target, decided bool) {
	if len(in.targets[e]) > maxNamesakes {
		return nil, true
	}
	if e.schema == "" {
		// A table of the column's own schema whose last words are the name rules out the other schemas.
		if beside, found := in.choose(t, column, r, entry{alias: tailName, schema: t.Schema, name: e.name}); found && (beside == nil || len(beside.table.words) > 1) {
			return nil, false
		}
	}
	// A key that is only guessed from an abbreviation gives way to one that is declared.
	declared := e.alias == keyName && len(e.name) > 2 &&
		slices.ContainsFunc(in.targets[e], func(to *target) bool { return to.table.PrimaryKey != nil && to.fits(t, column, r) })
	for _, to := range in.targets[e] {
		switch {
		case !to.fits(t, column, r):
		case declared && to.table.PrimaryKey == nil && !to.table.endsWith(e.name):
		case e.schema == "" && to.table.PrimaryKey == nil:
		case e.alias >= keyName && in.belongsElsewhere(t, r, e, to):
		case r.marker == unmarked && e.alias != columnName && !in.acceptsUnmarked(t, r, e, to):
		case to.table == t && to.column == column:
			return to, true
		case best == nil:
			best = to
		case best.table != to.table:
			return nil, true
		case to.resembles(r) > best.resembles(r):
			best = to
		}
	}
	return best, best != nil
}

// resembles ranks the targets within one table: user_id means users.user_id before users.uid.
func (to *target) resembles(r reference) (score int) {
	for _, holds := range []bool{to.marker == r.marker, to.marker == r.marker && to.stem == r.stem, !to.secondary} {
		if score *= 2; holds {
			score++
		}
	}
	return score
}

// acceptsUnmarked tells a key such as track.album from a figure such as movie.rating, whose table refers back, and
// from a setting such as verify_host, where other tables say host_id.
func (in *inference) acceptsUnmarked(t *named, r reference, e entry, to *target) bool {
	if e.alias == keyName {
		return to.marker == unmarked && !slices.Contains(commonKeyNames, r.stem)
	}
	spelledOut := 0
	for _, form := range to.table.forms {
		spelledOut += in.idColumns[place{t.Schema, form}]
	}
	isRole := len(r.words) <= 2 || slices.ContainsFunc(r.words, func(word string) bool { return slices.Contains(prepositions, word) })
	if (e.name == r.stem || isRole) && slices.Contains(to.table.forms, to.stem) {
		spelledOut-- // The target's own key does not count against its name, bare or after a role.
	}
	return spelledOut <= 0 && to.table != t && !slices.Contains(quantities, r.words[0]) && !in.refersTo(to.table, to.column, t.forms) &&
		(family(to.column) != "text" || to.table.PrimaryKey != nil)
}

// subtype chooses among the tables that share a primary key: employee_pay.party_id means employee.party_id rather
// than party.party_id. It prefers the one that t is named for, then the one that t's schema is named for, and then,
// away from the base's schema, the only one beside t.
func (in *inference) subtype(t *named, column *schema.Column, r reference, base *target) *target {
	subtypes := slices.DeleteFunc(slices.Clone(in.targets[entry{alias: borrowedName, name: r.stem}]), func(to *target) bool {
		// customer_settings only extends customer.
		return to.table == t || strings.HasPrefix(to.table.forms[0], r.stem) || to.table.Schema != t.Schema && t.Schema == base.table.Schema || !to.fits(t, column, r)
	})
	if len(subtypes) == 0 {
		return base
	}
	best, length := base, 0
	for _, to := range append(subtypes, base) {
		for _, form := range to.table.forms {
			if len(form) > length && (strings.HasPrefix(t.forms[0], form) || t.endsWith(form)) {
				best, length = to, len(form)
			}
		}
	}
	beside := slices.DeleteFunc(subtypes, func(to *target) bool { return to.table.Schema != t.Schema })
	at := slices.IndexFunc(beside, func(to *target) bool { return slices.Contains(to.table.forms, strings.ToLower(t.Schema)) })
	switch {
	case length > 0:
		return best
	case at >= 0:
		return beside[at]
	case len(beside) == 1 && base.table.Schema != t.Schema && !t.isKey(column):
		return beside[0]
	}
	return base
}
