// Package secret tells which columns look like credentials or card and national ID numbers.
package secret

import (
	"slices"
	"strings"
)

// Placeholder stands for a hidden value.
const Placeholder = "[hidden]"

// Looks reports whether a column seems to hold a secret. The type is as format_type prints it;
// one that is unknown or empty counts as text.
func Looks(column, typeName string) bool {
	var buffer [128]byte
	spelled := words(buffer[:0], column)
	if !hasStem(spelled) {
		return false
	}
	name, match := string(spelled), compiled()
	base, _, _ := strings.Cut(typeName, "(")
	firstWord, _, _ := strings.Cut(strings.TrimSuffix(base, "[]"), " ")
	switch {
	case slices.Contains(terms()["plain_type"], firstWord):
		return false
	case slices.Contains(terms()["number_type"], firstWord) && !match.number.MatchString(name):
		return false
	}
	return (match.ending.MatchString(name) || match.anywhere.MatchString(name) && !match.detail.MatchString(name)) &&
		!match.ordinary.MatchString(name)
}

// Filter hides the columns that look secret, but for those that an operator has named.
type Filter struct {
	// Shown holds names of one to three parts: column, table.column or schema.table.column.
	Shown [][]string
}

// Hides reports whether a column's values are withheld. The schema and the table are empty where unknown.
func (f Filter) Hides(schema, table, column, typeName string) bool {
	full := []string{schema, table, column}
	return Looks(column, typeName) && !slices.ContainsFunc(f.Shown, func(name []string) bool {
		return slices.EqualFunc(name, full[len(full)-len(name):], strings.EqualFold)
	})
}
