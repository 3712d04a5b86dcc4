package param

import "strings"

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Array writes texts as a one-dimensional PostgreSQL array.
func Array(texts []string) []byte {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = `"` + arrayEscapes.Replace(text) + `"`
	}
	return UnquotedArray(quoted)
}

// UnquotedArray is Array for elements that need no quotes: numbers, booleans and other arrays.
func UnquotedArray(elements []string) []byte {
	return []byte("{" + strings.Join(elements, ",") + "}")
}
