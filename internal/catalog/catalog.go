// Package catalog answers questions about a database from pg_catalog, and only about what the role may read.
// An index in memory nominates tables. What a reply shows of them is read afresh on each call.
package catalog

import (
	"embed"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Catalog reads one database's catalog.
type Catalog struct {
	DB      *db.Session
	Indexes *Indexes
}

// maxText is more of a comment or a definition than any reply shows, and keeps a huge one from breaking its row.
const maxText = "100000"

//go:embed sql
var sqlFiles embed.FS

func sqlFile(name string) string {
	text, err := sqlFiles.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// query loads a file, with prelude.sql in scope and the subqueries that it names put in place.
// It does so on first use, to keep start-up short.
func query(name string) func() sqlguard.Statement {
	return sync.OnceValue(func() sqlguard.Statement {
		text := sqlFile("prelude") + "SELECT * FROM (\n" + sqlFile(name) + ") AS " + name
		for _, part := range []string{"estimate", "leaves", "links", "row_security"} {
			if strings.Contains(text, ":"+part) {
				text = strings.ReplaceAll(text, ":"+part, sqlFile(part))
			}
		}
		return sqlguard.MustTrust(strings.ReplaceAll(text, ":max_text", maxText))
	})
}
