package tools

import (
	"strings"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// explainRefusal adds to sqlguard's refusal of a caller's text its place, and the fix where the mistake is a common one.
func explainRefusal(err error, text string) error {
	err = locate(err, text)
	switch trimmed := strings.TrimSpace(text); {
	case strings.HasPrefix(trimmed, "`"):
		return annotated{err, "Send the SQL alone, without the Markdown backticks round it."}
	case sqlguard.SearchPathSet(text):
		return annotated{err, "The search path cannot be set. Send the query alone, and write each table as schema.table."}
	}
	return err
}
