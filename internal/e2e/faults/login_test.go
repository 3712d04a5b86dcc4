package faults_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// wantFixNamed checks that the start-up log and a call both hold the parts, and not the password.
func wantFixNamed(t *testing.T, databaseURL, password string, parts ...string) {
	t.Helper()
	c := servertest.With(databaseURL).HTTP(t)
	c.Server.AwaitLog(t, "not connected")
	reply := c.SQL(t, "SELECT 1")
	reply.WantError(t, parts...)
	servertest.WantAll(t, c.Server.Log(), parts...)
	servertest.WantNone(t, reply.Text+c.Server.Log(), password)
}

func TestAWrongPasswordIsReportedWithItsFix(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	wantFixNamed(t, d.As(d.Reader.Role, "mistyped-secret").URL, "mistyped-secret", "28P01", "READONLY_POSTGRES_PASSWORD")
}

func TestAnUnknownDatabaseIsReportedWithItsFix(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	missing := changeURL(t, d.Reader.URL, func(address *url.URL) { address.Path = "no_such_database" })
	wantFixNamed(t, missing, d.Reader.Password, "no_such_database", "READONLY_POSTGRES_DATABASE")
}

func TestAPasswordMayHoldAnyPunctuation(t *testing.T) {
	t.Parallel()
	const password = `alpha@bravo#charlie/delta%41 ?&=:\'echo`
	d := pgtest.New(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" PASSWORD $$"+password+"$$")
	encoded := d.As(d.Reader.Role, password).URL
	address, err := url.Parse(encoded)
	servertest.Check(t, err)
	address.User = url.User(d.Reader.Role)
	const variable = "READONLY_POSTGRES_PASSWORD=" + password

	for name, program := range map[string]servertest.Program{
		"percent-encoded in a URL":   {Args: []string{encoded}},
		"in a variable beside a URL": {Args: []string{address.String()}, Env: []string{variable}},
		"in PGPASSWORD":              {Args: []string{address.String()}, Env: []string{"PGPASSWORD=" + password}},
		"with the other variables": {Env: []string{
			variable, "READONLY_POSTGRES_HOST=" + address.Hostname(), "READONLY_POSTGRES_PORT=" + address.Port(),
			"READONLY_POSTGRES_DATABASE=" + d.Name, "READONLY_POSTGRES_USER=" + d.Reader.Role,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := program.HTTP(t)
			wantWorking(t, c)
			servertest.WantNone(t, c.Server.Log(), "alpha", "bravo", "charlie", "delta", "echo")
		})
	}
}

func TestARawPasswordThatBreaksAURLIsRefusedAndNotShown(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.New(t).Reader.URL)
	servertest.Check(t, err)
	// Whichever part is mistaken for the host, it is the test's own server.
	place := strings.NewReplacer("HOST", address.Hostname(), "PORT", address.Port())
	for _, password := range []string{
		"alpha@HOST:PORT/bravo#charlie%delta", "alpha/bravo", "alpha%bravo", "alpha%", "PORT/alpha", "PORT/alpha?bravo",
		"PORT/alpha?bravo=charlie", "alpha@HOST:PORT?bravo=charlie", "alpha@HOST:PORT/bravo?charlie=delta&echo",
	} {
		variable := place.Replace("READONLY_POSTGRES_URL=postgres://HOST:" + password + "@HOST:PORT/postgres")
		result := servertest.Program{Args: []string{"invoke", "list_schemas"}, Env: []string{variable}}.Run(t)
		if result.Status != 1 {
			t.Errorf("%s: exit status = %d", password, result.Status)
		}
		servertest.WantAll(t, result.Stderr, "%40 %23 %2F %25", "READONLY_POSTGRES_PASSWORD")
		servertest.WantNone(t, result.Stdout+result.Stderr, "alpha", "bravo", "charlie", "delta", "echo")
	}
}

func TestAURLMayHoldWhatPsqlReadsWithoutDoubt(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" PASSWORD 'alpha#bravo?charlie'")
	raw := strings.Replace(d.Reader.URL, d.Reader.Password, "alpha#bravo?charlie", 1) + "&application_name=me@home"
	connected(t, raw).SQL(t, "SELECT current_setting('application_name')").WantRows(t, `[["me@home"]]`)
}
