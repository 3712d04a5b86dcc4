package db

import (
	"strconv"

	"github.com/pgreadonly/pgreadonly/internal/param"
)

// Integer writes a bind parameter in PostgreSQL's text form.
func Integer(n int64) []byte { return strconv.AppendInt(nil, n, 10) }

// Boolean writes a bind parameter likewise.
func Boolean(value bool) []byte { return strconv.AppendBool(nil, value) }

// Text writes a bind parameter that is never NULL.
func Text(s string) []byte { return append([]byte{}, s...) }

// Array writes a one-dimensional array as a bind parameter.
func Array(elements []string) []byte { return param.Array(elements) }

// OIDs writes an oid[] as a bind parameter.
func OIDs(oids []uint32) []byte {
	elements := make([]string, len(oids))
	for i, oid := range oids {
		elements[i] = strconv.FormatUint(uint64(oid), 10)
	}
	return param.UnquotedArray(elements)
}
