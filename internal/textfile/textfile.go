// Package textfile reads text as editors and shells save it: in UTF-8, or in UTF-16 with a byte order mark.
package textfile

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader gives the text in UTF-8, without a byte order mark. Text that has no mark is passed on as it is.
func NewReader(from io.Reader) io.Reader {
	return transform.NewReader(from, unicode.BOMOverride(transform.Nop))
}

// Read returns all of the text, with "\n" for each kind of line end.
func Read(from io.Reader) (string, error) {
	content, err := io.ReadAll(NewReader(from))
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content)), err
}
