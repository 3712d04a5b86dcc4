package main

import (
	"os"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

var databaseVariable = lazy.Regexp(`^(DATABASE_URL|(READONLY_)?POSTGRES_\w+|PG[A-Z]+|PGCONNECT_TIMEOUT)$`)

// tidyEnvironment takes off the quotes and line ends that docker's --env-file and the like leave on a value. It changes
// the variables themselves, because pgx and a config file read them too.
func tidyEnvironment() {
	for _, variable := range os.Environ() {
		switch name, value, _ := strings.Cut(variable, "="); {
		case !databaseVariable().MatchString(name):
		case strings.HasSuffix(name, "PASSWORD"): // Quotes and spaces may be part of it.
			_ = os.Setenv(name, strings.TrimRight(value, "\r\n"))
		default:
			_ = os.Setenv(name, connstring.Unquote(value))
		}
	}
}
