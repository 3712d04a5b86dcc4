// Package connstring reads a database's address, and never repeats text that it could not parse.
package connstring

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

var (
	// strayAt finds an "@" past the place where a URL's password must end. Part of such a password would be taken for
	// the host or the database, and so be sent to a resolver and shown in errors.
	strayAt = regexp.MustCompile(`(?s)^postgres(ql)?://[^/@]*[/@].*@`)
	// freeText finds the parameters in which an "@" is ordinary.
	freeText = regexp.MustCompile(`[?&](user|password|dbname|host|application_name|options|passfile|ssl[a-z]+)=[^&]*`)
)

const encodingHint = "in a URL, write @ # / % ? in the password as %40 %23 %2F %25 %3F, or set READONLY_POSTGRES_PASSWORD"

// Address says where a database is and how to log in.
type Address struct {
	// Pool is a template, which each pool copies.
	Pool *pgxpool.Config
	// SearchPath, unless empty, is the search_path of every transaction.
	SearchPath string
}

// Parse reads a URL or a libpq keyword string. The password applies when the text and libpq's other sources give none.
func Parse(text, password string) (Address, error) {
	config, err := parseConnString(text)
	if err != nil {
		return Address{}, err
	}
	config.ConnConfig.Password = cmp.Or(config.ConnConfig.Password, password)
	return Address{Pool: config}, nil
}

// parseConnString never quotes the text in its error, because a malformed one hides its password anywhere.
func parseConnString(text string) (*pgxpool.Config, error) {
	if strayAt.MatchString(freeText.ReplaceAllString(text, "")) {
		return nil, errors.New("the database URL is ambiguous: " + encodingHint)
	}
	config, err := pgxpool.ParseConfig(text)
	parseErr, malformed := errors.AsType[*pgconn.ParseConfigError](err)
	if !malformed {
		return config, err
	}
	parseErr.ConnString = ""
	_, problem, _ := strings.Cut(parseErr.Error(), ": ")
	if strings.HasPrefix(problem, "failed to parse") || strings.HasPrefix(problem, "invalid port") {
		return nil, errors.New("the database address is not a valid postgres:// URL or key=value string: " + encodingHint)
	}
	return nil, fmt.Errorf("the database address is not usable: %s", problem)
}

// Database returns the database's name. As in libpq, it is the role's unless one was given.
func (a Address) Database() string { return cmp.Or(a.Pool.ConnConfig.Database, a.Pool.ConnConfig.User) }

// WithDatabase returns the address of another database of the same server.
func (a Address) WithDatabase(name string) Address {
	a.Pool = a.Pool.Copy()
	a.Pool.ConnConfig.Database = name
	return a
}
