package joins

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// database reads tables from lines such as `shop.orders id* customer_id>customers note:text`. A star marks the primary
// key, ! a unique column, > a declared key and ~ a key that must be inferred. Columns are integers unless they say.
type database struct {
	tables         []*schema.Table
	declared, want []schema.Key
}

func parse(text string) (d database) {
	type pending struct {
		source         *schema.Table
		column, target string
		inferred       bool
	}
	var keys []pending
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		name, kind, _ := strings.Cut(fields[0], ":")
		table := &schema.Table{Schema: "public", Name: name, SQL: name, Kind: "table", Rows: -1, Stored: true}
		if in, name, qualified := strings.Cut(name, "."); qualified {
			table.Schema, table.Name = in, name
		}
		switch kind {
		case "empty":
			table.Rows = 0
		case "view":
			table.Kind, table.Stored = kind, false
		}
		for _, field := range fields[1:] {
			column, target, _ := strings.Cut(strings.Replace(field, "~", ">", 1), ">")
			name, base, _ := strings.Cut(strings.TrimRight(column, "*!"), ":")
			if base == "" {
				base = "integer"
			}
			table.Columns = append(table.Columns, &schema.Column{Name: name, Base: base, Text: base == "text"})
			if strings.HasSuffix(column, "*") {
				table.PrimaryKey = append(table.PrimaryKey, name)
			}
			if strings.HasSuffix(column, "!") {
				table.Unique = append(table.Unique, []string{name})
			}
			if target != "" {
				keys = append(keys, pending{table, name, target, strings.Contains(field, "~")})
			}
		}
		d.tables = append(d.tables, table)
	}
	for _, p := range keys {
		name, column, named := strings.Cut(p.target, "/")
		key := schema.Key{Source: p.source, SourceColumns: []string{p.column}, Target: d.table(name), TargetColumns: []string{column}, Inferred: p.inferred}
		if !named {
			key.TargetColumns[0] = key.Target.Columns[0].Name
		}
		if p.inferred {
			d.want = append(d.want, key)
		} else {
			d.declared = append(d.declared, key)
		}
	}
	return d
}

func (d database) table(name string) *schema.Table {
	at := slices.IndexFunc(d.tables, func(t *schema.Table) bool { return t.SQL == name })
	if at < 0 {
		panic(fmt.Sprintf("the fixture has no table %q", name))
	}
	return d.tables[at]
}

func (d database) graph() *Graph { return NewGraph(slices.Concat(d.declared, d.want)) }

func conditions(keys []schema.Key) (all []string) {
	for i := range keys {
		all = append(all, strings.TrimSuffix(Condition(&keys[i]), " (inferred)"))
	}
	return all
}
