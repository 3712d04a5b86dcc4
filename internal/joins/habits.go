package joins

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// These are the habits of applications and their frameworks, in which a column does not name its table.
var (
	accountTables = []string{"user", "person", "member", "employee", "staff", "account"}
	staffTables   = []string{"employee", "emp", "staff", "user", "person"}
	// accountRoles and staffRoles end the name of a column that holds a person.
	accountRoles = []string{
		"by", "author", "owner", "creator", "assignee", "assignedto", "sender", "recipient", "receiver", "reporter",
		"reviewer", "approver", "editor", "actor", "follower", "followee", "followed", "following", "friend", "inviter",
	}
	staffRoles = []string{"manager", "mgr", "supervisor", "boss", "reportsto", "rep"}
	// ownRowRoles refer to another row of the same table.
	ownRowRoles = []string{"parent", "replyto", "inreplyto", "previous", "prev", "next"}
	// prepositions make a role of several words, as in belongs_to_team.
	prepositions = []string{"to", "of", "in", "for", "from", "by", "at"}
	// subordinates name a table whose parents are in another.
	subordinates = []string{"sub", "child"}
	// foreignSystems start the name of an ID that belongs to another database.
	foreignSystems = []string{"external", "ext", "remote", "legacy"}
	// classifiers name what any table may have a list of its own for.
	classifiers = []string{"status", "state", "type", "kind"}
	// pairEndings are the last letters of two columns that make a pair.
	pairEndings = []string{"01", "12", "ab", "AB"}
	// quantities start the name of a figure.
	quantities     = []string{"total", "num", "n", "number", "count", "min", "max", "avg", "sum", "is", "has"}
	commonKeyNames = []string{"id", "key", "code", "name", "number", "no", "uuid", "version", "date", "day", "year", "type", "value"}
)

// isAudit recognises a column that says who wrote the row, such as create_uid or LastModifiedBy.
var isAudit = regexp.MustCompile(`(?i)^(last_?)?(created?|inserted|write|updated?|modified|changed|edited|deleted)_?(by|uid|user|by_?user)(_?id)?$`).MatchString

func pointsElsewhere(r reference) bool {
	return len(r.words) > 1 && slices.Contains(foreignSystems, r.words[0])
}

// belongsElsewhere recognises a list that serves another table, as ticket_statuses does when seen from orders. The
// rows cannot tell, since every list has the same small IDs. A part such as order_line refers to its owner, and is no list.
func (in *inference) belongsElsewhere(t *named, r reference, e entry, to *target) bool {
	for _, form := range to.table.forms {
		if owner, ok := strings.CutSuffix(form, e.name); ok && owner != "" && !slices.Contains(tableMarkers, owner) {
			owners := singulars(owner)
			isList := slices.Contains(classifiers, e.name) ||
				e.alias == tailName && in.tableNames[place{t.Schema, owner}] != nil && !in.refersTo(to.table, to.column, owners)
			return isList && !isNamedFor(to.table.Table, t.Table) && !strings.Contains(t.forms[0]+r.stem, owner) && !in.refersTo(t, nil, owners)
		}
	}
	return false
}

// byRole finds the table of a column that is named for the part that a row plays, such as parent_id or created_by.
func (in *inference) byRole(t *named, column *schema.Column, r reference) *target {
	plays := func(roles []string) bool {
		return slices.ContainsFunc(r.tails(), func(tail string) bool { return slices.Contains(roles, tail) })
	}
	if r.marker != byID && (r.marker != unmarked || family(column) == "text") || t.isKey(column) {
		return nil
	}
	var tables []string
	switch {
	case slices.Contains(ownRowRoles, r.stem) && len(t.words) > 0 && !in.isPolymorphic(t, r):
		return in.ownKey(t, column, r)
	case plays(staffRoles):
		tables = staffTables
	case plays(accountRoles), isAudit(column.Name):
		tables = accountTables
	}
	if tables == nil || pointsElsewhere(r) || in.isPolymorphic(t, r) {
		return nil
	}
	for _, name := range tables {
		for _, alias := range []alias{tableName, unprefixedName} {
			if to, decided := in.choose(t, column, reference{marker: byID}, entry{alias: alias, schema: t.Schema, name: name}); decided {
				return to
			}
		}
	}
	return nil
}

// namesOwnRow recognises parent_folder_id in mail_folders, but not in sub_folders, nor in a link between two folders.
func (in *inference) namesOwnRow(t *named, column *schema.Column, r reference) bool {
	if r.marker != byID || len(r.words) != 2 || !slices.Contains(ownRowRoles, r.words[0]) || len(t.words) < 2 ||
		!slices.Contains(singulars(t.words[len(t.words)-1]), r.words[1]) || slices.Contains(subordinates, t.words[len(t.words)-2]) {
		return false
	}
	own := in.ownKey(t, column, r)
	return own != nil && own.column != column && !slices.ContainsFunc(t.Columns, func(other *schema.Column) bool {
		o := in.reference(t, other)
		return other != own.column && o.marker == byID && strings.HasSuffix(o.stem, r.words[1]) && !slices.Contains(ownRowRoles, o.words[0])
	})
}

func (in *inference) ownKey(t *named, column *schema.Column, r reference) *target {
	for _, to := range in.targetsOf(t) {
		if to.fits(t, column, r) {
			return to
		}
	}
	return nil
}

// linkEnds gives the tables that a link's columns refer to where only their order tells: A and B in Prisma's
// _CategoryToPost, or item1 and item2 in x_book_shelf.
func (in *inference) linkEnds(t *named) map[*schema.Column]string {
	for i := 1; i < len(t.Columns); i++ {
		a, b := t.Columns[i-1], t.Columns[i]
		if end := len(a.Name) - 1; len(b.Name) != len(a.Name) || a.Name[:end] != b.Name[:end] || !slices.Contains(pairEndings, a.Name[end:]+b.Name[end:]) {
			continue
		}
		isEnd := func(name string) bool {
			return in.tableNames[place{t.Schema, name}] != nil &&
				!slices.ContainsFunc(t.Columns, func(c *schema.Column) bool { return slices.Contains(singulars(name), in.reference(t, c).stem) })
		}
		for start := range 2 {
			for cut := start + 1; cut < len(t.words); cut++ {
				first, rest := strings.Join(t.words[start:cut], ""), t.words[cut:]
				if rest[0] == "to" {
					rest = rest[1:]
				}
				if second := strings.Join(rest, ""); isEnd(first) && isEnd(second) {
					return map[*schema.Column]string{a: first, b: second}
				}
			}
		}
		break
	}
	return nil
}
