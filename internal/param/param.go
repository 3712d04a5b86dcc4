// Package param reads a call's JSON arguments as the types that a tool takes, and writes arrays as bind parameters.
//
// A number or a boolean may come in quotes, as models often send them. Each error continues a sentence that starts
// with the argument's name, and never quotes the value.
package param

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Decode reads one argument and keeps every digit of its numbers. One that is absent or null is nil.
func Decode(raw json.RawMessage) (value any, err error) {
	if len(raw) == 0 {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil, errors.New("is not valid JSON")
	}
	return value, nil
}

// String accepts text that PostgreSQL can take.
func String(value any) (string, error) {
	text, ok := value.(string)
	if !ok {
		return "", errors.New("must be a string")
	}
	if strings.Contains(text, "\x00") {
		return "", errors.New("must not hold a NUL character, which PostgreSQL cannot take")
	}
	return text, nil
}

// Boolean accepts true and false, and 1 and 0.
func Boolean(value any) (bool, error) {
	flag, err := strconv.ParseBool(spelling(value))
	if err != nil {
		return false, errors.New("must be true or false")
	}
	return flag, nil
}

func spelling(value any) string { return strings.TrimSpace(fmt.Sprint(value)) }
