package db

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Hazard is a reason to refuse a statement.
type Hazard uint8

// The values of Hazard.
const (
	Volatile Hazard = iota + 1
	UsesXID
	RunsText
	ReadsAnyTable
	SetsSetting
	Unreadable
	Credentials
	Activity
)

const setConfig = "set_config"

// functionHazards holds the reasons that functions.sql gives.
var functionHazards = map[string]Hazard{"volatile": Volatile, "xid": UsesXID, "sql": RunsText, "tables": ReadsAnyTable}

var hazardTexts = map[Hazard]string{
	Volatile:      "is volatile and not written in SQL or PL/pgSQL, so a rollback may not undo its effects",
	UsesXID:       "uses up a transaction ID, which a rollback does not undo",
	RunsText:      "runs SQL given as text, which cannot be checked",
	ReadsAnyTable: "reads whole tables that it is given by name, which cannot be checked",
	SetsSetting:   "changes a setting or the role",
	Unreadable:    "has a source that could not be read",
	Credentials:   "holds credentials",
	Activity:      "shows other sessions' SQL with its values",
}

// ChangesIdentity reports whether the hazard could change the role or the claims of a transaction.
func (h Hazard) ChangesIdentity() bool { return h == SetsSetting || h == RunsText || h == Unreadable }

// leaks reports whether the hazard is refused even under a view, which a DBA has otherwise vouched for by granting it.
func (h Hazard) leaks() bool { return h == Credentials || h == Activity || h == ReadsAnyTable }

// Finding is a hazard and the way to it.
type Finding struct {
	Hazard Hazard
	// Path holds names, from the one that was vetted to the one that is the hazard.
	Path []string
	// InView means that the path starts at a view.
	InView bool
}

func (f Finding) String() string {
	if len(f.Path) == 1 {
		return "it " + hazardTexts[f.Hazard]
	}
	return "it reaches " + strings.Join(f.Path[1:], ", then ") + ", which " + hazardTexts[f.Hazard]
}

func (s *Session) refuse(f Finding, subject subject) error {
	kind, name, remedies := "Function ", f.Path[0], s.pool.config.Remedies
	advice := remedies.Function
	switch {
	case f.InView:
		kind, advice = "View ", ""
	case len(f.Path) == 1 && (f.Hazard == Credentials || f.Hazard == Activity):
		kind, advice = "", ""
	case name == setConfig && s.identity.Role != "":
		advice = "" // No flag allows it to a caller with a role.
	case slices.Contains(subject.calls, sqlguard.Call{Name: name, Bare: true}):
		advice = "If it is a column or a table, write it with nothing and no dot before it. " + advice
	}
	if f.Hazard == Activity {
		advice = remedies.Activity
	} else if name == "pg_authid" || name == "pg_shadow" {
		advice = "pg_roles lists the roles."
	}
	return failf(Refused, "%s", strings.TrimSpace(kind+name+" is refused on this read-only connection: "+f.String()+". "+advice))
}
