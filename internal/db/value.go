package db

import (
	"bytes"
	"encoding/json"

	"github.com/pgreadonly/pgreadonly/internal/jsonstring"
)

// form is the way that a type's text becomes JSON.
type form uint8

const (
	textForm form = iota
	booleanForm
	decimalForm
	floatForm
	documentForm
	arrayForm
)

// AppendJSON appends a value, given in PostgreSQL's text or nil for NULL, without losing a digit.
func (t *Type) AppendJSON(dst, text []byte) []byte {
	if text == nil {
		return append(dst, "null"...)
	}
	switch t.form {
	case booleanForm:
		if text[0] == 't' {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	case decimalForm, floatForm:
		if isFinite(text) && (t.form == floatForm || survivesFloat64(text)) {
			return append(dst, text...)
		}
	case documentForm:
		compacted := bytes.NewBuffer(dst)
		if json.Compact(compacted, text) == nil { // It fails only past 10,000 levels, where clients would too.
			return compacted.Bytes()
		}
	case arrayForm:
		return t.appendArray(dst, text)
	}
	return jsonstring.Append(dst, text)
}

// AppendCut is AppendJSON, except that text longer than limit characters becomes a string that ends in CutMark.
func (t *Type) AppendCut(dst, text []byte, limit int) (_ []byte, cut bool) {
	end := prefixLength(text, limit)
	if end == len(text) {
		return t.AppendJSON(dst, text), false
	}
	dst = jsonstring.Append(dst, text[:end])
	return append(dst[:len(dst)-1], CutMark+`"`...), true
}

// isFinite tells a number from NaN, Infinity and -Infinity.
func isFinite(number []byte) bool { return number[len(number)-1] <= '9' }

// survivesFloat64 reports whether a client that parses the decimal into a float64 gets every digit back.
// Zeros that end a fraction are no loss.
func survivesFloat64(decimal []byte) bool {
	const exactDigits, smallestExponent = 15, 307
	if len(decimal) <= exactDigits {
		return true
	}
	if bytes.IndexByte(decimal, '.') >= 0 {
		decimal = bytes.TrimRight(decimal, "0")
	}
	significant := bytes.TrimLeft(decimal, "-0.")
	zerosAfterPoint := len(bytes.TrimPrefix(decimal, []byte("-"))) - len("0.") - len(significant)
	digits := len(significant) - bytes.Count(significant, []byte("."))
	return digits == 0 || digits <= exactDigits && zerosAfterPoint < smallestExponent
}

// appendArray converts array_out's text. Lower bounds, as in [0:1]={1,2}, have no place in JSON.
func (t *Type) appendArray(dst, text []byte) []byte {
	var unquoted []byte
	for i := bytes.IndexByte(text, '{'); i < len(text); {
		start := i
		i++
		switch text[start] {
		case '{':
			dst = append(dst, '[')
		case '}':
			dst = append(dst, ']')
		case t.delimiter:
			dst = append(dst, ',')
		case '"':
			for unquoted = unquoted[:0]; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
				unquoted = append(unquoted, text[i])
			}
			i++
			if unquoted == nil {
				unquoted = []byte{}
			}
			dst = t.element.AppendJSON(dst, unquoted)
		default:
			for text[i] != t.delimiter && text[i] != '}' {
				i++
			}
			element := text[start:i]
			if string(element) == "NULL" {
				element = nil
			}
			dst = t.element.AppendJSON(dst, element)
		}
	}
	return dst
}
