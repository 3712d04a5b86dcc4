package main

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/kelseyhightower/envconfig"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/setup"
)

// address is a database's address in separate variables. The fields have no envconfig tags, since a tag would
// also read the bare PORT and USER.
type address struct {
	Host, Port, Database, User, Password string
	// QueryParams, as in a URL, is one of Toolbox's variables.
	QueryParams string `split_words:"true"`
}

func readAddress(prefix string) (a address) {
	envconfig.MustProcess(prefix, &a) // Only parsing can fail, and these are all strings.
	return a
}

func (a address) holdsMoreThanPassword() bool { return a != address{Password: a.Password} }

func (a address) connString() string {
	return connstring.Build(map[string]string{
		"host":     cmp.Or(a.Host, "127.0.0.1"),
		"port":     cmp.Or(a.Port, "5432"),
		"dbname":   cmp.Or(a.Database, "pagila"),
		"user":     cmp.Or(a.User, setup.DefaultRole),
		"password": a.Password,
	}) + "&" + strings.TrimPrefix(a.QueryParams, "?")
}

const ownPrefix = "READONLY_POSTGRES"

var errNoDatabase = errors.New(`no database is set. Give one of these:
  a URL argument            pgreadonly postgres://xpert_readonly@HOST/DATABASE
  READONLY_POSTGRES_URL     or READONLY_POSTGRES_HOST, _PORT, _DATABASE, _USER, _PASSWORD
  DATABASE_URL              or libpq's PG* variables
  --config tools.yaml
To make a read-only role: pgreadonly setup ADMIN_URL
To try it with no database: pgreadonly demo`)

// ownDatabase returns the database that was named for this program in particular, or "".
func (s *settings) ownDatabase() string {
	if len(s.arguments) > 0 {
		return s.arguments[0]
	}
	if own := os.Getenv(ownPrefix + "_URL"); own != "" {
		return own
	}
	if own := readAddress(ownPrefix); own.holdsMoreThanPassword() {
		return own.connString()
	}
	if toolbox := readAddress("POSTGRES"); s.prebuilt != "" && toolbox.Database != "" {
		return toolbox.connString()
	}
	return ""
}

// sharedDatabase returns the database that the environment names for any program. For PG*, pgx reads the rest.
func sharedDatabase() (connString string, found bool) {
	connString = os.Getenv("DATABASE_URL")
	return connString, connString != "" || slices.ContainsFunc([]string{"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"},
		func(variable string) bool { return os.Getenv(variable) != "" })
}

// database returns the connection string for the five tools, when no file gives a source.
func (s *settings) database() (string, error) {
	if own := s.ownDatabase(); own != "" {
		return own, nil
	}
	if shared, found := sharedDatabase(); found {
		return shared, nil
	}
	if own := readAddress(ownPrefix); own.Password != "" {
		return own.connString(), nil
	}
	return "", errNoDatabase
}

// checkArguments makes sure that what is left of the command line is at most one database, and settles which
// config file applies.
func (s *settings) checkArguments() error {
	switch {
	case len(s.arguments) > 0 && !connstring.Resembles(s.arguments[0]):
		// It may be a mistyped URL, so it is not repeated.
		return errors.New("the argument is neither a command (demo, setup, doctor, invoke, plugin) nor a database such as " +
			"postgres://USER@HOST/DATABASE; see pgreadonly --help")
	case len(s.arguments) > 1:
		return errors.New("only one database may be given; put a key=value string in quotes")
	case s.service.ConfigFile != "" || s.prebuilt != "" || s.ownDatabase() != "":
		return nil
	}
	// Toolbox reads this file when it is given no flag.
	const implied = "tools.yaml"
	if _, err := os.Stat(implied); err == nil {
		if _, found := sharedDatabase(); found {
			return errors.New("both ./tools.yaml and DATABASE_URL or PG* are here: pass --config tools.yaml to serve the file, " +
				"or --prebuilt postgres to serve the five tools")
		}
		s.service.ConfigFile = implied
	}
	return nil
}
