package search

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// personalColumns are how the names of columns that tell people apart end, without separators.
var personalColumns = strings.Fields("firstname lastname fullname surname username email")

// withPeople puts after the needed tables the people that they refer to, since "who" names no table.
func (r *ranker) withPeople(picks []pick) []pick {
	var people []pick
	needed := 0
	for ; needed < len(picks) && picks[needed].Needed; needed++ {
		for _, table := range r.referredPeople(r.table(picks[needed].document)) {
			people = append(people, pick{Match{Score: unnamed}, r.documentOf(table), picks[needed].seed, true})
		}
	}
	return slices.Insert(picks, needed, people[:min(len(people), maxPeople)]...)
}

const maxPeople = 3

// referredPeople returns the nearest tables of people within two keys out of a table, as a loan has a member who is a user.
func (r *ranker) referredPeople(table *schema.Table) []*schema.Table {
	if table == nil {
		return nil
	}
	reached := []*schema.Table{table}
	for range 2 {
		var next []*schema.Table
		for _, source := range reached {
			for _, key := range r.keys(source) {
				if key.Source == source && !slices.Contains(next, key.Target) {
					next = append(next, key.Target)
				}
			}
		}
		if reached = next; slices.ContainsFunc(reached, holdsPeople) {
			break
		}
	}
	return slices.DeleteFunc(reached, func(t *schema.Table) bool { return !holdsPeople(t) })
}

func holdsPeople(table *schema.Table) bool {
	return slices.ContainsFunc(table.Columns, func(column *schema.Column) bool {
		name := strings.Join(tokens(column.Name), "")
		return slices.ContainsFunc(personalColumns, func(end string) bool { return strings.HasSuffix(name, end) })
	})
}
