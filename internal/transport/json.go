package transport

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pgreadonly/pgreadonly/internal/jsonstring"
)

// errSyntax stands for the decoder's own errors, which quote the input.
var errSyntax = errors.New("not valid JSON")

// A decoder reads JSON that is in memory, without copying it.
type decoder struct {
	jsontext.Decoder
	unread bytes.Buffer
}

var (
	decoders = sync.Pool{New: func() any { return new(decoder) }}
	// Looking for duplicates among all names would take memory for each. readObject looks among those that it reads.
	lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

func newDecoder(input []byte) *decoder {
	d := decoders.Get().(*decoder)
	d.reset(input)
	return d
}

func (d *decoder) reset(input []byte) {
	d.unread = *bytes.NewBuffer(input)
	d.Reset(&d.unread, lenient...)
}

func (d *decoder) release() {
	d.reset(nil)
	decoders.Put(d)
}

// elements yields the values in an array, or the names and values in an object alternately, as parts of the input.
func elements(container jsontext.Value) iter.Seq2[jsontext.Value, error] {
	return func(yield func(jsontext.Value, error) bool) {
		d := newDecoder(container)
		defer d.release()
		_, err := d.ReadToken()
		for err == nil && d.PeekKind() != ']' && d.PeekKind() != '}' {
			var value jsontext.Value
			if value, err = d.ReadValue(); err == nil {
				if end := int(d.InputOffset()); !yield(container[end-len(value):end:end], nil) {
					return
				}
			}
		}
		if err == nil {
			_, err = d.ReadToken()
		}
		if err != nil || int(d.InputOffset()) != len(container) {
			yield(nil, errSyntax)
		}
	}
}

// A member says where to put the value of one name.
type member struct {
	name  string
	value *jsontext.Value
}

// readObject finds the wanted members, and skips the others. It refuses a name that comes twice or in another letter
// case, since a gateway in front might then have read a different message.
func readObject(object jsontext.Value, wanted ...member) (problem error) {
	if object.Kind() != '{' {
		if !object.IsValid(lenient...) {
			return errSyntax
		}
		return errors.New("a JSON object is expected")
	}
	name, isName := "", true
	for value, err := range elements(object) {
		if err != nil {
			return err
		}
		if isName = !isName; !isName {
			name = textOf(value)
			continue
		}
		for _, m := range wanted {
			switch {
			case name == m.name && *m.value == nil:
				*m.value = value
			case problem == nil && strings.EqualFold(name, m.name):
				problem = errors.New("the member " + m.name + " must come once, in just that spelling")
			}
		}
	}
	return problem
}

// textOf returns a JSON string's text, and "" for any other value.
func textOf(value jsontext.Value) string {
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), value) // Invalid UTF-8 is replaced.
	return string(text)
}

// appendString appends text as a JSON string, with invalid UTF-8 replaced.
func appendString(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	return jsonstring.Append(out, text)
}

// escapeLineBreaks escapes the characters that JSON allows in a string, but that some clients take for a line's end.
func escapeLineBreaks(encoded []byte) []byte {
	for _, r := range "\u0085\u2028\u2029" {
		if bytes.Contains(encoded, []byte(string(r))) {
			encoded = bytes.ReplaceAll(encoded, []byte(string(r)), fmt.Appendf(nil, `\u%04x`, r))
		}
	}
	return encoded
}

// shorten cuts a client's text to what an error or a log line may repeat of it.
func shorten(text string) string { return fmt.Sprintf("%.100s", text) }
