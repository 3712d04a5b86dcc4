package secret

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pgreadonly/pgreadonly/setup"
)

// terms holds the setup script's list by heading. The heading "number" gathers the terms marked with #.
var terms = sync.OnceValue(func() map[string][]string {
	terms := map[string][]string{}
	for line := range strings.Lines(setup.Part("secret_names")) {
		heading, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		for marked := range strings.FieldsSeq(rest) {
			term, isNumber := strings.CutPrefix(marked, "#")
			terms[heading] = append(terms[heading], term)
			if isNumber {
				terms["number"] = append(terms["number"], term)
			}
		}
	}
	return terms
})

// patterns match names as words spells them. The script builds the same ones in SQL.
type patterns struct{ anywhere, detail, ending, number, ordinary *regexp.Regexp }

var compiled = sync.OnceValue(func() patterns {
	compile := func(pattern string) *regexp.Regexp {
		for heading, list := range terms() {
			pattern = strings.ReplaceAll(pattern, "<"+heading+">", "(?:"+strings.ReplaceAll(strings.Join(list, "|"), "_", "_?")+")")
		}
		return regexp.MustCompile(pattern)
	}
	return patterns{
		anywhere: compile(`<anywhere>`),
		detail:   compile(`<anywhere>s?(.*_)?<detail>+s?_`),
		ending:   compile(`(<anywhere>|<ending>|_<word>|^_(<form>_)*<alone>)(_?<form>)*_$`),
		number:   compile(`<number>(_?<form>)*_$`),
		ordinary: compile(`_<question>(_|<anywhere>|<ending>)|_<except>_$`),
	}
})

// stems holds the terms that can make a name secret by their first two bytes, without their inner underscores.
var stems = sync.OnceValue(func() *[32][32][]string {
	var stems [32][32][]string
	for heading, start := range map[string]string{"anywhere": "", "ending": "", "word": "_", "alone": "_"} {
		for _, term := range terms()[heading] {
			stem := start + strings.ReplaceAll(term, "_", "")
			stems[stem[0]%32][stem[1]%32] = append(stems[stem[0]%32][stem[1]%32], stem[2:])
		}
	}
	return &stems
})

// hasStem spares nearly every ordinary name the regular expressions.
func hasStem(name []byte) bool {
	byStart := stems()
	for i := 2; i < len(name); i++ {
		for _, stem := range byStart[name[i-2]%32][name[i-1]%32] {
			if startsWith(name[i:], stem) {
				return true
			}
		}
	}
	return false
}

// startsWith disregards the name's underscores.
func startsWith(name []byte, stem string) bool {
	for _, c := range name {
		switch {
		case stem == "":
			return true
		case c == stem[0]:
			stem = stem[1:]
		case c != '_':
			return false
		}
	}
	return stem == ""
}

// words appends a name's runs of ASCII letters in lower case, between underscores: "userAPIKey2" gives "_user_api_key_".
func words(to []byte, name string) []byte {
	upper := func(i int) bool { return 'A' <= name[i] && name[i] <= 'Z' }
	lower := func(i int) bool { return i >= 0 && i < len(name) && 'a' <= name[i] && name[i] <= 'z' }
	inWord := false
	for i := range len(name) {
		letter := lower(i) || upper(i)
		if letter && (!inWord || upper(i) && (lower(i-1) || lower(i+1))) {
			to = append(to, '_')
		}
		if letter {
			to = append(to, name[i]|0x20)
		}
		inWord = letter
	}
	return append(to, '_')
}
