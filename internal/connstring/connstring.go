// Package connstring reads a database's address as people paste it. It never sends or repeats text that it could not
// parse, because a malformed address hides its password anywhere.
package connstring

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/pgreadonly/pgreadonly/internal/lazy"
)

// Address says where a database is and how to log in.
type Address struct {
	// Pool is a template, which each pool copies. Its BeforeConnect sets the current password.
	Pool *pgxpool.Config
	// SearchPath, unless empty, is the search_path of every transaction.
	SearchPath string

	settings settings
}

// Parse reads a URL or a libpq keyword string. The password applies when the text and libpq's other sources give none.
func Parse(text, password string) (Address, error) {
	s, err := read(Unquote(text))
	if err != nil {
		return Address{}, err
	}
	config, err := s.config()
	if err != nil {
		return Address{}, err
	}
	a := Address{Pool: config, settings: s}
	if a.SearchPath, err = takeSearchPath(config.ConnConfig.RuntimeParams); err != nil {
		return Address{}, err
	}
	config.ConnConfig.Password = cmp.Or(config.ConnConfig.Password, password)
	config.BeforeConnect = s.rereadPassword(password)
	return a, nil
}

// Build writes libpq's keywords and their values as a text for Parse. As query parameters, a socket's folder, an IPv6
// address and a list of hosts need no special form. An empty value counts as none.
func Build(keywords map[string]string) string { return "postgres:///?" + query(keywords) }

func query(keywords map[string]string) string {
	values := url.Values{}
	for keyword, value := range keywords {
		if value != "" {
			values.Set(keyword, value)
		}
	}
	// libpq reads a plus sign as itself.
	return strings.ReplaceAll(values.Encode(), "+", "%20")
}

// Database returns the database's name. As in libpq, it is the role's unless one was given.
func (a Address) Database() string { return cmp.Or(a.Pool.ConnConfig.Database, a.Pool.ConnConfig.User) }

// WithDatabase returns the address of another database of the same server.
func (a Address) WithDatabase(name string) Address {
	a.Pool = a.Pool.Copy()
	a.Pool.ConnConfig.Database = name
	return a
}

// settings is an address in the terms that pgx knows, and what we must add to those.
type settings struct {
	// location is a URL's user, password, hosts and database, as written.
	location string
	keywords map[string]string

	hostAddresses []string
	minTLSVersion string
}

func (s settings) with(keyword, value string) settings {
	s.keywords = maps.Clone(s.keywords)
	s.keywords[keyword] = value
	return s
}

// config has pgx add what the PG* variables and the service and password files give.
func (s settings) config() (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig("postgres://" + cmp.Or(s.location, "/") + "?" + query(s.keywords))
	if err != nil {
		return nil, withoutText(err)
	}
	conn := &config.ConnConfig.Config
	if len(s.hostAddresses) > 0 && isSocket(conn.Host) {
		return s.with("host", strings.Join(s.hostAddresses, ",")).config()
	}
	parts := slices.AppendSeq([]string{conn.Host, conn.Database, conn.User}, maps.Values(conn.RuntimeParams))
	if slices.ContainsFunc(parts, HoldsAddress) || strings.Contains(conn.Database+conn.User, "://") {
		return nil, errMisplaced
	}
	for _, target := range targets(conn) {
		if !isHost(target.Host) {
			return nil, errors.New("the database's host must be a name, an IP address or a socket's folder, with no user, port or path")
		}
		if target.TLSConfig != nil {
			target.TLSConfig.MinVersion = tlsVersions[s.minTLSVersion]
		}
	}
	return config, useHostAddresses(conn, s.hostAddresses)
}

// badValue finds the errors of pgx that go on to repeat a value.
var badValue = lazy.Regexp(`^(invalid|unknown|cannot parse) \w+`)

func withoutText(err error) error {
	parseErr, malformed := errors.AsType[*pgconn.ParseConfigError](err)
	if !malformed {
		return errMalformed
	}
	parseErr.ConnString = ""
	_, problem, _ := strings.Cut(parseErr.Error(), ": ")
	if strings.HasPrefix(problem, "failed to parse") || strings.HasPrefix(problem, "invalid port") {
		return errMalformed
	}
	if HoldsAddress(problem) {
		return errMisplaced
	}
	return fmt.Errorf("the database address is not usable: %s", cmp.Or(badValue().FindString(problem), problem))
}
