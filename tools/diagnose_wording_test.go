package tools

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// In the topics' SQL, every literal of hyphenated words is the code of a finding or of a gap.
func TestEveryCodeHasItsWordingAndEveryFindingIsInTheManual(t *testing.T) {
	files, _ := filepath.Glob("../internal/diagnose/sql/*.sql")
	var sql strings.Builder
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		sql.Write(content)
	}
	for _, match := range regexp.MustCompile(`'([a-z]+(?:-[a-z]+)+)'`).FindAllStringSubmatch(sql.String(), -1) {
		if code := match[1]; cmp.Or(problems[code], deniedGaps[code], otherGaps[code]) == "" {
			t.Errorf("%s has no wording", code)
		}
	}
	manual, err := os.ReadFile("../docs/diagnostics.md")
	if err != nil {
		t.Fatal(err)
	}
	for code := range problems {
		if !strings.Contains(sql.String(), "'"+code+"'") || !strings.Contains(string(manual), "`"+code+"`") {
			t.Errorf("%s is missing from the SQL or from docs/diagnostics.md", code)
		}
	}
}
