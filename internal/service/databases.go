package service

import (
	"context"
	"fmt"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/source"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// AllDatabases stands in Settings.Databases for each database that the role may use.
const AllDatabases = "*"

// openDatabases opens the databases that the settings name, on the server of the config's address. The first of them
// is the address's own if that is served.
func (s Settings) openDatabases(config source.Config) (sourceGroup, error) {
	all := slices.Contains(s.Databases, AllDatabases)
	switch {
	case all && config.Address.Pool.ConnConfig.Database == "":
		config.Address = config.Address.WithDatabase("postgres")
	case !all && len(s.Databases) > 0 && !slices.Contains(s.Databases, config.Address.Database()):
		config.Address = config.Address.WithDatabase(s.Databases[0])
	}
	first, err := source.Open(config.Address.Database(), config)
	if err != nil {
		return nil, err
	}
	names := s.Databases
	if all {
		if names, err = listDatabases(first); err != nil {
			first.Close()
			return nil, fmt.Errorf("--databases '*' lists the databases at start-up, and could not: %w", err)
		}
	}
	group := sourceGroup{first}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if name == first.Name {
			continue
		}
		sibling, err := first.Sibling(name)
		if err != nil {
			return nil, err
		}
		group = append(group, sibling)
	}
	return group, nil
}

// A connection limit of -2 marks a database whose DROP was interrupted.
var usableDatabases = sqlguard.MustTrust(`SELECT datname::text FROM pg_database
	WHERE datallowconn AND NOT datistemplate AND datconnlimit NOT IN (0, -2) AND has_database_privilege(oid, 'CONNECT')`)

func listDatabases(s *source.Source) (names []string, _ error) {
	session := s.AsRole("")
	defer session.Close()
	var rows []struct{ Name string }
	err := session.DB.Fetch(context.Background(), db.Into(&rows, usableDatabases))
	for _, row := range rows {
		names = append(names, row.Name)
	}
	return names, err
}
