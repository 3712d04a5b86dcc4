package joins

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// Polymorphic is a reference whose table differs from row to row: the column Type says which table ID refers to.
type Polymorphic struct {
	Source   *schema.Table
	Type, ID *schema.Column
	// Target is a table that it may refer to.
	Target *schema.Table
}

// Polymorphics returns the polymorphic references that may join two tables: their own, and those of their parts, as
// taggings is of tags.
func (g *Graph) Polymorphics(a, b *schema.Table) (found []Polymorphic) {
	for _, ends := range [][2]*schema.Table{{a, b}, {b, a}} {
		sources := []*schema.Table{ends[0]}
		for _, e := range g.edgesOf(ends[0]) {
			if e.Backward && e.isPart() && e.Source != ends[1] && len(sources) < maxDirect && !slices.Contains(sources, e.Source) {
				sources = append(sources, e.Source)
			}
		}
		for _, source := range sources {
			found = append(found, g.polymorphicsIn(source, ends[1])...)
		}
	}
	return found
}

func (g *Graph) polymorphicsIn(source, target *schema.Table) (found []Polymorphic) {
	in := newInference()
	t := in.read(source)
	for _, id := range source.Columns {
		if t.isKey(id) || t.PrimaryKey == nil && id == t.Columns[0] && slices.Contains(t.forms, in.reference(t, id).stem) {
			continue // Beside ticket.ticket_id, ticket_type is a kind of ticket.
		}
		holdsID := func(key *schema.Key) bool { return slices.Contains(key.SourceColumns, id.Name) }
		if kind := in.typeColumn(t, in.reference(t, id)); kind != nil && !slices.ContainsFunc(g.KeysFrom(source), holdsID) {
			found = append(found, Polymorphic{source, kind, id, target})
		}
	}
	return found
}

func (in *inference) isPolymorphic(t *named, r reference) bool { return in.typeColumn(t, r) != nil }

// typeColumn finds owner_type for owner_id, and Django's content_type_id for object_id.
func (in *inference) typeColumn(t *named, id reference) *schema.Column {
	if id.marker != byID || id.stem == "" {
		return nil
	}
	role, isObject := strings.CutSuffix(id.stem, "object")
	for _, column := range t.Columns {
		if r := in.reference(t, column); r.marker == unmarked && column.Text && r.stem == id.stem+"type" ||
			r.marker == byID && isObject && r.stem == role+"contenttype" {
			return column
		}
	}
	return nil
}
