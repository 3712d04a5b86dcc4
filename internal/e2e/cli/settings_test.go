package cli_test

import (
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheDatabaseComesFromTheFirstPlaceThatIsSet(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	address, _ := url.Parse(d.Reader.URL)
	host, port := address.Hostname(), address.Port()
	noPassword := strings.Replace(d.Reader.URL, ":"+d.Reader.Password, "", 1)
	passwordFile := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passwordFile, []byte("*:*:*:*:"+d.Reader.Password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	parts := func(prefix string, names ...string) []string {
		values := []string{host, port, d.Name, d.Reader.Role, d.Reader.Password}
		for i := range names {
			names[i] = prefix + names[i] + "=" + values[i]
		}
		return names
	}
	own := func() []string { return parts("READONLY_POSTGRES_", "HOST", "PORT", "DATABASE", "USER", "PASSWORD") }
	for name, program := range map[string]servertest.Program{
		"URL argument":   {Args: []string{d.Reader.URL}, Env: []string{"READONLY_POSTGRES_URL=" + d.Owner.URL}},
		"keyword string": {Args: []string{"host=" + host + " port=" + port + " dbname=" + d.Name + " user=" + d.Reader.Role}, Env: []string{"PGPASSFILE=" + passwordFile}},
		"own URL":        {Env: []string{"READONLY_POSTGRES_URL=" + d.Reader.URL, "READONLY_POSTGRES_USER=" + d.Owner.Role}},
		"own parts":      {Env: append(own(), "DATABASE_URL="+d.Owner.URL, "PORT=1", "USER=someone")},
		"password alone": {Env: []string{"DATABASE_URL=" + noPassword, "READONLY_POSTGRES_PASSWORD=" + d.Reader.Password}},
		"libpq":          {Env: parts("PG", "HOST", "PORT", "DATABASE", "USER", "PASSWORD")},
		"Toolbox's":      {Args: []string{"--prebuilt", "postgres"}, Env: parts("POSTGRES_", "HOST", "PORT", "DATABASE", "USER", "PASSWORD")},
	} {
		t.Run(name, func(t *testing.T) {
			program.Args = append([]string{"invoke", "execute_readonly_sql", `{"sql":"SELECT current_user WHERE 1=1"}`}, program.Args...)
			program.Run(t).Want(t, 0, `"rows":[["`+d.Reader.Role+`"]]}`+"\n")
		})
	}
}

func TestToolboxsQueryParametersApply(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	address, _ := url.Parse(d.Reader.URL)
	program := servertest.With("invoke", "--prebuilt", "postgres", "execute_readonly_sql", `{"sql":"SELECT current_setting('application_name')"}`)
	program.Env = []string{
		"POSTGRES_HOST=" + address.Hostname(), "POSTGRES_PORT=" + address.Port(), "POSTGRES_DATABASE=" + d.Name, "POSTGRES_USER=" + d.Reader.Role,
		"POSTGRES_PASSWORD=" + d.Reader.Password, "POSTGRES_QUERY_PARAMS=sslmode=disable&application_name=moved",
	}
	program.Run(t).Want(t, 0, `[["moved"]]`)
}

func TestFlagsStandAnywhereAndWinOverTheirVariables(t *testing.T) {
	t.Parallel()
	program := servertest.Program{
		Args: []string{"--max-rows", "2", "invoke", "execute_readonly_sql", `{"sql":"SELECT current_setting('statement_timeout') FROM pg_type"}`},
		Env:  []string{"PGREADONLY_MAX_ROWS=9", "PGREADONLY_TIMEOUT=7", "DATABASE_URL=" + pgtest.New(t).Reader.URL},
	}
	program.Run(t).Want(t, 0, `"rows":[["7s"],["7s"]]`)
}

func TestMistakesNameTheirCause(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	for want, args := range map[string][]string{
		"READONLY_POSTGRES_URL":                  {},
		"pgreadonly demo":                        {"--stdio"},
		"unknown flag: --max-row":                {"--max-row", "1"},
		"--max-rows must be from 1":              {"--max-rows", "0"},
		"--timeout is not a valid value":         {"--timeout", "soon"},
		"--load is for pgreadonly demo":          {"--load", "x.sql"},
		"or pattern":                             {"--allowed-hosts", "*.example.com"},
		"the parameter colour is unknown":        {"doctor", strings.Split(d.Reader.URL, "?")[0] + "?colour=red"},
		"neither a command":                      {"docter"},
		"choose another with --port":             {d.Reader.URL, "--port", port},
		"the tools are list_schemas":             {"invoke", "list", d.Reader.URL},
		"must be one JSON object":                {"invoke", "list_tables", "{search:x}", d.Reader.URL},
		"this connection is read-only":           {"invoke", "execute_readonly_sql", `{"sql":"DROP TABLE t"}`, d.Reader.URL},
		`relation "\x1b[2J" does not exist`:      {"invoke", "execute_readonly_sql", `{"sql":"SELECT FROM \"\u001b[2J\""}`, d.Reader.URL},
		"missing.sql: no such file":              {"demo", "--load", "missing.sql"},
		"Xpert would drop this URL":              {"plugin", "--url", "http://db.example.com/mcp", "-o", "p.zip"},
		"plugin takes --url URL and -o FILE.zip": {"plugin"},
	} {
		servertest.With(args...).Run(t).Want(t, 1, want)
	}
	servertest.Program{Env: []string{"PGREADONLY_PORT=tcp://x"}}.Run(t).Want(t, 1, "PGREADONLY_PORT is not a valid value")
}
