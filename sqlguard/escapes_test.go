package sqlguard

import (
	"strings"
	"testing"
)

func TestAWrittenOutLineBreakIsRefusedWhereItWouldLoseSQL(t *testing.T) {
	for sql, refused := range map[string]bool{
		`SELECT count(*) FROM pets -- one\nWHERE id = 1`:             true,
		`SELECT a FROM t WHERE b -- why\r\n\t and c;`:                true,
		`SELECT a -- first\n, b`:                                     true,
		`SELECT a FROM t -- alias\nx where x.a > 1`:                  true,
		`SELECT a\nFROM t`:                                           true,
		"SELECT a\nFROM t -- one\\nWHERE id = 1\nORDER BY a":         true,
		`SELECT E'a\nb', 'c -- d\nwhere' /* \nwhere */`:              false,
		`SELECT 1 -- from C:\notes`:                                  false,
		`SELECT 1 -- ends with \n`:                                   false,
		"SELECT a -- split on \\n and trim, see C:\\reports\nFROM t": false,
	} {
		if _, err := Check(sql); (err != nil) != refused || refused && !strings.Contains(err.Error(), "line break") {
			t.Errorf("%s: %v", sql, err)
		}
	}
}
