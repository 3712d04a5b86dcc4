package auth_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pgreadonly/pgreadonly/internal/auth"
)

func TestParseKeys(t *testing.T) {
	first, second := "a:"+secret, "b:with:colons#and=more"
	want := []auth.Key{{Name: "a", Secret: secret}, {Name: "b", Secret: "with:colons#and=more"}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(first + "\r\n" + second)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"commas":   first + "," + second + ",",
		"lines":    first + "\n\n" + second + "\n",
		"Windows":  "\uFEFF# keys\r\n" + first + "\r\n" + second + "\r\n",
		"CR only":  "# keys\r" + first + "\r" + second,
		"UTF-16":   utf16,
		"comments": "  # old:aaaaaaaaaaaaaaaa, older:bbbbbbbbbbbbbbbb\n" + first + "\n" + second,
		"spaces":   " a : " + secret + " ,\t" + second + " ",
	} {
		if got, err := auth.ParseKeys("keys.txt", []byte(content)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestParseKeysRefusesWithoutQuoting(t *testing.T) {
	for content, want := range map[string]string{
		"":                                   "keys.txt holds no access key",
		"\uFEFF# a:" + secret + "\n , ":      "keys.txt holds no access key",
		"#\na:" + secret[:15]:                "keys.txt, line 2, entry 1: the key is shorter than 16",
		secret + ":swapped":                  "shorter than 16",
		secret:                               "write name:key",
		"// a:" + secret:                     "must start with a letter",
		"a:" + secret + ", #b:x" + secret:    "entry 2: the name must start with a letter",
		`a:"` + secret + `"`:                 "in quotes",
		":" + secret:                         "write name:key",
		"a:" + secret + " # mine":            "a comment needs a line",
		"a:" + secret + "é":                  "printable ASCII",
		"a:" + secret + ",b:" + secret:       "line 1, entry 2: the key is the same",
		"a:" + secret + ",a:" + secret + "x": "line 1, entry 2: the name is the same",
	} {
		_, err := auth.ParseKeys("keys.txt", []byte(content))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[:8]) {
			t.Errorf("%q: got %v, want %q and no secret", content, err, want)
		}
	}
}

func FuzzParsedKeysAuthenticate(f *testing.F) {
	f.Add([]byte("\uFEFF# c\r\na:" + secret + ", b : x" + secret))
	f.Fuzz(func(t *testing.T, content []byte) {
		parsed, err := auth.ParseKeys("fuzz", content)
		if err != nil {
			return
		}
		a := build(t, auth.Config{Keys: parsed})
		for _, key := range parsed {
			admitted(t, a, bearer(key.Secret), key.Name)
		}
	})
}

func TestAccessKeys(t *testing.T) {
	a := build(t, auth.Config{Keys: keys})
	for _, key := range keys {
		admitted(t, a, bearer(key.Secret), key.Name)
		admitted(t, a, request("Authorization", "bearer  "+key.Secret), key.Name)
		admitted(t, a, request("X-Api-Key", key.Secret), key.Name)
	}
	admitted(t, a, request("X-Api-Key", secret, "Authorization", "Basic Z2F0ZXdheQ=="), "ci")

	for _, wrong := range []string{secret[:15], secret + "0", strings.ToUpper(secret), "ci:" + secret} {
		refused(t, a, bearer(wrong), 401, "not one of")
		refused(t, a, request("X-Api-Key", wrong), 401, "not one of")
	}
	refused(t, a, bearer(""), 401, "")
	refused(t, a, request("Authorization", secret), 401, "Authorization: Bearer")
	refused(t, a, request("Authorization", "Basic "+secret), 401, "Authorization: Bearer")
	if got := refused(t, a, request(), 401, "required").Header().Get("WWW-Authenticate"); got != `Bearer realm="pgreadonly"` {
		t.Errorf("challenge %s", got)
	}
}
