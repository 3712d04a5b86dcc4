// Package demo sets up a throwaway database, and a read-only role made by the real setup script.
package demo

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
	"github.com/pgreadonly/pgreadonly/internal/textfile"
	"github.com/pgreadonly/pgreadonly/setup"
)

//go:embed sample.sql
var sample string

// Role is the setup script's default role.
const Role = setup.DefaultRole

// Database is a running demo. The caller ends it with Remove.
type Database struct {
	*cluster.Cluster
	Name, ReaderPassword string
	// ReaderURL reaches the database as Role. It names a password file, and so may be shown.
	ReaderURL string
}

// Start loads the given SQL dumps, or with none the sample, into a new server.
func Start(ctx context.Context, binaries cluster.Binaries, dumps []string) (*Database, error) {
	for _, dump := range dumps {
		if _, err := os.Stat(dump); err != nil {
			return nil, fmt.Errorf("--load: %w", err)
		}
	}
	server, err := cluster.Launch(ctx, binaries)
	if err != nil {
		return nil, err
	}
	d := &Database{Cluster: server, Name: "postgres", ReaderPassword: rand.Text()}
	if err := d.fill(ctx, dumps); err != nil {
		return nil, errors.Join(err, d.Remove())
	}
	return d, nil
}

func (d *Database) fill(ctx context.Context, dumps []string) error {
	start := "CREATE DATABASE demo;\n\\connect demo\n"
	if len(dumps) == 0 {
		start += sample
	}
	if err := d.run(ctx, "the sample", strings.NewReader(start)); err != nil {
		return err
	}
	for _, dump := range dumps {
		if err := d.load(ctx, dump); err != nil {
			return err
		}
	}
	if err := d.makeRole(ctx); err != nil {
		return fmt.Errorf("making the demo's role: %w", err)
	}
	passwordFile, err := d.WriteFile("pgpass", fmt.Appendf(nil, "127.0.0.1:%d:*:%s:%s\n", d.Port, Role, d.ReaderPassword))
	d.ReaderURL = fmt.Sprintf("postgres://%s@127.0.0.1:%d/%s?passfile=%s", Role, d.Port, url.PathEscape(d.Name),
		strings.ReplaceAll(url.PathEscape(passwordFile), "%2F", "/"))
	return err
}

// makeRole opens every schema.
func (d *Database) makeRole(ctx context.Context) error {
	admin, err := pgconn.Connect(ctx, d.SuperuserURL(d.Name))
	if err != nil {
		return err
	}
	defer admin.Close(ctx)
	results, err := admin.Exec(ctx, `ANALYZE;
		SELECT string_agg(nspname, ',') FROM pg_namespace WHERE nspname !~ '^pg_|^information_schema$'`).ReadAll()
	if err != nil {
		return err
	}
	schemas := string(results[1].Rows[0][0])
	_, err = setup.Run(ctx, admin, setup.Variables{Role: Role, Password: d.ReaderPassword, Schemas: &schemas})
	return err
}

func (d *Database) load(ctx context.Context, dump string) error {
	file, err := os.Open(dump)
	if err != nil {
		return fmt.Errorf("--load: %w", err)
	}
	defer file.Close()
	return d.run(ctx, dump, textfile.NewReader(file))
}
