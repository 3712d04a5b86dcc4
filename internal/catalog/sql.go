package catalog

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// maxText is more of a comment or a definition than any reply shows, and keeps a huge one from breaking its row.
const maxText = "100000"

//go:embed sql
var sqlFiles embed.FS

func sqlFile(name string) string {
	text, err := sqlFiles.ReadFile("sql/" + name + ".sql")
	if err != nil {
		panic(err)
	}
	return string(text)
}

// query loads a file, with prelude.sql in scope and the parts that it names put in place.
// It does so on first use, to keep start-up short.
func query(name string) func() sqlguard.Statement {
	return sync.OnceValue(func() sqlguard.Statement {
		text := "SELECT * FROM (\n" + sqlFile(name) + ") AS " + name
		for _, part := range []string{"callable", "estimate", "leaves", "links", "row_security", "snapshot"} {
			if strings.Contains(text, ":"+part) {
				text = strings.ReplaceAll(text, ":"+part, sqlFile("parts/"+part))
			}
		}
		return sqlguard.MustTrust(expandLeft(strings.ReplaceAll(withPrelude(text), ":max_text", maxText)))
	})
}

var (
	preludeQuery = lazy.Regexp(`(?ms)^(?:WITH )?((\w+) AS NOT MATERIALIZED \(.*?^\))`)
	source       = lazy.Regexp(`(?:FROM|JOIN) (\w+)`)
)

// withPrelude leaves out what the text does not read from, since PostgreSQL would walk through it at every run.
func withPrelude(text string) string {
	var used []string
	for _, match := range slices.Backward(preludeQuery().FindAllStringSubmatch(sqlFile("prelude"), -1)) {
		sources := source().FindAllStringSubmatch(strings.Join(used, " ")+text, -1)
		if slices.ContainsFunc(sources, func(source []string) bool { return source[1] == match[2] }) {
			used = slices.Insert(used, 0, match[1])
		}
	}
	if used == nil {
		return text
	}
	return "WITH " + strings.Join(used, ",\n") + "\n" + text
}

// notUTF8 matches the bytes of a character that was cut short, and those of a one-byte encoding.
const notUTF8 = `[\xC0-\xDF](?![\x80-\xBF])|[\xE0-\xEF](?![\x80-\xBF]{2})[\x80-\xBF]?|` +
	`[\xF0-\xFF](?![\x80-\xBF]{3})[\x80-\xBF]*|(?<![\x80-\xFF])[\x80-\xBF]+`

// expandLeft makes each :left(text, n) a left() that is safe in a SQL_ASCII database. That one counts bytes, and
// fails the whole query on a text that is not UTF-8.
func expandLeft(sql string) string {
	before, rest, found := strings.Cut(sql, ":left(")
	if !found {
		return sql
	}
	depth := 1
	end := strings.IndexFunc(rest, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth == 0
	})
	return fmt.Sprintf(`%sCASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN regexp_replace(left(%s), '%s', '?', 'g') ELSE left(%[2]s) END`,
		before, rest[:end], notUTF8) + expandLeft(rest[end+1:])
}
