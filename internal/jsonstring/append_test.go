package jsonstring

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func check(t *testing.T, text string) {
	t.Helper()
	quoted, found := strings.CutPrefix(string(Append([]byte("kept"), text)), "kept")
	var back string
	if err := json.Unmarshal([]byte(quoted), &back); !found || err != nil || back != text || quoted != string(Append(nil, []byte(text))) {
		t.Fatalf("%q became %s (%v)", text, quoted, err)
	}
}

func TestEveryPairOfCharactersAtEveryPlaceInAWord(t *testing.T) {
	for first := range rune(0x100) {
		for _, second := range "\x00\x1f !\"#[\\]\x7f\u0080¢Ü€😀" {
			for place := range 10 {
				check(t, strings.Repeat("a", place)+string(first)+string(second)+"bcdefg")
			}
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add("")
	f.Add("a \"quoted\" line\n\tand a \\")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			check(t, text)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	rows := strings.Repeat(`[1,"ACADEMY DINOSAUR","A Epic Drama of a Feminist And a Mad Scientist",2006,"0.99",["Trailers"]],`, 2000)
	b.SetBytes(int64(len(rows)))
	var out []byte
	for b.Loop() {
		out = Append(out[:0], rows)
	}
}
