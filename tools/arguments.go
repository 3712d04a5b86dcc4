package tools

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/pgreadonly/pgreadonly/internal/param"
)

// arguments reads a call's arguments leniently. A handler reads all that it takes, then checks problem once.
type arguments struct {
	values  map[string]json.RawMessage
	problem error
}

// synonyms are the names by which models plainly mean an argument. The declarations leave them out, to stay short.
var synonyms = map[string][]string{
	"sql":         {"query", "statement"},
	"search":      {"query", "question", "table", "table_name"},
	"table_name":  {"table", "tableName", "tables", "table_names", "name"},
	"schema_name": {"schema", "schemaName"},
	"row_limit":   {"limit", "rowLimit", "max_rows"},
}

func parseArguments(raw json.RawMessage) (a arguments) {
	if len(raw) > 0 && json.Unmarshal(raw, &a.values) != nil {
		a.problem = errors.New("The arguments must be a JSON object.")
	}
	return a
}

func argumentError(name, problem string) error { return fmt.Errorf("Argument %s %s.", name, problem) }

func (a *arguments) reject(name, problem string) {
	if a.problem == nil {
		a.problem = argumentError(name, problem)
	}
}

// readArgument returns the fallback for an argument that is absent, null or "". Its own name wins over a synonym.
func readArgument[T any](a *arguments, name string, as func(any) (T, error), fallback T) T {
	for _, key := range append([]string{name}, synonyms[name]...) {
		value, err := param.Decode(a.values[key])
		if err == nil && (value == nil || value == "") {
			continue
		}
		if err == nil {
			fallback, err = as(value)
		}
		if err != nil {
			a.reject(key, err.Error())
		}
		break
	}
	return fallback
}

func (a *arguments) text(name string) string { return readArgument(a, name, param.String, "") }

func (a *arguments) requiredText(name string) string {
	text := a.text(name)
	if text == "" {
		a.reject(name, "is required")
	}
	return text
}

func (a *arguments) integer(name string, fallback int) int {
	return readArgument(a, name, param.Count, fallback)
}

func (a *arguments) boolean(name string) bool { return readArgument(a, name, param.Boolean, false) }

func (a *arguments) refuse(advice string, names ...string) {
	for _, name := range names {
		readArgument(a, name, func(any) (any, error) { return nil, errors.New("does not exist; " + advice) }, nil)
	}
}
