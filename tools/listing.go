package tools

import (
	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

const (
	// maxCatalogBytes keeps an answer about the schema small, however large the schema.
	maxCatalogBytes = 30_000
	// listingEnvelope is kept free for a listing's column names and note.
	listingEnvelope  = 500
	maxListedComment = 200
)

// listing gathers a catalog listing's rows until it is full.
type listing struct {
	page
	rows        []byte
	room        int
	cutComments bool
}

func (c *call) newListing(rowLimit int, columns ...string) *listing {
	return &listing{
		page: page{Columns: columns, RowLimit: min(rowLimit, c.limits.MaxRows)},
		room: min(maxCatalogBytes, c.limits.MaxBytes) - listingEnvelope,
	}
}

func (l *listing) add(values ...any) (fits bool) {
	row := encode(values)
	if l.RowCount > 0 {
		if l.RowCount == l.RowLimit || len(l.rows)+len(row) >= l.room {
			return false
		}
		l.rows = append(l.rows, ',')
	}
	l.rows = append(l.rows, row...)
	l.RowCount++
	return true
}

// comment returns a comment as a listing shows it: short, or null.
func (l *listing) comment(text string) any {
	if text == "" {
		return nil
	}
	text, cut := db.Shorten(text, maxListedComment)
	l.cutComments = l.cutComments || cut
	return text
}

// tableColumns start every row of list_tables.
var tableColumns = []string{"schema_name", "table_name", "relation_kind", "estimated_rows", "comment"}

func (l *listing) summary(table catalog.Summary) []any {
	return []any{table.Schema, table.Name, table.Kind, table.EstimatedRows, l.comment(table.Comment)}
}

func (l *listing) noteComments() {
	if l.cutComments {
		l.leaveOut("Long comments are cut; describe_table has more.")
	}
}
