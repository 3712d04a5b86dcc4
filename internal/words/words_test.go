package words_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/words"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"order_items, please!": "order items please",
		"orderId":              "order id",
		"HTTPServer2":          "http server 2",
		"userIDs":              "user ids",
		"Crème BRÛLÉE":         "creme brulee",
		"Cre\u0300me":          "creme",
		"GRÖßE Łódź":           "grosse lodz",
		"ＡＢＣ ｶﾞｽ":              "abc ガス",
		"注文id データ":             "注文 id データ",
		"\u0301 -- ":           "",
	} {
		if got := strings.Join(words.Split(text), " "); got != want {
			t.Errorf("Split(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormsOfAWordShareAStem(t *testing.T) {
	for _, forms := range [][2]string{{"city", "cities"}, {"status", "statuses"}, {"rented", "renting"}, {"address", "addresses"}} {
		if a, b := words.Stem(forms[0]), words.Stem(forms[1]); a != b {
			t.Errorf("%v become %s and %s", forms, a, b)
		}
	}
}

func TestWordsAreValidAndNeverEmpty(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 2)), []string{"a", "B", "ß", "İ", "é", "\u0301", "7", "_", " ", "語", "ー", "\xff", "Σ", "ﬁ"}
	for range 5000 {
		var text strings.Builder
		for range random.IntN(10) {
			text.WriteString(letters[random.IntN(len(letters))])
		}
		for _, word := range words.Split(text.String()) {
			if word == "" || !utf8.ValidString(word) || words.Fold(word) != word {
				t.Fatalf("%q gives the word %q", text.String(), word)
			}
		}
	}
}
