// Package setup holds the psql script that makes a read-only role, runs it without psql, and removes the role.
package setup

import (
	_ "embed"
	"strings"
)

// DefaultRole is the role that Script makes unless it is told another.
const DefaultRole = "xpert_readonly"

// Script is readonly-setup.sql. It is one file with no includes, so that it can be piped into psql.
//
//go:embed readonly-setup.sql
var Script string

// Part returns the text that Script holds between the quotes $tag$. Through it the server and doctor judge by the
// script's own list and queries.
func Part(tag string) string { return strings.SplitN(Script, "$"+tag+"$", 3)[1] }
