package cli_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestURLsWorkAsPeoplePasteThem(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE t AS SELECT 'public'", "CREATE SCHEMA app", "CREATE TABLE app.t AS SELECT 'app'",
		`CREATE SCHEMA "My App"`, `CREATE TABLE "My App".t AS SELECT 'My App'`)
	const plain = "postgres" + afterScheme
	places := []string{"", "DATABASE_URL=", "READONLY_POSTGRES_URL="}
	for i, form := range []struct{ text, schema string }{
		{"postgresql+psycopg2" + afterScheme + "?sslmode=disable", "public"},
		{"postgresql+asyncpg" + afterScheme + "?ssl=prefer&prepared_statement_cache_size=0", "public"},
		{`"` + plain + `?sslmode=disable"`, "public"},
		{" '" + plain + "' \r", "public"},
		{"jdbc:postgresql://<host>:<port>/<database>?user=<user>&password=<password>&currentSchema=app,public&ApplicationName=a+b", "app"},
		{plain + "?schema=My%20App&pgbouncer=true&connection_limit=1&pool_timeout=0", "My App"},
		{plain + "?search_path=app&supa=base-pooler.x&rejectUnauthorized=false", "app"},
		{plain + "?options=-c%20search_path%3Dapp%20-c%20work_mem%3D5MB", "app"},
		{plain + "?keepalives=1&keepalives_idle=30&gssencmode=disable&client_encoding=auto&TimeZone=UTC", "public"},
		{"host=nowhere.invalid hostaddr=127.0.0.1 port=<port> dbname=<database> user=<user> password=<password> search_path=app", "app"},
	} {
		t.Run(form.text, func(t *testing.T) {
			text := fill(t, d.Reader, form.text)
			program := with(query("SELECT * FROM t"), text)
			if place := places[i%len(places)]; place != "" {
				program = query("SELECT * FROM t", place+text)
			}
			program.Run(t).Want(t, 0, `[["`+form.schema+`"]]`)
		})
	}
}

func TestEachPartsVariableMayHaveQuotesAndALineEnd(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	for _, prefix := range []string{"READONLY_POSTGRES_", "PG"} {
		parts := strings.ReplaceAll("$HOST=\"<host>\"\r|$PORT=<port> |$DATABASE='<database>'|$USER=<user>\r|$PASSWORD=<password>\r", "$", prefix)
		query("SELECT 7", append(strings.Split(fill(t, d.Reader, parts), "|"), "PGREADONLY_MAX_ROWS=3\r")...).Run(t).Want(t, 0, "[[7]]")
	}
}

func TestTextThatIsNotUnderstoodStopsTheStartAndIsNotShown(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	misplaced := fill(t, d.Reader, "postgresql+psycopg2"+afterScheme+"?sslmode=disable")
	file := func(more ...string) []string {
		return []string{"--config", tempFile(t, sourceYAML(t, "s", d.Reader, more...)), "--prebuilt", "postgres"}
	}
	for _, c := range []struct {
		cause string
		args  []string
		env   string
	}{
		{"semicolons", []string{fill(t, d.Reader, "Host=<host>;Port=<port>;Username=<user>;Password=<password>")}, ""},
		{"must start with postgres://", nil, fill(t, d.Reader, "DATABASE_URL=mysql"+afterScheme+"?a=b")},
		{"not a valid", nil, `DATABASE_URL="` + misplaced},
		{"colour is unknown", []string{misplaced + "&colour=red"}, ""},
		{"whole address", nil, "DATABASE_URL=DATABASE_URL=" + misplaced},
		{"whole address", nil, "PGHOST=" + misplaced},
		{"whole address", nil, "PGDATABASE=" + misplaced},
		{"whole address", nil, "READONLY_POSTGRES_HOST=" + misplaced},
		{"whole address", nil, "READONLY_POSTGRES_USER=" + misplaced},
		{"whole address", file("queryParams: {host: '" + misplaced + "'}"), ""},
		{"unknown flag: --dsn", []string{"--dsn=" + misplaced}, ""},
		{"unknown flag: -W", []string{"-W" + d.Reader.Password}, ""},
		{"an argument of its own", []string{"--stdio " + misplaced}, ""},
		{"starts with ---", []string{"---" + misplaced}, ""},
		{"--config has a database's address", []string{"--config", misplaced}, ""},
		{"--address has a database's address", []string{"--address", misplaced}, ""},
		{"PGREADONLY_DATABASES has a database's address", nil, "PGREADONLY_DATABASES=" + misplaced},
		{"--port is not a valid value", []string{"-p" + d.Reader.Password}, ""},
		{"--password-file cannot be read", []string{"--password-file", d.Reader.Password}, ""},
	} {
		// Were a text misread, the default server would still be the test's own.
		env := strings.Fields(fill(t, d.Reader, "PGHOST=<host> PGPORT=<port>"))
		exit := servertest.Program{Args: c.args, Env: append(env, c.env, "PGREADONLY_PORT=0")}.Run(t)
		exit.Want(t, 1, c.cause)
		servertest.WantNone(t, exit.Stdout+exit.Stderr, d.Reader.Password)
	}
}
