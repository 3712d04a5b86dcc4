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

// anyArgument matches an expression in an outline, with brackets up to three deep.
const anyArgument = `([^(),▸]|\(([^()▸]|\(([^()▸]|\([^()▸]*\))*\))*\))+`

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
			row.inOutline = regexp.MustCompile(strings.ReplaceAll(pattern, "…", anyArgument))
		}
		all = append(all, row)
	}
	return all
})

// translate says how PostgreSQL writes what a failed text has from other databases: all of it, to save further retries.
// explained means that one of those things is the very word that the error points at.
func translate(text string, offset int, message string, missingFunctions []string) (translation string, explained bool) {
	const maxIdioms = 6
	marked := sqlguard.Outline(text, offset)
	outline := strings.Replace(marked, sqlguard.Here, "", 1)
	var advice []string
	for _, row := range idioms() {
		atError := row.inOutline != nil && strings.Contains(row.inOutline.FindString(marked), sqlguard.Here)
		if atError || slices.Contains(missingFunctions, row.function) || row.inMessage != nil && row.inMessage.MatchString(message) ||
			row.inOutline != nil && row.inOutline.MatchString(outline) {
			advice, explained = append(advice, row.advice), explained || atError
		}
	}
	advice = slices.Compact(advice)
	return strings.Join(advice[:min(len(advice), maxIdioms)], "\n"), explained
}

// isForeignFunction reports whether dialects.tsv has a function of this name.
func isForeignFunction(name string) bool {
	return slices.ContainsFunc(idioms(), func(row idiom) bool { return row.function == name })
}
