package sqlguard

import "strings"

// Here marks a place in an Outline.
const Here = "▸"

// Outline returns any text, valid or not, in a form for patterns to match: each token followed by one space, words in
// lower case, every string as ' and every number as 0, every quoted name as ", and Here before the token at an offset.
func Outline(text string, offset int) string {
	ts, _ := tokenize(text[:min(len(text), MaxLength)])
	var outline strings.Builder
	for _, t := range ts {
		if t.start == offset {
			outline.WriteString(Here)
		}
		switch first := text[t.start]; {
		case t.kind == literal && (isDigit(first) || first == '.'):
			outline.WriteString("0")
		case t.kind == literal:
			outline.WriteString("'")
		case t.kind == quotedName:
			outline.WriteString(`"`)
		case t.kind == parameter:
			outline.WriteString("$" + t.value)
		default:
			outline.WriteString(t.value)
		}
		outline.WriteByte(' ')
	}
	return outline.String()
}
