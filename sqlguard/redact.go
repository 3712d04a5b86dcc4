package sqlguard

import "strings"

// Redact returns any text, valid or not, without comments or indentation and with each literal replaced by "?".
func Redact(text string) string {
	ts, err := tokenize(text)
	var redacted strings.Builder
	redacted.Grow(len(text))
	for i, t := range ts {
		if i > 0 && t.start > ts[i-1].end {
			redacted.WriteByte(' ')
		}
		if t.kind == literal {
			redacted.WriteByte('?')
		} else {
			redacted.WriteString(text[t.start:t.end])
		}
	}
	if err != nil {
		redacted.WriteString(" ?")
	}
	return redacted.String()
}
