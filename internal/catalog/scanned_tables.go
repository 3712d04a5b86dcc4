package catalog

import (
	"context"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var scannedTablesQuery = query("scanned_tables")

// ScannedTable is a table in a plan that the role may read.
type ScannedTable struct {
	Schema, Name string
	// SQL is its name in a query. For a partition it is the partitioned table's.
	SQL string
	// Indexes holds the keys of each index, as in "(customer_id, placed_at)" or "gin (tags)".
	Indexes []string
}

// ScannedTables looks up tables by their schemas and names, in pairs. It leaves out those that the role may not read.
func (c Catalog) ScannedTables(ctx context.Context, schemas, names []string) (tables []ScannedTable, err error) {
	err = c.DB.Fetch(ctx, db.Into(&tables, scannedTablesQuery(), db.Array(schemas), db.Array(names)))
	return tables, err
}
