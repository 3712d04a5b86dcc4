package secret

import (
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestLooks(t *testing.T) {
	corpus, err := os.ReadFile("testdata/columns.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(corpus)) {
		heading, names, _ := strings.Cut(strings.TrimSpace(line), ": ")
		verdict, typeName, _ := strings.Cut(heading, " ")
		for name := range strings.SplitSeq(names, ", ") {
			if Looks(name, typeName) != (verdict == "secret") {
				t.Errorf("%q of type %s should be %s", name, typeName, verdict)
			}
		}
	}
}

func TestFilterShowsTheNamedColumns(t *testing.T) {
	filter := Filter{Shown: [][]string{{"token"}, {"Staff", "pin"}, {"app", "users", "ssn"}}}
	for name, hidden := range map[string]bool{
		"app.jobs.token": false, "..token": false, "app.staff.pin": false, "app.users.ssn": false, "app.users.name": false,
		"app.users.pin": true, "..pin": true, "hr.users.ssn": true,
	} {
		parts := strings.Split(name, ".")
		if got := filter.Hides(parts[0], parts[1], parts[2], "text"); got != hidden {
			t.Errorf("%s: hidden is %v", name, got)
		}
	}
}

func TestPrefilterPassesEveryNameThatCouldMatch(t *testing.T) {
	all := slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(terms()))...)))
	random, match := rand.New(rand.NewPCG(3, 4)), compiled()
	for range 10_000 {
		var name strings.Builder
		for range 1 + random.IntN(3) {
			name.WriteString(strings.ReplaceAll(all[random.IntN(len(all))]+"_", "_", []string{"_", ""}[random.IntN(2)]))
		}
		if spelled := words(nil, name.String()); !hasStem(spelled) && (match.ending.Match(spelled) || match.anywhere.Match(spelled)) {
			t.Errorf("the prefilter drops %s", spelled)
		}
	}
}

func BenchmarkLooks(b *testing.B) {
	for _, name := range []string{"id", "shipping_company_rating", "token_count", "password_hash"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Looks(name, "text")
			}
		})
	}
}
