package oracle

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// fragments are joined with nothing between them, so that they also form and break each other's tokens.
var fragments = [][]string{
	{"'", "'", "''", "'a'", "E'", "e'", `E'\''`, `\`, `\\`, `\'`, "b'", "X'", "x'f'", "N'", "n'a'", `\u0041`, `\x4`, `\047`},
	{"'\n'", "'\r'", "' \n\t'", "' '", "'\f\n\v'", "'--c\n'", "'\n--'\n'", "'/**/\n'", "'\n/**/'"},
	{"$$", "$$", "$a$", "$A$", "$a1$", "$é$", "$_$", "$", "$a", "$1", "$1$", "$$;$$", "$a$ $b$a$"},
	{"--", "--;\n", "/*", "*/", "/**/", "/*/", "/*'*/", "/* /* */ */", "**/", "/", "*", "-"},
	{`"`, `""`, `"a"`, `"A;"`, `U&"`, "u&'", "U&", `U&"\0061"`, `u&"!+000061!!"`, `U&"\D83D\DE00"`, `U&'\0027'`, `\0022`,
		" UESCAPE '!'", " uescape ", "'!'"},
	{"0", "1", "12", "1.", ".5", "1.5", "1e5", "1E-5", "e+", "0x1F", "0o7", "0b1", "0x_f", "1_000", "_", ".", ".."},
	{"+", "<", ">", "=", "!", "~", "@", "#", "%", "^", "&", "|", "`", "?", "::", ":=", ":", ",", "[", "]", "{"},
	{"(", ")", "()", "(a)", ";"},
	{"a", "B", "e", "x", "n", "u", "é", "Ü", "😀", "\u00a0", "\u2028", "a$", "AS", "select"},
	{" ", " ", " ", "\n", "\r", "\t", "\f", "\v"},
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

func TestTokensAgreeWithTheScanner(t *testing.T) {
	t.Parallel()
	const texts = 500_000
	random := rand.New(rand.NewPCG(1, 2))
	compared := 0
	for range texts {
		parts := []string{"SELECT "}
		for range 1 + random.IntN(10) {
			parts = append(parts, pick(random, pick(random, fragments)))
		}
		text := strings.Join(parts, "")
		if tokens, ok := scan(text); ok {
			compared++
			compareRedaction(t, text, tokens)
			compareVerdict(t, text, tokens)
		}
	}
	t.Logf("compared %d of %d texts", compared, texts)
	if compared < texts/4 {
		t.Error("the scanner accepted too few texts")
	}
}

func compareRedaction(t *testing.T, text string, tokens []token) {
	var redacted strings.Builder
	for i, token := range tokens {
		if i > 0 && token.start > tokens[i-1].end {
			redacted.WriteString(" ")
		}
		if token.isLiteral() {
			redacted.WriteString("?")
		} else {
			redacted.WriteString(text[token.start:token.end])
		}
	}
	if got := sqlguard.Redact(text); got != redacted.String() {
		t.Fatalf("Redact(%q) = %q, want %q", text, got, redacted.String())
	}
}

var writtenOutBreak = regexp.MustCompile(`(?i)\\[nrt]`)

func compareVerdict(t *testing.T, text string, tokens []token) {
	end := len(text)
	for tokens[len(tokens)-1].kind == ';' {
		tokens, end = tokens[:len(tokens)-1], tokens[len(tokens)-1].start
	}
	var names []string
	depth, contained := 0, true
	for _, token := range tokens {
		switch {
		case token.kind == '(':
			depth++
		case token.kind == ')':
			depth--
		case token.name != "":
			if names = append(names, token.name); !strings.Contains(text[token.start:token.end], `"`) {
				names = append(names, strings.ToLower(token.name)) // As a single-byte database reads it.
			}
		}
		contained = contained && depth >= 0 && token.kind != ';'
	}
	statement, err := sqlguard.Check(text)
	if err != nil && writtenOutBreak.MatchString(text) && strings.Contains(err.Error(), "in place of a line break") {
		return // PostgreSQL scans such a text, and it is refused on purpose.
	}
	if want := contained && depth == 0; want != (err == nil) {
		t.Fatalf("Check(%q) = %v; one statement with balanced brackets: %t", text, err, want)
	}
	slices.Sort(names)
	if names = slices.Compact(names); err == nil && (statement.Text() != text[:end] || !slices.Equal(statement.Names(), names)) {
		t.Fatalf("Check(%q) keeps %q with names %q, want %q with %q", text, statement.Text(), statement.Names(), text[:end], names)
	}
}

// token is one of PostgreSQL's tokens, or several that sqlguard reads as one.
type token struct {
	kind       pg.Token
	start, end int
	name       string
}

func (t token) isLiteral() bool {
	return slices.Contains([]pg.Token{
		pg.Token_SCONST, pg.Token_USCONST, pg.Token_BCONST, pg.Token_XCONST, pg.Token_ICONST, pg.Token_FCONST,
	}, t.kind)
}

// scan returns PostgreSQL's tokens without comments, or false if it does not accept them.
func scan(text string) (tokens []token, ok bool) {
	result, err := pg.Scan(blankLineComments(text))
	if err != nil {
		return nil, false
	}
	scanned := slices.DeleteFunc(result.Tokens, func(t *pg.ScanToken) bool {
		return t.Token == pg.Token_C_COMMENT
	})
	for i := 0; i < len(scanned); i++ {
		first := scanned[i]
		switch {
		case first.Token == pg.Token_NCHAR && strings.EqualFold(text[first.Start:first.Start+2], "n'"):
			i++
		case first.Token == pg.Token_UIDENT && i+1 < len(scanned) && scanned[i+1].Token == pg.Token_UESCAPE:
			i = min(i+2, len(scanned)-1)
		}
		next := token{kind: scanned[i].Token, start: int(first.Start), end: int(scanned[i].End)}
		if first.Token == pg.Token_IDENT || first.Token == pg.Token_UIDENT ||
			first.KeywordKind != pg.KeywordKind_NO_KEYWORD && !next.isLiteral() {
			next.kind = pg.Token_IDENT
			if next.name, ok = readName(text[next.start:next.end]); !ok {
				return nil, false
			}
		}
		tokens = append(tokens, next)
	}
	return tokens, true
}

// blankLineComments turns them into spaces. PostgreSQL continues a string across one, and pg_query's copy of its scanner,
// changed to report comments, does not. Each may change how the rest is read, so they go one at a time.
func blankLineComments(text string) string {
	if !strings.Contains(text, "--") {
		return text
	}
	result, _ := pg.Scan(text)
	for _, t := range result.GetTokens() {
		if t.Token == pg.Token_SQL_COMMENT {
			return blankLineComments(text[:t.Start] + strings.Repeat(" ", int(t.End-t.Start)) + text[t.End:])
		}
	}
	return text
}

// readName asks the parser, since the scanner tells no values and leaves Unicode escapes unchecked.
func readName(spelling string) (string, bool) {
	tree, err := pg.Parse("SELECT 1 AS " + blankLineComments(spelling))
	if err != nil {
		return "", false
	}
	return tree.Stmts[0].Stmt.GetSelectStmt().TargetList[0].GetResTarget().Name, true
}
