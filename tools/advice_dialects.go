package tools

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

//go:embed dialects.tsv
var dialectsFile string

// idiom is a row of dialects.tsv. It has a function or one of the patterns.
type idiom struct {
	advice, function     string
	inOutline, inMessage *regexp.Regexp
}

var idioms = sync.OnceValue(func() (all []idiom) {
	for line := range strings.Lines(dialectsFile) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) < 2 {
			continue
		}
		row := idiom{advice: fields[1]}
		if !strings.HasSuffix(row.advice, ".") {
			row.advice = fmt.Sprintf("Instead of %s, write %s.", fields[0], fields[1])
		}
		if len(fields) == 2 {
			row.function, _, _ = strings.Cut(strings.ToLower(fields[0]), "(")
		} else if pattern, inMessage := strings.CutPrefix(fields[2], "error: "); inMessage {
			row.inMessage = regexp.MustCompile(pattern)
		} else {
			row.inOutline = regexp.MustCompile(pattern)
		}
		all = append(all, row)
	}
	return all
})

// translate says how PostgreSQL writes what a failed text has from other databases: all of it, to save further retries.
func translate(text string, offset int, message string, missingFunctions []string) (advice []string) {
	const maxIdioms = 6
	marked := sqlguard.Outline(text, offset)
	outline := strings.Replace(marked, sqlguard.Here, "", 1)
	for _, row := range idioms() {
		if slices.Contains(missingFunctions, row.function) || row.inMessage != nil && row.inMessage.MatchString(message) ||
			row.inOutline != nil && (row.inOutline.MatchString(marked) || row.inOutline.MatchString(outline)) {
			advice = append(advice, row.advice)
		}
	}
	return advice[:min(len(advice), maxIdioms)]
}

// isForeignFunction reports whether dialects.tsv has a function of this name.
func isForeignFunction(name string) bool {
	return slices.ContainsFunc(idioms(), func(row idiom) bool { return row.function == name })
}
