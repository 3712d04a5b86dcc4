package db

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/jsonstring"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// IsSecretKey reports whether the value of a JSON object's key looks like a secret.
func IsSecretKey(key string, value []byte) bool {
	typeName := "text"
	switch first := value[0]; {
	case first == 't' || first == 'f' || first == 'n':
		return false
	case first == '-' || '0' <= first && first <= '9':
		typeName = "bigint"
	}
	return secret.Looks(key, typeName)
}

var quotedKey = lazy.Regexp(`"([^"\\]+)["\\]*"\s*(?::|=>)\s*(\S)`)

// HoldsKey finds a key in what maskKeys cannot take apart: an hstore, or JSON that is quoted inside another value.
func HoldsKey(text []byte, is func(key string, value []byte) bool) bool {
	return slices.ContainsFunc(quotedKey().FindAllSubmatch(text, -1), func(match [][]byte) bool { return is(string(match[1]), match[2]) })
}

// rowSubstitute masks JSON that was made from a whole row. A value that has been parted from its key may be any column's.
func rowSubstitute(hides func(key string, value []byte) bool) substitute {
	mask := maskSubstitute(hides)
	return func(value []byte, row [][]byte) ([]byte, replacement) {
		if rest := bytes.TrimLeft(value, "[], \n"); len(rest) > 0 && rest[0] != '{' && string(bytes.TrimRight(rest, "]")) != "null" {
			return hide(value, row)
		}
		return mask(value, row)
	}
}

func maskSubstitute(hides func(key string, value []byte) bool) substitute {
	return func(value []byte, _ [][]byte) ([]byte, replacement) {
		if !bytes.Contains(value, []byte(`"`)) {
			return nil, kept
		}
		switch document, changed := maskKeys(value, hides); {
		case !changed:
			return nil, kept
		case bytes.HasSuffix(document, []byte(CutMark)):
			return document, hidden
		default:
			return document, masked
		}
	}
}

// maskKeys hides the values of some keys at any depth of a JSON document. hides gets the text from the value on.
// If the document is changed and was cut short, the result ends in CutMark.
func maskKeys(document []byte, hides func(key string, value []byte) bool) (_ []byte, changed bool) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var out []byte
	for copied, depth := 0, 0; ; {
		token, err := decoder.Token()
		switch {
		case err != nil && out == nil:
			return document, false
		case errors.Is(err, io.EOF) && depth == 0:
			return append(out, document[copied:]...), true
		case err != nil:
			return append(append(out, document[copied:]...), CutMark...), true
		case token == json.Delim('{') || token == json.Delim('['):
			depth++
		case token == json.Delim('}') || token == json.Delim(']'):
			depth--
		}
		key, isString := token.(string)
		rest, isKey := bytes.CutPrefix(bytes.TrimLeft(document[decoder.InputOffset():], " \t\r\n"), []byte(":"))
		if rest = bytes.TrimLeft(rest, " \t\r\n"); isString && isKey && len(rest) > 0 && hides(key, rest) {
			out = jsonstring.Append(append(out, document[copied:len(document)-len(rest)]...), secret.Placeholder)
			if decoder.Decode(new(json.RawMessage)) != nil {
				return append(out, CutMark...), true
			}
			copied = int(decoder.InputOffset())
		}
	}
}
