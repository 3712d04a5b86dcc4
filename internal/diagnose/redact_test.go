package diagnose

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var redactions = map[string]string{
	"ALTER ROLE app PASSWORD 'hunter2'":                                 "ALTER ROLE app PASSWORD ?",
	"CREATE SUBSCRIPTION s CONNECTION E'password=hunter2'\n'hunter2'":   "CREATE SUBSCRIPTION s CONNECTION ?",
	"DO $é$ BEGIN PERFORM hunter2, $$hunter2$$; END $é$":                "DO ?",
	"SELECT /* hunter2 /* hunter2 */ hunter2 */ $1, 4111 -- hunter2":    "SELECT $1, ?",
	"SELECT U&'hunter2', 'é''hunter2', x'4111'":                         "SELECT ?, ?, ?",
	`SELECT 'it\'s hunter2', 1`:                                         "SELECT ?…[cut]",
	"set local app.key=hunter2; UPDATE t SET a = b":                     "set local app.key= ?; UPDATE t SET a = b",
	`BEGIN;SET "app".key TO "hunter2;hunter2", hunter2`:                 `BEGIN;SET "app".key TO ?`,
	"ALTER ROLE app IN DATABASE d\n\tSET app.key = hunter2":             "ALTER ROLE app IN DATABASE d SET app.key = ?",
	"CREATE FUNCTION f() RETURNS int SET app.key = hunter2 AS 'SELECT'": "CREATE FUNCTION f() RETURNS int SET app.key = ?",
	"ALTER TABLE t ALTER a SET DEFAULT 4111":                            "ALTER TABLE t ALTER a SET DEFAULT ?",
}

func TestRedact(t *testing.T) {
	for query, want := range redactions {
		if got := redact(query, 100); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

func TestNoCutLaysAValueOpen(t *testing.T) {
	for query := range redactions {
		for end := range len(query) {
			if got := redact(query[:end], 100); strings.Contains(got, "hu") || strings.Contains(got, "41") || !utf8.ValidString(got) {
				t.Errorf("%q gave %q", query[:end], got)
			}
		}
	}
}

func TestACutIsMarkedOnce(t *testing.T) {
	long := "SELECT '" + strings.Repeat("a", maxQueryBytes)
	if got := redact(long, 100) + " " + redact(long, 3); got != "SELECT ?…[cut] SEL…[cut]" {
		t.Errorf("got %q", got)
	}
}
