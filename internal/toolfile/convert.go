package toolfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/param"
)

// maxDigits bounds the numbers of one value together, since each 1e999 grows to a kilobyte.
const maxDigits = 8 << 20

type conversion struct{ digits int }

// convert gives a decoded JSON value the parameter's type: a string, json.Number, bool, []any or map[string]any.
// Its error continues a sentence that starts with the value's name, and never quotes the value.
func (p Parameter) convert(value any) (any, error) {
	return new(conversion).value(&p, value)
}

func (c *conversion) value(p *Parameter, value any) (any, error) {
	switch p.typ {
	case typeString:
		return param.String(value)
	case typeInteger:
		return c.count(param.Integer(value))
	case typeFloat:
		return c.count(param.Number(value))
	case typeBoolean:
		return param.Boolean(value)
	case typeArray:
		return c.items(p.element, value)
	case typeMap:
		return c.values(p.element, value)
	}
	switch value.(type) {
	case string:
		return param.String(value)
	case json.Number:
		return c.count(param.Number(value))
	case []any:
		return c.items(p, value)
	case map[string]any:
		return c.values(p, value)
	}
	return value, nil
}

// count passes a number on, unless it takes the conversion over maxDigits.
func (c *conversion) count(number json.Number, err error) (json.Number, error) {
	if c.digits += len(number); c.digits > maxDigits {
		return "", fmt.Errorf("is over the limit of %d digits in all; send fewer numbers", maxDigits)
	}
	return number, err
}

func (c *conversion) items(element *Parameter, value any) ([]any, error) {
	items, ok := value.([]any)
	if !ok {
		return nil, errors.New("must be an array")
	}
	converted := make([]any, len(items))
	for i, item := range items {
		var err error
		if converted[i], err = c.value(element, item); err != nil {
			return nil, fmt.Errorf("item %d %w", i+1, err)
		}
	}
	return converted, nil
}

func (c *conversion) values(element *Parameter, value any) (map[string]any, error) {
	values, ok := value.(map[string]any)
	if !ok {
		return nil, errors.New("must be an object")
	}
	converted := make(map[string]any, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		_, err := param.String(key)
		if err != nil {
			return nil, err
		}
		if converted[key], err = c.value(element, values[key]); err != nil {
			return nil, fmt.Errorf("has a value that %w", err)
		}
	}
	return converted, nil
}
