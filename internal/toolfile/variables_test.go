package toolfile

import (
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
)

func connConfig(t *testing.T, file *File) *pgconn.Config {
	t.Helper()
	address, err := connstring.Parse(file.Sources[0].ConnString(), "")
	if err != nil {
		t.Fatal(err)
	}
	return &address.Pool.ConnConfig.Config
}

func TestAValueReachesPgxUnchanged(t *testing.T) {
	const content = "sources:\n  db:\n    kind: postgres\n    host: h\n    port: 1\n    user: @\n    password: @\n" +
		"    database: @\n    queryParams:\n      application_name: @\n"
	values := []string{
		"null", "~", "007", "1e3", " a b ", "a #b", "a: b", `'"\`, "x\ntools: {}", "${V}", "*a", "[a, b]", "<<", "p@s:/?&=+%41", "é😀",
	}
	for _, value := range values {
		for _, form := range []string{"${V}", `"${V}"`, "'${V}'", "${V:other}", "|-\n        ${V}"} {
			file, err := Parse("f", []byte(strings.ReplaceAll(content, "@", form)), func(string) (string, bool) { return value, true })
			if err != nil {
				t.Fatalf("%q as %s: %v", value, form, err)
			}
			c := connConfig(t, file)
			equal(t, []string{c.User, c.Password, c.Database, c.RuntimeParams["application_name"]}, []string{value, value, value, value})
		}
	}
}

func TestSourceSettings(t *testing.T) {
	for _, host := range []string{"::1", "/run/postgresql", "db.example.com"} {
		c := connConfig(t, mustParse(t, "sources: {db: {kind: postgres, host: '"+host+"', port: ${PORT}, database: d, user: u, password: 007, "+
			"connectTimeout: ${NOT_SET:7}, queryExecMode: exec, queryParams: {${KEY}: disable, connect_timeout: 1}}}"))
		equal(t, []any{c.Host, c.Port, c.Password, c.ConnectTimeout, c.TLSConfig == nil}, []any{host, uint16(5433), "007", 7 * time.Second, true})
	}
}

func TestVariableForms(t *testing.T) {
	for form, want := range map[string]string{
		"${NOT_SET:a b}":            `"a b"`,
		"${NOT_SET:http://a:1}":     `"http://a:1"`,
		`${NOT_SET:""}`:             `""`,
		`"${EMPTY:unused}"`:         `""`,
		"${NOT_SET:}":               "null",
		"${EMPTY}":                  "null",
		"${NOT_SET:[1, 2]}":         "[1,2]",
		"${PORT}":                   "5433",
		`"${PORT}"`:                 `"5433"`,
		"Which ${KEY}? a ? b??":     `"Which sslmode? a ? b??"`,
		"1_000.5":                   "1000.5",
		"${YES}":                    "true",
		"$1 ${KEY}${PORT}0 $$":      `"$1 sslmode54330 $$"`,
		"a # ${NOT_SET} ${PORT}\n ": `"a"`,
	} {
		p := mustParse(t, withParameter("type: map, default: {k: "+form+"}")).Tools[0].Parameters[0]
		equal(t, toJSON(p.fallback), `{"k":`+want+"}")
	}
}
