package diagnose

import (
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// maxQueryBytes is just under where PostgreSQL cuts a session's SQL by default, so that such a cut gets our mark.
const maxQueryBytes = 1000

// bareValue matches a setting's value, which needs no quotes and so is no literal to the scanner.
var bareValue = lazy.Regexp(`(?i)((?:^|; ?|\b(?:ALTER|CREATE) [^;]*?)SET (?:SESSION |LOCAL )?` +
	`(?:"[^"]*"|[^ =;"])+ ?(?:=|TO\b))(?:"[^"]*"?|[^;])*`)

// redact returns another session's SQL without its comments and values, in at most so many characters.
func redact(query string, characters int) string {
	end := min(len(query), maxQueryBytes)
	// Whether \' ends a string depends on that session's standard_conforming_strings, so nothing after it is safe.
	if at := strings.Index(query[:end], `\'`); at >= 0 {
		end = at
	}
	text := sqlguard.Redact(strings.ToValidUTF8(query[:end], ""))
	text, cut := db.Shorten(bareValue().ReplaceAllString(text, "$1 ?"), characters)
	if end < len(query) && !cut {
		text += db.CutMark
	}
	return text
}
