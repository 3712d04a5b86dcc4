package catalog

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestDelimiterOf(t *testing.T) {
	for values, want := range map[string]string{
		"red,green / green,blue":                     ",",
		"red,green":                                  ",",
		"12,7,903 / 44,5 / 8,1,2,6":                  ",",
		"wifi, hot tub / pool, wifi, gym / gym, spa": ", ",
		"a@x.org; b@x.org / c@x.org; d@x.org":        "; ",
		"Drama|War / Comedy|Sci-Fi, old":             "|",
		",a,b, / ,c,d,e,":                            ",",

		"Byron, Ada / Hopper, Grace / Byron, George":                 "",
		"Lyon, France / Austin, Texas, USA / Reno, Nevada, USA":      "",
		"1,200 / 3,450,000 / $12,000.50":                             "",
		"3,14 / 1.200,50":                                            "",
		"48.85,2.35 / 51.50,-0.12":                                   "",
		`{"a":1,"b":2} / [1,2,3]`:                                    "",
		"It was late, and we had all gone home / Yes, it is so; now": "",
	} {
		if got := delimiterOf(strings.Split(values, " / ")); got != want {
			t.Errorf("%s: got %q, want %q", values, got, want)
		}
	}
}

func TestAnyListsOfTagsAreFound(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 300 {
		delimiter := []string{",", ", ", ";", "; ", "|"}[random.IntN(5)]
		values := make([]string, maxListedValues)
		tags := 5 + random.IntN(20)
		for i := range values {
			var items []string
			for _, tag := range random.Perm(tags)[:2+random.IntN(3)] {
				items = append(items, "tag "+strconv.Itoa(tag))
			}
			values[i] = strings.Join(items, delimiter)
		}
		if got := delimiterOf(values); got != delimiter {
			t.Fatalf("got %q for %q", got, values)
		}
	}
}
