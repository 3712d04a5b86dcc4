package db

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/jsonstring"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// A substitute returns what to show in the place of a value, and why. With kept, the value stands.
type substitute func(value []byte, row [][]byte) ([]byte, replacement)

type replacement uint8

const (
	kept replacement = iota
	// hidden and abbreviated come with a string, and masked with a JSON document.
	hidden
	abbreviated
	masked
)

type placedSubstitute struct {
	place int
	substitute
}

// substituted returns the row to show, and the types to show it by.
func (r *Result) substituted(row [][]byte) ([][]byte, []*Type) {
	values, types := slices.Clone(row), slices.Clone(r.Types)
	for _, s := range r.substitutes {
		text, why := s.substitute(row[s.place], row)
		if why == kept {
			continue
		}
		if values[s.place] = text; why != masked {
			types[s.place] = &Type{}
		}
		names := &r.Hidden
		if why == abbreviated {
			names = &r.Abbreviated
		}
		if name := r.Columns[s.place]; !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
	}
	return values, types
}

// hide lets a NULL show, as any count would tell it.
func hide(value []byte, _ [][]byte) ([]byte, replacement) {
	if value == nil {
		return nil, kept
	}
	return []byte(secret.Placeholder), hidden
}

// sampleSubstitute also looks into JSON, which applications often keep in a text column.
func sampleSubstitute(filter secret.Filter, t *Type, isHidden bool) substitute {
	switch {
	case isHidden:
		return func([]byte, [][]byte) ([]byte, replacement) { return hide([]byte{}, nil) }
	case t.form == documentForm || t.baseName() == "text" || t.baseName() == "character varying":
		return maskSubstitute(func(key string, value []byte) bool {
			return IsSecretKey(key, value) && filter.Hides("", "", key, "text")
		})
	}
	return nil
}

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
		switch document, changed := MaskKeys(value, hides); {
		case !changed:
			return nil, kept
		case bytes.HasSuffix(document, []byte(CutMark)):
			return document, hidden
		default:
			return document, masked
		}
	}
}

// MaskKeys hides the values of some keys at any depth of a JSON document. hides gets the text from the value on.
// If the document is changed and was cut short, the result ends in CutMark.
func MaskKeys(document []byte, hides func(key string, value []byte) bool) (_ []byte, changed bool) {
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

const (
	// An extension's vector is abbreviated beyond maxWholeVector elements, and a stored array of floats from minEmbedding.
	maxWholeVector = 16
	minEmbedding   = 128
	shownElements  = 3
)

func embeddingSubstitute(t *Type, stored bool) substitute {
	least := minEmbedding
	switch name := t.baseName(); name[strings.LastIndexByte(name, '.')+1:] {
	case "vector", "halfvec", "sparsevec":
		least = maxWholeVector + 1
	case "real[]", "double precision[]":
		if !stored {
			return nil
		}
	default:
		return nil
	}
	return func(value []byte, _ [][]byte) ([]byte, replacement) {
		// A sample reads only the start of a long value.
		elements, whole := bytes.Count(value, []byte(","))+1, value == nil || bytes.ContainsAny(value[1:], "]}")
		if elements <= shownElements || whole && elements < least {
			return nil, kept
		}
		start := value[:len(value)-len(bytes.SplitN(value, []byte(","), shownElements+1)[shownElements])]
		if !whole {
			return fmt.Appendf(nil, "%s%s", start, CutMark), abbreviated
		}
		return fmt.Appendf(nil, "%d values: %s%s", elements, start, CutMark), abbreviated
	}
}
