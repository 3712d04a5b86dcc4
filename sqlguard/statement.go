// Package sqlguard decides whether a text is one read-only query, and finds the functions that it may call.
//
// It only tokenizes. PostgreSQL parses, so no grammar here can fall behind a release.
package sqlguard

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxLength is the longest text, in bytes, that Check accepts.
const MaxLength = 100_000

// Statement is a text that passed the guard. The zero Statement is empty.
type Statement struct {
	text       string
	explain    bool
	generic    bool
	parameters int
	// limit is the number in a LIMIT that ends the text, plus one.
	limit   int
	calls   []Call
	names   []string
	pitfall Pitfall
}

// Text returns the original text up to any closing semicolon, so offsets into one hold for the other.
// Its brackets balance, but it may end inside a line comment.
func (s Statement) Text() string { return s.text }

// IsExplain reports whether the statement is an EXPLAIN, which cannot be used as a subquery.
func (s Statement) IsExplain() bool { return s.explain }

// IsGenericPlan reports whether the statement is an EXPLAIN (GENERIC_PLAN), whose placeholders take no values.
func (s Statement) IsGenericPlan() bool { return s.generic }

// StopsWithin reports whether the statement ends in a LIMIT of its own that is at most so many rows.
func (s Statement) StopsWithin(rows int) bool { return 0 < s.limit && s.limit <= rows+1 }

// Parameters returns the highest n of any $n.
func (s Statement) Parameters() int { return s.parameters }

// Calls returns the names that may be function calls, for the catalog to judge.
func (s Statement) Calls() []Call { return s.calls }

// Check accepts one SELECT, WITH, or EXPLAIN of either. Its error is a *Refusal.
func Check(text string) (Statement, error) {
	if len(text) > MaxLength {
		return Statement{}, refuse("The SQL text is %d bytes; the limit is %d.", len(text), MaxLength)
	}
	p, err := parse(text)
	if err != nil {
		return Statement{}, err
	}
	statement := p.statement()
	statement.calls, statement.pitfall = p.calls(), p.pitfall()
	return statement, nil
}

// Trust is Check for text that this program wrote, whose functions need no judging.
func Trust(text string) (Statement, error) {
	p, err := parse(text)
	if err != nil {
		return Statement{}, err
	}
	return p.statement(), nil
}

// MustTrust is Trust for constants.
func MustTrust(text string) Statement {
	statement, err := Trust(text)
	if err != nil {
		panic(err)
	}
	return statement
}

// parser holds one statement's tokens and the little structure that the guard needs.
type parser struct {
	tokens
	text string
	// closing maps the index of each "(" to that of its ")".
	closing []int
	// declared holds the indexes of the names that WITH clauses declare.
	declared map[int]bool
}

func parse(text string) (*parser, error) {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return nil, syntaxError(i, "the text holds a NUL character")
	}
	if !utf8.ValidString(text) {
		return nil, syntaxError(0, "the text is not UTF-8")
	}
	ts, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: ts, text: text}
	for _, step := range []func() *Refusal{p.checkEscapedBreaks, p.keepOneStatement, p.checkStart, p.matchBrackets, p.checkClauses} {
		if refusal := step(); refusal != nil {
			return nil, refusal
		}
	}
	return p, nil
}

func (p *parser) statement() Statement {
	statement := Statement{text: p.text, names: p.names(), explain: p.at(p.skipOpening(0)).keyword() == "explain"}
	statement.generic = statement.explain && slices.ContainsFunc(p.tokens[:p.queryStart()], func(t token) bool { return t.value == "generic_plan" })
	if last := p.at(len(p.tokens) - 1); p.at(len(p.tokens)-2).keyword() == "limit" {
		if n, err := strconv.ParseInt(p.text[last.start:last.end], 10, 32); err == nil {
			statement.limit = int(n) + 1
		}
	}
	for _, t := range p.tokens {
		if t.kind == parameter {
			n, _ := strconv.Atoi(t.value) // On overflow it gives the largest int.
			statement.parameters = max(statement.parameters, n)
		}
	}
	return statement
}

func (p *parser) keepOneStatement() *Refusal {
	for last := p.at(len(p.tokens) - 1); last.isSymbol(";"); last = p.at(len(p.tokens) - 1) {
		p.tokens, p.text = p.tokens[:len(p.tokens)-1], p.text[:last.start]
	}
	for _, t := range p.tokens {
		if t.isSymbol(";") {
			return refuse("This read-only connection runs one statement per call. Send each query in a call of its own.")
		}
	}
	return nil
}
