package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAListHasFewReadingsWhateverItHolds(t *testing.T) {
	const maxReadings = 5000
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		pieces := make([]string, 1+r.IntN(maxCommas))
		for i := range pieces {
			for range r.IntN(1 + int(seed%36)) {
				pieces[i] += []string{".", "a.", "B", `"`, " "}[r.IntN(5)]
			}
		}
		list, err := parseNameList(strings.Join(pieces, ","), "")
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		readings := 0
		for _, runs := range list.runs {
			for _, run := range runs {
				readings += len(run)
			}
		}
		if readings > maxReadings {
			t.Errorf("seed %d: %d readings", seed, readings)
		}
	}
}

func TestUnindentKeepsQuotedTextAsItIs(t *testing.T) {
	const query = " SELECT 'it''s  \"so' AS \"a  'b\",\n    2\n   FROM t;"
	if got, want := unindent(query), `SELECT 'it''s  "so' AS "a  'b", 2 FROM t;`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
