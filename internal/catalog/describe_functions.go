package catalog

import (
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
)

var describeFunctionsQuery = query("describe_functions")

// FunctionDescription is one signature of a function that the role may call.
type FunctionDescription struct {
	OID          uint32
	Schema, Name string
	OnSearchPath bool
	SQL          string
	// Kind is "aggregate", "window" or empty.
	Kind                       string
	Arguments, Result, Comment string
}

func (l *nameList) functions(found *[]FunctionDescription) db.Read {
	return db.Into(found, describeFunctionsQuery(), db.Array(l.lowered()))
}

// functionsNamed returns the signatures that the first fitting reading of a name gives. PostgreSQL's own functions
// count only with their schema, or a missing table such as "user" or "log" would pass for one.
func functionsNamed(written, schema string, all []FunctionDescription) []FunctionDescription {
	for _, equal := range []func(a, b string) bool{exactly, strings.EqualFold} {
		for _, r := range readingsOf(written, schema) {
			matches := slices.DeleteFunc(slices.Clone(all), func(f FunctionDescription) bool {
				return !equal(f.Name, r.table) || !equal(f.Schema, r.schema) && (r.schema != "" || f.Schema == "pg_catalog")
			})
			if len(matches) > 0 {
				return matches
			}
		}
	}
	return nil
}
