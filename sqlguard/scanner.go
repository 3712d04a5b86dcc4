package sqlguard

import (
	"slices"
	"strings"
)

// scanner splits text where PostgreSQL's scanner does with standard_conforming_strings on.
type scanner struct {
	text string
	pos  int
}

// tokenize returns the tokens of text, without comments. With an error it returns those read until then.
func tokenize(text string) (tokens, error) {
	s := scanner{text: text}
	ts := make(tokens, 0, len(text)/5+4)
	for {
		if err := s.skipBlank(); err != nil || s.pos == len(text) {
			return ts, err
		}
		start := s.pos
		kind, value, problem := s.next()
		if problem != "" {
			return ts, syntaxError(start, problem)
		}
		previous := ts.at(len(ts) - 1)
		label := previous.isSymbol(".") || previous.keyword() == "as"
		if len(ts) == cap(ts) {
			ts = slices.Grow(ts, len(text)-start) // Growing in steps would leave several times as much garbage.
		}
		ts = append(ts, token{kind: kind, start: start, end: s.pos, value: value, label: label})
	}
}

func (s *scanner) peek(ahead int) byte {
	if s.pos+ahead >= len(s.text) {
		return 0
	}
	return s.text[s.pos+ahead]
}

func (s *scanner) accept(prefix string) bool {
	found := strings.HasPrefix(s.text[s.pos:], prefix)
	if found {
		s.pos += len(prefix)
	}
	return found
}

func (s *scanner) skipWhile(matches func(byte) bool) {
	for s.pos < len(s.text) && matches(s.text[s.pos]) {
		s.pos++
	}
}

func isSpace(c byte) bool     { return c == ' ' || '\t' <= c && c <= '\r' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isNameStart(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isTagPart(c byte) bool   { return isNameStart(c) || isDigit(c) }
func isNamePart(c byte) bool  { return isTagPart(c) || c == '$' }
func isDecimal(c byte) bool   { return isDigit(c) || c == '_' }
func isHex(c byte) bool       { return isDecimal(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

func (s *scanner) skipSpaceAndLineComments() {
	for s.skipWhile(isSpace); s.accept("--"); s.skipWhile(isSpace) {
		s.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

func (s *scanner) skipBlank() error {
	for s.skipSpaceAndLineComments(); s.accept("/*"); s.skipSpaceAndLineComments() {
		start := s.pos - 2
		for depth := 1; depth > 0; {
			switch {
			case s.pos == len(s.text):
				return syntaxError(start, "unterminated /* comment")
			case s.accept("/*"):
				depth++
			case s.accept("*/"):
				depth--
			default:
				s.pos++
			}
		}
	}
	return nil
}

func (s *scanner) next() (kind tokenKind, value, problem string) {
	start, c := s.pos, s.peek(0)
	letter := c | 0x20
	switch {
	case c == '\'':
		return literal, "", s.quotedString("")
	case s.peek(1) == '\'' && (letter == 'e' || letter == 'b' || letter == 'x' || letter == 'n'):
		return literal, "", s.quotedString(string(letter))
	case letter == 'u' && s.peek(1) == '&' && s.peek(2) == '\'':
		return literal, "", s.quotedString("u&")
	case letter == 'u' && s.peek(1) == '&' && s.peek(2) == '"':
		value, problem = s.unicodeName()
		return quotedName, value, problem
	case c == '"':
		value, problem = s.quotedName()
		return quotedName, value, problem
	case isNameStart(c):
		s.skipWhile(isNamePart)
		return word, foldCase(s.text[start:s.pos]), ""
	case s.accept(".."):
		return symbol, "..", ""
	case isDigit(c), c == '.' && isDigit(s.peek(1)):
		s.number()
		return literal, "", ""
	case c == '$' && isDigit(s.peek(1)):
		s.pos++
		s.skipWhile(isDigit)
		return parameter, s.text[start+1 : s.pos], ""
	case c == '$':
		if delimiter := s.dollarDelimiter(); delimiter != "" {
			return literal, "", s.dollarString(delimiter)
		}
	}
	s.pos++
	return symbol, s.text[start:s.pos], ""
}

func (s *scanner) quotedString(prefix string) (problem string) {
	backslashEscapes, quoteEscapes := prefix == "e", prefix != "b" && prefix != "x"
	for s.pos += len(prefix) + 1; s.pos < len(s.text); {
		c := s.text[s.pos]
		s.pos++
		switch {
		case c == '\\' && backslashEscapes:
			s.pos++
		case c == '\'' && quoteEscapes && s.accept("'"):
		case c == '\'' && !s.acceptContinuation():
			return ""
		}
	}
	return "unterminated quoted string"
}

// acceptContinuation joins a string to one on a later line, which keeps the escape rules of the first.
func (s *scanner) acceptContinuation() bool {
	end := s.pos
	s.skipSpaceAndLineComments()
	if strings.ContainsAny(s.text[end:s.pos], "\n\r") && s.accept("'") {
		return true
	}
	s.pos = end
	return false
}

func (s *scanner) dollarDelimiter() string {
	tag := scanner{text: s.text, pos: s.pos + 1}
	if tag.skipWhile(isTagPart); !tag.accept("$") {
		return ""
	}
	return s.text[s.pos:tag.pos]
}

func (s *scanner) dollarString(delimiter string) (problem string) {
	length := strings.Index(s.text[s.pos+len(delimiter):], delimiter)
	if length < 0 {
		return "unterminated dollar-quoted string"
	}
	s.pos += length + 2*len(delimiter)
	return ""
}

func (s *scanner) quotedName() (name, problem string) {
	start := s.pos + 1
	for s.accept(`"`) {
		s.skipWhile(func(c byte) bool { return c != '"' })
		if !s.accept(`"`) {
			return "", "unterminated quoted identifier"
		}
	}
	return strings.ReplaceAll(s.text[start:s.pos-1], `""`, `"`), ""
}

func (s *scanner) unicodeName() (name, problem string) {
	s.pos += len("U&")
	body, problem := s.quotedName()
	if problem != "" {
		return "", problem
	}
	escape := `\`
	if ahead := *s; ahead.acceptKeyword("uescape") {
		start := ahead.pos
		if ahead.peek(0) != '\'' || ahead.quotedString("") != "" || ahead.pos != start+len("'!'") {
			return "", "UESCAPE takes one character in plain quotes"
		}
		escape, s.pos = s.text[start+1:start+2], ahead.pos
	}
	name, valid := decodeUnicodeName(body, escape)
	if !valid {
		return "", "invalid Unicode escape"
	}
	return name, ""
}

// acceptKeyword steps over the keyword and the blanks round it. After false the position is unspecified.
func (s *scanner) acceptKeyword(keyword string) bool {
	if s.skipBlank() != nil {
		return false
	}
	start := s.pos
	s.skipWhile(isNamePart)
	return foldCase(s.text[start:s.pos]) == keyword && s.skipBlank() == nil
}

func (s *scanner) number() {
	if base := s.peek(1) | 0x20; s.peek(0) == '0' && (base == 'x' || base == 'o' || base == 'b') && isHex(s.peek(2)) {
		s.pos += 2
		s.skipWhile(isHex)
		return
	}
	s.skipWhile(isDecimal)
	if s.peek(1) != '.' && s.accept(".") {
		s.skipWhile(isDecimal)
	}
	signed := s.peek(1) == '+' || s.peek(1) == '-'
	if s.peek(0)|0x20 == 'e' && (isDigit(s.peek(1)) || signed && isDigit(s.peek(2))) {
		s.pos += 2
		s.skipWhile(isDecimal)
	}
}
