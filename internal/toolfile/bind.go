package toolfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/param"
)

// Bind turns one argument or claim, nil when absent, into PostgreSQL's text input for a bind parameter.
// A nil result is NULL. An error says what is allowed, and never quotes the value.
func (p Parameter) Bind(raw json.RawMessage) ([]byte, error) {
	value, err := p.accept(raw)
	switch {
	case err != nil && len(p.Claims) > 0:
		return nil, fmt.Errorf("the token's claim for %q %w", p.Name, err)
	case err != nil:
		return nil, fmt.Errorf("argument %q %w", p.Argument, err)
	case value == nil:
		return nil, nil
	}
	return []byte(p.input(value)), nil
}

func (p Parameter) accept(raw json.RawMessage) (any, error) {
	value, err := param.Decode(raw)
	if err != nil {
		return nil, err
	}
	switch {
	case value != nil && (value != "" || p.typ == typeString):
		if value, err = p.convert(value); err != nil {
			return nil, err
		}
	case len(p.Claims) > 0:
		// Neither a default nor NULL may stand in for an identity.
		return nil, errors.New("is missing")
	case p.fallback != nil:
		value = p.fallback
	case p.required:
		return nil, fmt.Errorf("is required (type %s)", p.schema()["type"])
	default:
		return nil, nil
	}
	return value, p.check(value)
}

// emptyArray holds a form feed, which is white space in an array but not in JSON. A json placeholder therefore
// refuses it like every other array, where it would read {} as an object.
const emptyArray = "{\f}"

// IsArray reports whether Bind gives an array literal.
func (p Parameter) IsArray() bool { return p.typ == typeArray }

func (p Parameter) input(value any) string {
	switch value := value.(type) {
	case []any:
		if len(value) == 0 {
			return emptyArray
		}
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = p.element.input(item)
		}
		if p.element.typ == typeString || p.element.typ == typeMap {
			return string(param.Array(items))
		}
		return string(param.UnquotedArray(items))
	case string:
		if p.quotes == "" {
			return value
		}
		opening, closing := p.quotes[:1], p.quotes[1:]
		return opening + strings.ReplaceAll(value, closing, closing+closing) + closing
	}
	return toJSON(value)
}

// toJSON is for converted values and schemas, which always encode.
func toJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
