package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/cluster"
)

// Database is one test's database, seen by three roles.
type Database struct {
	Name string
	// Admin is a superuser.
	Admin Login
	// Owner is an ordinary role that owns the database and may write to it.
	Owner Login
	// Reader may select from whatever Owner creates.
	Reader Login

	server Login
}

// Login is one role's way into one database.
type Login struct {
	Role, Password, URL string
}

// New makes a database on the shared server and runs the given SQL in it as Owner.
func New(t testing.TB, sql ...string) *Database {
	t.Helper()
	return NewWith(t, "", sql...)
}

// NewWith is New with options for CREATE DATABASE, such as an encoding.
func NewWith(t testing.TB, options string, sql ...string) *Database {
	t.Helper()
	server, err := superuserURL()
	if err != nil {
		t.Fatalf("%v\n%s", err, howToGetOne)
	}
	d := create(t, server, options, sql)
	t.Cleanup(func() {
		d.server.Exec(t, "DROP DATABASE "+d.Name+" WITH (FORCE)")
		// Roles that a test made for itself share the database's name as a prefix.
		roles := d.server.Value(t, "SELECT string_agg(quote_ident(rolname), ',') FROM pg_roles WHERE starts_with(rolname, '"+d.Name+"')")
		d.server.Exec(t, "DROP ROLE "+roles)
	})
	return d
}

// NewOn is New on a server from OwnCluster.
func NewOn(t testing.TB, server *cluster.Cluster, sql ...string) *Database {
	t.Helper()
	return create(t, server.SuperuserURL("postgres"), "", sql)
}

func create(t testing.TB, serverURL, options string, sql []string) *Database {
	t.Helper()
	address, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal("PGREADONLY_TEST_URL is not a postgres:// URL")
	}
	d := &Database{Name: "test_" + strings.ToLower(rand.Text()[:10]), server: Login{URL: serverURL}}
	address.Path = d.Name
	password, _ := address.User.Password()
	d.Admin = Login{Role: address.User.Username(), Password: password, URL: address.String()}
	d.Owner, d.Reader = d.NewRole(t, "owner", ""), d.NewRole(t, "reader", "")
	d.server.Exec(t, fmt.Sprintf("CREATE DATABASE %s OWNER %s TEMPLATE template0 %s", d.Name, d.Owner.Role, options))
	// Before PostgreSQL 15 any role could create there.
	d.Admin.Exec(t, `DO $$ BEGIN IF current_setting('server_version_num')::int < 150000 THEN
		ALTER SCHEMA public OWNER TO `+d.Owner.Role+`; REVOKE CREATE ON SCHEMA public FROM PUBLIC; END IF; END $$`)
	d.Owner.Exec(t, fmt.Sprintf(`ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO %[1]s;
		ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO %[1]s`, d.Reader.Role))
	d.Owner.Exec(t, sql...)
	return d
}

// NewRole makes a role that can log in, named NAME_suffix, with options for CREATE ROLE.
func (d *Database) NewRole(t testing.TB, suffix, options string) Login {
	t.Helper()
	login := d.As(d.Name+"_"+suffix, rand.Text())
	d.server.Exec(t, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s' %s", login.Role, login.Password, options))
	return login
}

// HasVersion reports whether the server is of that major version or a later one.
func (d *Database) HasVersion(t testing.TB, major int) bool {
	t.Helper()
	return d.Admin.Value(t, "SELECT current_setting('server_version_num')::int / 10000 >= "+strconv.Itoa(major)) == "t"
}

// As returns an existing role's way into the database.
func (d *Database) As(role, password string) Login {
	address, _ := url.Parse(d.Admin.URL)
	address.User = url.UserPassword(role, password)
	return Login{Role: role, Password: password, URL: address.String()}
}

// Try runs scripts on one new connection and returns the first value of the last result, or the first error.
func (l Login) Try(scripts ...string) (string, error) {
	ctx := context.Background()
	config, err := pgconn.ParseConfig(l.URL)
	if err != nil {
		return "", err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	var value string
	for _, script := range scripts {
		results, err := conn.Exec(ctx, script).ReadAll()
		if err != nil {
			return "", err
		}
		value = ""
		if n := len(results); n > 0 && len(results[n-1].Rows) > 0 {
			value = string(results[n-1].Rows[0][0])
		}
	}
	return value, nil
}

// Value is Try for scripts that must succeed.
func (l Login) Value(t testing.TB, scripts ...string) string {
	t.Helper()
	value, err := l.Try(scripts...)
	if err != nil {
		t.Fatalf("%v\nin: %.300s", err, strings.Join(scripts, "\n"))
	}
	return value
}

// Exec runs scripts that must succeed.
func (l Login) Exec(t testing.TB, scripts ...string) {
	t.Helper()
	l.Value(t, scripts...)
}

// Run runs psql or pg_dump as this role and returns all that it printed.
func (l Login) Run(t testing.TB, program string, args ...string) (string, error) {
	t.Helper()
	cmd, err := Binaries(t).Client(t.Context(), program, l.URL, args...)
	if err != nil {
		t.Fatal(err)
	}
	output, err := cmd.CombinedOutput()
	return string(output), err
}
