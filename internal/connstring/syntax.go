package connstring

import (
	"errors"
	"net/url"
	"strings"
	"unicode"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

const encodingHint = "in a URL, write @ # / % ? in the password as %40 %23 %2F %25 %3F, or set READONLY_POSTGRES_PASSWORD"

var (
	errMalformed = errors.New("the database address is not a valid postgres:// URL or key=value string: " + encodingHint)
	errMisplaced = errors.New("a whole address stands where one part of it belongs, such as the host, the database or the role; " +
		"give a URL as the argument, or in READONLY_POSTGRES_URL or DATABASE_URL, with a ? before its parameters")
	errAmbiguous = errors.New("the database URL is ambiguous: " + encodingHint)
)

var (
	scheme    = lazy.Regexp(`(?i)^(jdbc:)?postgres(?:ql)?(?:\+\w+)?://`)
	anyScheme = lazy.Regexp(`^[\w+.:-]+:/`)
	// urlParts splits what follows the scheme as libpq does: only a slash ends the search for the user's "@".
	urlParts = lazy.Regexp(`(?s)^((?:[^/@]*@)?[^?]*)\??(.*)$`)
	// strayAt finds an "@" past the place where a password must end, or a query before it. Part of a password would be
	// taken for the host or the database, and so be sent to a resolver and shown in errors.
	strayAt = lazy.Regexp(`(?s)^[^/@]*[/@].*@|^[^/@:]*(:\d+)?\?[^/@]*=[^/@]*@`)
	// freeText finds the parameters in which an "@" is ordinary.
	freeText = lazy.Regexp(`(?i)[?&](user|password|dbname|host|application_?name|options|passfile|ssl[a-z]+|\w+\.[\w.]+)=[^&]*`)

	keywordPair = lazy.Regexp(`(?s)^\s*([\w.]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	escaped     = lazy.Regexp(`(?s)\\(.)`)
	// semicolons finds the style of .NET and ODBC.
	semicolons = lazy.Regexp(`(?i)^[\w ]+=[^;']*;\s*(host|server|port|database|user|username|user id|uid|password|pwd)\s*=`)

	address = lazy.Regexp(`(?i)postgres(ql)?(\+\w+)?:/|://\S*:\S*@|(^|\s)\W*[^\s:/]+:\S+@\S+/|(^|[\s?&;,'"])(password|pwd|host|dbname)\s*=`)
	setting = lazy.Regexp(`^[\w .-]+=`)
)

// Unquote removes what a value picks up on its way from a file or a web page: spaces, a line end, and quotes round it.
func Unquote(text string) string {
	const byteOrderMark = '\uFEFF'
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"`", "`"}, {"“", "”"}, {"‘", "’"}} {
		if rest, opened := strings.CutPrefix(text, quotes[0]); opened && strings.HasSuffix(rest, quotes[1]) {
			return Unquote(strings.TrimSuffix(rest, quotes[1]))
		}
	}
	return text
}

// Resembles reports whether an argument is meant as a database's address, though Parse may refuse it.
func Resembles(argument string) bool {
	argument = Unquote(argument)
	return anyScheme().MatchString(argument) || setting().MatchString(argument)
}

// HoldsAddress reports whether a value that should be a name or a path holds a connection string or its password.
func HoldsAddress(value string) bool { return address().MatchString(value) }

type parameter struct{ name, value string }

func read(text string) (settings, error) {
	switch match := scheme().FindStringSubmatch(text); {
	case match != nil:
		return readURL(text[len(match[0]):], match[1] != "")
	case anyScheme().MatchString(text):
		return settings{}, errors.New("the database URL must start with postgres://, postgresql://, postgresql+DRIVER:// or jdbc:postgresql://")
	case semicolons().MatchString(text):
		return settings{}, errors.New("the database address has semicolons between its parts, as for .NET or ODBC; " +
			"write it as postgres://USER@HOST:PORT/DATABASE")
	}
	var parameters []parameter
	for text != "" {
		pair := keywordPair().FindStringSubmatch(text)
		if pair == nil {
			return settings{}, errMalformed
		}
		parameters = append(parameters, parameter{pair[1], escaped().ReplaceAllString(pair[2]+pair[3], "$1")})
		text = text[len(pair[0]):]
	}
	return translate("", parameters, false)
}

// readURL reads the query, and leaves the rest to pgx.
func readURL(text string, isJDBC bool) (settings, error) {
	parts := urlParts().FindStringSubmatch(text)
	location, rawQuery := parts[1], parts[2]
	if strayAt().MatchString(location + freeText().ReplaceAllString("?"+rawQuery, "")) {
		return settings{}, errAmbiguous
	}
	var parameters []parameter
	for pair := range strings.FieldsFuncSeq(rawQuery, func(r rune) bool { return r == '&' }) {
		name, raw, found := strings.Cut(pair, "=")
		unescape := url.PathUnescape
		// To libpq a plus sign is itself. To JDBC, and to whatever wrote "-c+", it is a space.
		if isJDBC || strings.HasPrefix(raw, "-c+") {
			unescape = url.QueryUnescape
		}
		value, err := unescape(strings.TrimSpace(raw))
		if err != nil || !found || !setting().MatchString(pair) {
			return settings{}, errMalformed
		}
		parameters = append(parameters, parameter{strings.TrimSpace(name), value})
	}
	return translate(location, parameters, isJDBC)
}
