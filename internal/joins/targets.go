package joins

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// named is a table with its name and its columns' names read.
type named struct {
	*schema.Table
	words []string
	// forms are the words run together, and the singulars of that.
	forms []string
	// prefix starts the name of every column.
	prefix string
	// ends names the tables of a link whose columns do not.
	ends map[*schema.Column]string
}

// target is a column that identifies a row, by itself or within its scope.
type target struct {
	table  *named
	column *schema.Column
	reference
	// scope is the rest of the primary key, as tenant_id is of (tenant_id, id).
	scope []string
	// secondary marks a column that is not the primary key, and needs a closer match.
	secondary bool
}

// alias says how well a name stands for a target, best first.
type alias uint8

const (
	// tableName is customer for customers.id.
	tableName alias = iota
	// siblingName is category for blog_category, seen from blog_post.
	siblingName
	// unprefixedName is user for auth_user, where auth is no table and starts several.
	unprefixedName
	// keyName is dept for departments.dept_no.
	keyName
	// borrowedName is person for employee.person_id, a primary key that is named for another table.
	borrowedName
	// tailName is hero for superhero, and line for order_line.
	tailName
	// columnName is sku for a unique products.sku, and cust for cust_file.cust_no: only the column's name is repeated.
	columnName
	// nestedName is bin for depot_bin, though it has a bin_id: if nothing else has that name, that is its parent.
	nestedName
)

// entry is a name by which targets are found. Its schema is "" for a search of them all.
type entry struct {
	alias        alias
	schema, name string
	// prefix is what siblings share.
	prefix string
}

// maxNamesakes is more targets than a name can choose among. It keeps the work linear with a schema for each tenant.
const maxNamesakes = 16

// targetsOf returns the columns of a table that others may refer to.
func (in *inference) targetsOf(t *named) (targets []*target) {
	add := func(name string, scope []string, secondary bool) {
		if column := t.Column(name); column != nil && family(column) != "" {
			targets = append(targets, &target{t, column, in.reference(t, column), scope, secondary})
		}
	}
	for i, name := range t.PrimaryKey {
		if column := t.Column(name); len(t.PrimaryKey) == 1 || column != nil && in.isOwnPart(t, column) {
			add(name, slices.Delete(slices.Clone(t.PrimaryKey), i, i+1), false)
		}
	}
	for _, unique := range t.Unique {
		if column := t.Column(unique[0]); len(unique) == 1 && column != nil && t.isOtherKey(in.reference(t, column)) {
			add(unique[0], nil, true)
		}
	}
	if t.PrimaryKey == nil {
		for i, column := range t.Columns {
			if t.seemsKeyedBy(in.reference(t, column), i == 0) {
				add(column.Name, nil, false)
			}
		}
	}
	return targets
}

// isOwnPart tells the column of a composite key that numbers the table's own rows from those that refer to others.
func (in *inference) isOwnPart(t *named, column *schema.Column) bool {
	r := in.reference(t, column)
	return r.marker != unmarked && (r.stem == "" || slices.Contains(t.forms, r.stem) || r.marker == byNumber && t.endsWith(r.stem))
}

// isOtherKey tells the unique columns that the table's name may stand for, such as uuid and order_number, from those
// that have a meaning of their own, such as api_key.
func (t *named) isOtherKey(r reference) bool {
	return r.marker != unmarked && (r.stem == "iso" || t.endsWith(r.stem) || strings.HasPrefix(t.words[len(t.words)-1], r.stem))
}

// seemsKeyedBy guesses the key of a table that declares none.
func (t *named) seemsKeyedBy(r reference, first bool) bool {
	switch {
	case r.marker == unmarked:
		return false
	case r.stem == "":
		return r.marker == byID || r.marker == byCode && first
	case slices.Contains(t.forms, r.stem):
		return r.marker != byName || first
	}
	return r.marker != byName && (abbreviates(r.stem, t.words) && t.Column("id") == nil || first && t.endsWith(r.stem))
}

func (t *named) endsWith(name string) bool {
	return slices.ContainsFunc(t.forms, func(form string) bool { return form == name || len(name) > 2 && strings.HasSuffix(form, name) })
}

// owns reports whether a key is named for this table: territory_id for sales_territory, cust_id for customer.
func (t *named) owns(stem string) bool {
	return t.endsWith(stem) || abbreviates(stem, t.words)
}

// register files a target under each name that may stand for it.
func (in *inference) register(to *target) {
	t := to.table
	file := func(alias alias, prefix string, names ...string) {
		for _, name := range names {
			if in.wanted[name] {
				in.file(entry{alias, t.Schema, name, prefix}, to)
			}
			if in.wanted[name] && (alias == tableName || alias == keyName || alias == borrowedName) {
				in.file(entry{alias, "", name, prefix}, to)
			}
		}
	}
	file(tableName, "", t.forms...)
	for i := 1; i < len(t.words); i++ {
		prefix := strings.Join(t.words[:i], "")
		rest := singulars(t.forms[0][len(prefix):])
		isModule := in.prefixes[place{t.Schema, prefix}] > 1 && in.tableNames[place{t.Schema, prefix}] == nil
		if in.refersTo(t, to.column, rest) {
			if isModule && !in.refersTo(t, to.column, singulars(prefix)) {
				file(nestedName, "", rest...)
			}
			continue // project_users.user_id shows that its rows are not users.
		}
		file(siblingName, prefix, rest...)
		if isModule {
			file(unprefixedName, "", rest...)
		}
		file(tailName, "", rest...)
	}
	if to.secondary {
		return
	}
	if len(t.words) == 1 {
		for _, form := range append(slices.Clone(t.forms), strings.ToLower(t.prefix)) {
			file(tailName, "", slices.DeleteFunc(letterTails(form), func(tail string) bool { return in.refersTo(t, to.column, []string{tail}) })...)
		}
	}
	if to.stem != "" && (t.owns(to.stem) || to.marker == unmarked) {
		file(keyName, "", to.stem)
	} else {
		file(borrowedName, "", to.stem)
	}
}

func (in *inference) file(e entry, to *target) {
	if filed := in.targets[e]; len(filed) <= maxNamesakes && !slices.Contains(filed, to) {
		in.targets[e] = append(filed, to)
	}
}

// refersTo reports whether a column of the table other than its key holds the ID of something of one of those names.
func (in *inference) refersTo(t *named, key *schema.Column, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return in.wanted[name] }) &&
		slices.ContainsFunc(t.Columns, func(column *schema.Column) bool {
			r := in.reference(t, column)
			return column != key && r.marker == byID && slices.Contains(names, r.stem)
		})
}

// fits reports whether a column that is read as r can hold the target's values.
func (to *target) fits(from *named, column *schema.Column, r reference) bool {
	if family(column) != family(to.column) || column.Base == "numeric" && r.marker == unmarked || to.columnsIn(from) == nil {
		return false
	}
	switch {
	case to.secondary:
		return to.marker == r.marker && r.marker != byName
	case r.marker == unmarked:
		return to.marker != byName || family(column) == "text"
	case r.marker == byID, r.marker == byCode && family(column) == "text":
		return to.marker != byName
	}
	return to.marker == r.marker
}

// columnsIn returns the part of the target's scope that a table has too, or nil if it lacks one that matters.
// A date is in a primary key because the table is partitioned by it.
func (to *target) columnsIn(from *named) []string {
	shared := []string{}
	for _, name := range to.scope {
		theirs, ours := to.table.Column(name), from.Column(name)
		switch {
		case theirs == nil:
			return nil
		case theirs.Base == "date" || strings.HasPrefix(theirs.Base, "timestamp"):
		case ours == nil || family(ours) == "" || family(ours) != family(theirs):
			return nil
		default:
			shared = append(shared, name)
		}
	}
	return shared
}
