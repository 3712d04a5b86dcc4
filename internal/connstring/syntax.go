package connstring

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

const encodingHint = "in a URL, write @ # / % ? in the password as %40 %23 %2F %25 %3F, or set READONLY_POSTGRES_PASSWORD"

var (
	errMalformed = errors.New("the database address is not a valid postgres:// URL or key=value string: " + encodingHint)
	errMisplaced = errors.New("a whole address stands where one part of it belongs, such as the host, the database or the role; " +
		"give a URL as the argument, or in READONLY_POSTGRES_URL or DATABASE_URL, with a ? before its parameters")
	errAmbiguous = errors.New("the database URL is ambiguous: " + encodingHint)
)

var (
	scheme    = regexp.MustCompile(`(?i)^(jdbc:)?postgres(?:ql)?(?:\+\w+)?://`)
	anyScheme = regexp.MustCompile(`^[\w+.:-]+:/`)
	// urlParts splits what follows the scheme as libpq does: only a slash ends the search for the user's "@".
	urlParts = regexp.MustCompile(`(?s)^((?:[^/@]*@)?[^?]*)\??(.*)$`)
	// strayAt finds an "@" past the place where a password must end, or a query before it. Part of a password would be
	// taken for the host or the database, and so be sent to a resolver and shown in errors.
	strayAt = regexp.MustCompile(`(?s)^[^/@]*[/@].*@|^[^/@:]*(:\d+)?\?[^/@]*=[^/@]*@`)
	// freeText finds the parameters in which an "@" is ordinary.
	freeText = regexp.MustCompile(`(?i)[?&](user|password|dbname|host|application_?name|options|passfile|ssl[a-z]+|\w+\.[\w.]+)=[^&]*`)

	keywordPair = regexp.MustCompile(`(?s)^\s*([\w.]+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*)|$)`)
	escaped     = regexp.MustCompile(`(?s)\\(.)`)
	// semicolons finds the style of .NET and ODBC.
	semicolons = regexp.MustCompile(`(?i)^[\w ]+=[^;']*;\s*(host|server|port|database|user|username|user id|uid|password|pwd)\s*=`)

	address = regexp.MustCompile(`(?i)postgres(ql)?(\+\w+)?:/|://\S*:\S*@|(^|\s)\W*[^\s:/]+:\S+@\S+/|(^|[\s?&;,'"])(password|pwd|host|dbname)\s*=`)
	setting = regexp.MustCompile(`^[\w .-]+=`)
)

// Unquote removes what a value picks up on its way from a file or a web page: spaces, a line end, and quotes round it.
func Unquote(text string) string {
	const byteOrderMark = '\uFEFF'
	text = strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
	if last := len(text) - 1; last > 0 && text[0] == text[last] && (text[0] == '"' || text[0] == '\'') {
		return Unquote(text[1:last])
	}
	return text
}

// Resembles reports whether an argument is meant as a database's address, though Parse may refuse it.
func Resembles(argument string) bool {
	argument = Unquote(argument)
	return anyScheme.MatchString(argument) || setting.MatchString(argument)
}

// HoldsAddress reports whether a value that should be a name or a path holds a connection string or its password.
func HoldsAddress(value string) bool { return address.MatchString(value) }

type parameter struct{ name, value string }

func read(text string) (settings, error) {
	switch match := scheme.FindStringSubmatch(text); {
	case match != nil:
		return readURL(text[len(match[0]):], match[1] != "")
	case anyScheme.MatchString(text):
		return settings{}, errors.New("the database URL must start with postgres://, postgresql://, postgresql+DRIVER:// or jdbc:postgresql://")
	case semicolons.MatchString(text):
		return settings{}, errors.New("the database address has semicolons between its parts, as for .NET or ODBC; " +
			"write it as postgres://USER@HOST:PORT/DATABASE")
	}
	var parameters []parameter
	for text != "" {
		pair := keywordPair.FindStringSubmatch(text)
		if pair == nil {
			return settings{}, errMalformed
		}
		parameters = append(parameters, parameter{pair[1], escaped.ReplaceAllString(pair[2]+pair[3], "$1")})
		text = text[len(pair[0]):]
	}
	return translate("", parameters, false)
}

// readURL reads the query, and leaves the rest to pgx.
func readURL(text string, isJDBC bool) (settings, error) {
	parts := urlParts.FindStringSubmatch(text)
	location, rawQuery := parts[1], parts[2]
	if strayAt.MatchString(location + freeText.ReplaceAllString("?"+rawQuery, "")) {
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
		if err != nil || !found || !setting.MatchString(pair) {
			return settings{}, errMalformed
		}
		parameters = append(parameters, parameter{strings.TrimSpace(name), value})
	}
	return translate(location, parameters, isJDBC)
}
