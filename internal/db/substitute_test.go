package db

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/secret"
)

func TestASampleMasksKeysInJSONKeptAsText(t *testing.T) {
	const document = `{"a": [{"apiKey" : {"x": 1}}, "token"], "has_password": true, "token": "t"}`
	mask := sampleSubstitute(secret.Filter{Shown: [][]string{{"token"}}}, &Type{Name: "text"}, false)
	if got, _ := mask([]byte(document), nil); string(got) != strings.Replace(document, `{"x": 1}`, `"[hidden]"`, 1) {
		t.Errorf("got %s", got)
	}
	if _, why := mask([]byte(`He said "token": no`), nil); why != kept {
		t.Error("prose was changed")
	}
}

func randomDocument(random *rand.Rand, depth int) any {
	switch kind := random.IntN(4); {
	case depth == 0 || kind == 0:
		return []any{`a "password": b`, 1.5, nil}[random.IntN(3)]
	case kind == 1:
		return []any{randomDocument(random, depth-1), randomDocument(random, depth-1)}
	case kind == 2:
		return map[string]any{"password": []any{"S3CRET", randomDocument(random, depth-1)}, "z": randomDocument(random, depth-1)}
	}
	return map[string]any{"a": randomDocument(random, depth-1)}
}

func TestNoPrefixOfADocumentKeepsASecret(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		document, _ := json.Marshal(randomDocument(random, 4))
		for end := range len(document) + 1 {
			got, changed := maskKeys(document[:end], IsSecretKey)
			whole := end == len(document)
			if strings.Contains(string(got), "S3") || whole && !json.Valid(got) || changed && strings.HasSuffix(string(got), CutMark) == whole {
				t.Fatalf("%s became %s", document[:end], got)
			}
		}
	}
}
