package tools

import (
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	fenced       = lazy.Regexp("(?m)\\A\\s*(`|(?i:sql|postgresql)\\s*\n)|^\\s*(```|~~~)")
	quotedWhole  = lazy.Regexp(`^\s*\\?["'“‘]+\s*(?i:select|with|explain)\b`)
	choosesPath  = lazy.Regexp(`(^|; )(set (local |session )?(search_path|schema)|use|alter session set current_schema) `)
	escapedQuote = lazy.Regexp(`\w\\'\w`)
)

// explainRefusal adds to sqlguard's refusal of a caller's text its place, and the fix where the mistake is a common one.
func explainRefusal(err error, text string) error {
	err = locate(err, text)
	switch {
	case len(text) > sqlguard.MaxLength:
		return err
	case fenced().MatchString(text):
		return annotate(err, "Send the SQL alone, without a Markdown fence or backticks round it.")
	case quotedWhole().MatchString(text):
		return annotate(err, "Send the SQL alone, without quotes round it.")
	case choosesPath().MatchString(sqlguard.Outline(text, -1)):
		return annotate(err, "The search path cannot be set. Send the query alone, and write each table as schema.table.")
	case !isSyntaxError(err):
		return err
	case escapedQuote().MatchString(text):
		return annotate(err, `A backslash does not escape a quote. Double it, as in 'it''s'.`)
	}
	translation, _ := translate(text, offsetOf(err), "", nil)
	return annotate(err, translation)
}
