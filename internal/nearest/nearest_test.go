package nearest_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/nearest"
)

func among(wanted string, candidates ...string) []string {
	finder := nearest.To[string](wanted)
	for _, candidate := range candidates {
		finder.Offer(candidate, candidate)
	}
	return finder.Best()
}

func TestTheLikeliestComesFirst(t *testing.T) {
	for _, c := range []struct{ wanted, candidates, best string }{
		{"ordres", "order_items|orders|users", "orders"},
		{"slaary", "scarry|salary", "salary|scarry"},
		{"created_at", "created_by|createdAt", "createdAt"},
		{"cities", "city|country", "city"},
		{"sao paulo", "San Pablo|São Paulo", "São Paulo"},
		{"Acme", "Acorn|Acme Trading|Acre Hill", "Acme Trading"},
		{"Marten", "Martin|Marten and Sons|Garden", "Martin|Marten and Sons|Garden"},
		{"Ada Byron", "Ada Byrne|Byron, Ada", "Byron, Ada|Ada Byrne"},
		{"United Kingdom", "US|UK|UA", "UK"},
		{"NZ", "New Zealand|Norway", "New Zealand"},
		{"Texas", "TN|TX|UT", "TX"},
		{"USA", "Ukraine|United States", "United States"},
		{"北京", "上海市|北京市", "北京市"},
		{"ＡＢＣ", "abc|abd", "abc"},
		{"-", "+|- |?", "- "},
		{"x", "y|xylophone", ""},
		{"zzz", "orders|users", ""},
		{"", "a|abc", ""},
	} {
		if got := strings.Join(among(c.wanted, strings.Split(c.candidates, "|")...), "|"); got != c.best {
			t.Errorf("nearest to %q among %s = %q, want %q", c.wanted, c.candidates, got, c.best)
		}
	}
}

func TestNumbersGoByDistance(t *testing.T) {
	if got := nearest.Numbers("9", []string{"-9", "0.5", "10", "100"}); !slices.Equal(got, []string{"10", "0.5", "-9", "100"}) {
		t.Errorf("got %q", got)
	}
}

func randomWords(random *rand.Rand, count int) []string {
	words := make([]string, count)
	for i := range words {
		for range 6 + random.IntN(10) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	return words
}

func TestOneSlipStillFindsTheWord(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		words := randomWords(random, 50)
		word := words[random.IntN(len(words))]
		at := random.IntN(len(word) - 1)
		for _, slip := range []string{
			strings.ToUpper(word), word[:at] + "_" + word[at:], word + "s", word[:at] + word[at+1:], word[:at] + "0" + word[at:],
			word[:at] + word[at+1:at+2] + word[at:at+1] + word[at+2:],
		} {
			if got := among(slip, words...); len(got) == 0 || got[0] != word {
				t.Fatalf("nearest to %q = %q, want %q first", slip, got, word)
			}
		}
	}
}

func TestMatchesAreFewDistinctAndOffered(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		candidates := make([]string, 100)
		for i := range candidates {
			candidates[i] = "part " + strconv.Itoa(random.IntN(30))
		}
		got := among("part 99", candidates...)
		if len(slices.Compact(slices.Sorted(slices.Values(got)))) != nearest.MaxMatches || len(got) != nearest.MaxMatches {
			t.Fatalf("got %q", got)
		}
		if slices.ContainsFunc(got, func(match string) bool { return !slices.Contains(candidates, match) }) {
			t.Fatalf("%q were not all offered", got)
		}
	}
}

func TestOnlyTheStartOfAHugeTextIsCompared(t *testing.T) {
	huge := strings.Repeat("ab", 500_000)
	if got := among(huge+"x", huge+"y", "other"); len(got) != 1 || got[0] != huge+"y" {
		t.Errorf("got %d matches", len(got))
	}
}
