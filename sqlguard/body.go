package sqlguard

import (
	"slices"
	"strings"
)

// Body is what the source of a view, or of an SQL or PL/pgSQL function, may do. Comments count for nothing, and
// strings only where they may be run as SQL.
type Body struct {
	Calls []Call
	Names []string
	// SetsSetting means a SET or RESET of a setting or of the role.
	SetsSetting bool
	// Dynamic means that it runs SQL which it puts together.
	Dynamic bool
	// Unreadable means that a quote or a bracket is left open, so the other fields may lack something.
	Unreadable bool
}

// ReadBody reads source that PostgreSQL has stored.
func ReadBody(source string) Body {
	ts, err := tokenize(source)
	p := &parser{tokens: ts, text: source}
	body := Body{Unreadable: err != nil || p.matchBrackets() != nil}
	body.read(p)
	slices.Sort(body.Names)
	body.Names = slices.Compact(body.Names)
	return body
}

func (b *Body) read(p *parser) {
	b.Calls, b.Names = append(b.Calls, p.calls()...), append(b.Names, p.names()...)
	runsText := false
	for i, t := range p.tokens {
		switch t.keyword() {
		case "execute", "do":
			runsText = runsText || p.runsTextAt(i)
		case "set", "reset", "discard":
			b.SetsSetting = b.SetsSetting || p.startsCommand(i) && p.at(i+1).isName() && !notSettings[p.at(i+1).keyword()]
		case "update":
			name := p.dottedName(i + 1)
			b.SetsSetting = b.SetsSetting || len(name) > 0 && name[len(name)-1] == "pg_settings"
		}
	}
	if runsText {
		b.Dynamic = true
		b.readStrings(p)
	}
}

// readStrings reads each string as the piece of SQL that it may be, leaving out the messages of RAISE.
func (b *Body) readStrings(p *parser) {
	inMessage := false
	for _, t := range p.tokens {
		inMessage = t.keyword() == "raise" || inMessage && !t.isSymbol(";")
		if text := unquote(p.text[t.start:t.end]); t.kind == literal && !inMessage && text != "" {
			ts, _ := tokenize(text) // A piece may end anywhere.
			piece := &parser{tokens: ts, text: text}
			_ = piece.matchBrackets()
			b.read(piece)
			// The setting's name may be added to the piece, or filled in by format.
			b.SetsSetting = b.SetsSetting || changesSettings[ts.at(0).keyword()] && (len(ts) == 1 || ts[1].isSymbol("%"))
		}
	}
}

// unquote returns what stands between a string's quotes, or "" for any other token.
func unquote(token string) string {
	if tag, rest, found := strings.Cut(token[1:], "$"); found && token[0] == '$' {
		return strings.TrimSuffix(rest, "$"+tag+"$")
	}
	_, rest, _ := strings.Cut(token, "'")
	return strings.ReplaceAll(strings.TrimSuffix(rest, "'"), "''", "'")
}

var (
	beforeCommand   = set("begin then else loop")
	changesSettings = set("set reset")
	// notSettings follow a column named set or reset, or a SET that changes no setting.
	notSettings = set("constraints else end when from is and or as")
	// notText follows a column named execute, or the word in a GRANT or a trigger's definition.
	notText = set("on function procedure from as is and or then else end")
)

func (p *parser) startsCommand(i int) bool {
	return i == 0 || p.at(i-1).isSymbol(";") || beforeCommand[p.at(i-1).keyword()]
}

func (p *parser) runsTextAt(i int) bool {
	next := p.at(i + 1)
	if p.at(i).keyword() == "do" {
		return p.startsCommand(i)
	}
	return next.isSymbol("(") || next.kind != symbol && next.kind != 0 && !notText[next.keyword()]
}
