package sqlguard

import "strings"

// SearchPathSet reports whether a text, valid or not, starts by choosing a schema, as with SET search_path or USE.
func SearchPathSet(text string) bool {
	ts, _ := tokenize(text[:min(len(text), MaxLength)])
	for i, t := range ts {
		if i > 0 && !ts[i-1].isSymbol(";") {
			continue
		}
		setting := strings.ToLower(ts.at(ts.skip(i+1, "local", "session")).value)
		if t.keyword() == "use" || t.keyword() == "set" && (setting == "search_path" || setting == "schema") {
			return true
		}
	}
	return false
}
