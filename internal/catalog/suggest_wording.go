package catalog

import (
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/nearest"
)

// This file goes once its callers return a NotFound.

func listNames(names []Name, limit int) string {
	var written []string
	for _, name := range names[:min(len(names), limit)] {
		written = append(written, name.SQL)
	}
	if len(names) > limit {
		written = append(written, fmt.Sprintf("and %d more", len(names)-limit))
	}
	return strings.Join(written, ", ")
}

func suggestTables(name string, all []Name) string {
	finder := nearest.To[string](name)
	for _, n := range all {
		if n.Table == name || n.Schema != "pg_catalog" && n.Schema != "information_schema" && !n.Partition {
			finder.Offer(n.Table, n.SQL)
		}
	}
	if near := finder.Best(); near != nil {
		return "Did you mean " + strings.Join(near, ", ") + "?"
	}
	return "Use list_tables with search to find it."
}

func suggestSchemas(name string, schemas []Schema) string {
	if near := nearestSchemas(name, schemas); near != nil {
		return "Did you mean " + strings.Join(near, ", ") + "?"
	}
	return "Use list_schemas to see them."
}
