// Package catalog answers questions about a database from pg_catalog, and only about what the role may read.
// An index in memory nominates tables. What a reply shows of them is read afresh on each call.
//
// Files are named for the entry that they serve: search, describe, list, sample_rows, profile, mismatch and suggest.
package catalog

import "github.com/pgreadonly/pgreadonly/internal/db"

// Catalog reads one database's catalog.
type Catalog struct {
	DB      *db.Session
	Indexes *Indexes
}
