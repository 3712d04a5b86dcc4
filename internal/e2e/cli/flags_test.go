package cli_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheRolesLowerTimeoutStandsUnlessOneIsGiven(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" SET statement_timeout = '9s'")
	const timeouts = "SELECT current_setting('statement_timeout'), current_setting('lock_timeout')"
	with(query(timeouts), d.Reader.URL).Run(t).Want(t, 0, `[["9s","2s"]]`)
	with(query(timeouts), d.Reader.URL, "--timeout=15s", "--lock-timeout=0.5").Run(t).Want(t, 0, `[["15s","500ms"]]`)
	with(query(timeouts, "PGREADONLY_TIMEOUT=20", "PGREADONLY_LOCK_TIMEOUT=3s"), d.Reader.URL).Run(t).Want(t, 0, `[["20s","3s"]]`)
}

func TestShowColumnTakesNamesOfOneToThreeParts(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE "a,b" AS SELECT 'one' AS password, 'two' AS "Api Key", 'three' AS access_token, 'four' AS ssn`)
	with(query(`SELECT * FROM "a,b"`), d.Reader.URL, "--show-column", `password, "a,b"."Api Key",other.ssn`, "--show-column", `public."a,b".access_token`).
		Run(t).Want(t, 0, `[["one","two","three","[hidden]"]]`)
}

func TestInvokeCallsDiagnoseWithItsFlag(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	servertest.With("invoke", "diagnose", d.Reader.URL).Run(t).Want(t, 1, "--diagnostics adds it")
	servertest.With("invoke", "diagnose", d.Reader.URL, "--diagnostics").Run(t).Want(t, 0, `"findings"`)
}

func TestCallersRolesNeverFallBackToTheLoginRole(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	analyst := d.NewRole(t, "analyst", "ROLE "+d.Reader.Role)
	roles := "PGREADONLY_CALLER_ROLES=auth0|a=b=" + d.Owner.Role + ", ann=" + analyst.Role
	const keys = "PGREADONLY_ACCESS_KEYS=ann:0123456789abcdef0123456789abcdef,bob:fedcba9876543210fedcba9876543210"
	whoAmI := with(query("SELECT current_user", roles), d.Reader.URL)
	with(whoAmI, "--caller", "ann").Run(t).Want(t, 0, `[["`+analyst.Role+`"]]`)
	with(whoAmI, "--caller", "bob").Run(t).Want(t, 1, "invoke needs --caller")
	whoAmI.Run(t).Want(t, 1, "invoke needs --caller")
	with(query("SELECT 1"), d.Reader.URL, "--role-claim", "role").Run(t).Want(t, 1, "invoke needs --caller")

	for cause, program := range map[string]servertest.Program{
		"needs authentication by this server": {Args: []string{"--allow-unauthenticated"}, Env: []string{roles}},
		"stdio carries no credential":         {Args: []string{"--stdio"}, Env: []string{roles, keys}},
		"--role-claim needs tokens":           {Args: []string{"--role-claim", "role"}, Env: []string{keys}},
		"it takes a claim's name":             {Args: []string{"--role-claim", ""}, Env: []string{keys}},
		"it takes CALLER=ROLE":                {Args: []string{"--caller-roles", ""}, Env: []string{keys}},
		"each caller once":                    {Args: []string{"--caller-roles", "ann=a,ann=b"}, Env: []string{keys}},
		`"none" means the login role`:         {Args: []string{"--caller-roles", "ann=none"}, Env: []string{keys}},
	} {
		with(program, d.Reader.URL, "--port=0").Run(t).Want(t, 1, cause)
	}
	servertest.Program{Args: []string{d.Reader.URL}, Env: []string{roles, keys}}.Serve(t).AwaitLog(t, `its calls are refused" key=bob`)
}

func TestTheStartWarnsOfARoleThatCanDoMoreThanRead(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE t ()")
	servertest.With(d.Owner.URL).Stdio(t).Server.AwaitLog(t, "code=can-write-tables")
	reader := servertest.With(d.Reader.URL).Serve(t)
	reader.AwaitLog(t, "msg=connected")
	servertest.WantNone(t, reader.Log(), "WARN")
}
