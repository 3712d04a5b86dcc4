package sqlguard

import (
	"regexp"
	"strings"
	"sync"
)

var (
	// swallowedSQL finds a written-out line break in a line comment, and after it what could continue a statement.
	swallowedSQL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)--.*\\[nr](\s|\\[nrt])*([-+*/<>=|:,()'"]|(\S.*\W)?` + continuations + `\b)`)
	})
	// swallowedClause is for text that also has real line breaks, where a comment may well be about the escape itself.
	swallowedClause = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`--.*\\[nr]((?i:` + continuations + `)|(\s|\\[nrt])*` + strings.ToUpper(continuations) + `)\b`)
	})
)

const continuations = `(select|from|where|and|or|join|left|right|inner|full|cross|on|using|group|having|order|limit|offset|fetch|` +
	`union|except|intersect|window|filter|over|as|is|not|in|like|ilike|between|desc|nulls|tablesample|collate)`

// checkEscapedBreaks refuses a backslash and n where a line break was meant. In a comment it would silently swallow
// the rest of the statement.
func (p *parser) checkEscapedBreaks() *Refusal {
	if !strings.Contains(p.text, `\`) {
		return nil
	}
	const problem = `the text holds a backslash and a letter (\n) in place of a line break`
	pattern, end := swallowedSQL, 0
	if strings.ContainsAny(strings.TrimSpace(p.text), "\n\r") {
		pattern = swallowedClause
	}
	for i := range len(p.tokens) + 1 {
		t := p.at(i)
		if i == len(p.tokens) {
			t.start = len(p.text)
		}
		if pattern().MatchString(p.text[end:t.start]) {
			return refuse("Refused: %s, so the -- comment before it would swallow the SQL that follows. Send real line breaks, or leave the comment out.", problem)
		}
		if next := p.at(i + 1); i > 0 && t.isSymbol(`\`) && next.start == t.end && next.kind == word && strings.ContainsAny(next.value[:1], "nrt") {
			return syntaxError(t.start, problem+"; send real line breaks")
		}
		end = t.end
	}
	return nil
}
