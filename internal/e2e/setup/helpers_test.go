package setup_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
	"github.com/pgreadonly/pgreadonly/setup"
)

func TestMain(m *testing.M) { os.Exit(servertest.Main(m)) }

const password = "never-shown"

// isolated makes a database on a server of its own. The script hands PUBLIC's rights to every role of the server,
// which would keep other tests from dropping theirs.
func isolated(t *testing.T, sql ...string) *pgtest.Database {
	t.Helper()
	return pgtest.NewOn(t, pgtest.OwnCluster(t), sql...)
}

// readonly is the role that try and apply make.
func readonly(d *pgtest.Database) pgtest.Login { return d.As(d.Name+"_ro", password) }

// pipe feeds the script to psql's standard input, after the given lines.
func pipe(t *testing.T, runner pgtest.Login, before string, args ...string) (string, error) {
	t.Helper()
	cmd, err := pgtest.Binaries(t).Client(t.Context(), "psql", runner.URL, append(args, "--no-psqlrc")...)
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stdin = strings.NewReader(before + setup.Script)
	output, err := cmd.CombinedOutput()
	if strings.Contains(string(output), password) {
		t.Errorf("the password was printed:\n%s", output)
	}
	return string(output), err
}

// try runs the script with psql variables given as "name=value".
func try(t *testing.T, d *pgtest.Database, runner pgtest.Login, variables ...string) (string, error) {
	t.Helper()
	args := []string{"-v", "readonly_password=" + password, "-v", "readonly_role=" + readonly(d).Role}
	for _, variable := range variables {
		args = append(args, "-v", variable)
	}
	return pipe(t, runner, "", args...)
}

// apply is try for a run that must succeed.
func apply(t *testing.T, d *pgtest.Database, runner pgtest.Login, variables ...string) string {
	t.Helper()
	output, err := try(t, d, runner, variables...)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return output
}

// stop is try for a run that must fail and change nothing.
func stop(t *testing.T, d *pgtest.Database, runner pgtest.Login, variables ...string) string {
	t.Helper()
	before := snapshot(t, d)
	output, err := try(t, d, runner, variables...)
	if err == nil {
		t.Fatalf("the script did not stop:\n%s", output)
	}
	if after := snapshot(t, d); after != before {
		t.Errorf("a stopped run changed\n%s\ninto\n%s", before, after)
	}
	wantText(t, output, "Nothing was changed.")
	return output
}

// snapshot lists the test's roles, their passwords and every grant in the database.
func snapshot(t *testing.T, d *pgtest.Database) string {
	t.Helper()
	return d.Admin.Value(t, `SELECT string_agg(r::text, E'\n' ORDER BY rolname) FROM pg_authid r
		WHERE starts_with(rolname, current_database())`) + "\n" + grants(t, d)
}

func grants(t *testing.T, d *pgtest.Database) string {
	t.Helper()
	return d.Admin.Value(t, `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
		SELECT concat_ws(' ', name, a.grantor::regrole, a.grantee::regrole, a.privilege_type, a.is_grantable) FROM (
			SELECT datname::text, datacl FROM pg_database WHERE datname = current_database()
			UNION ALL SELECT nspname, nspacl FROM pg_namespace
			UNION ALL SELECT oid::regclass::text, relacl FROM pg_class WHERE oid >= 16384 OR relname = 'pg_settings'
			UNION ALL SELECT attrelid::regclass || '.' || attname, attacl FROM pg_attribute WHERE attrelid >= 16384
			UNION ALL SELECT concat(defaclrole, '/', defaclnamespace, defaclobjtype), defaclacl FROM pg_default_acl
		) AS objects (name, acl), aclexplode(acl) a) AS lines (line)`)
}

// printed returns the commands that the output gives after a prefix.
func printed(t *testing.T, output, prefix string) []string {
	t.Helper()
	var commands []string
	for _, match := range regexp.MustCompile(`(?m)^`+prefix+`([A-Z]{3,} .*;)$`).FindAllStringSubmatch(output, -1) {
		commands = append(commands, match[1])
	}
	if commands == nil {
		t.Fatalf("no command after %q in:\n%s", prefix, output)
	}
	return commands
}

var wantText = servertest.WantAll

// wantDenied turns the role's read-only default off, so that only its rights can stop each statement.
func wantDenied(t *testing.T, login pgtest.Login, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := login.Try("SET default_transaction_read_only = off", statement)
		if err == nil || !strings.Contains(err.Error(), "SQLSTATE 42501") {
			t.Errorf("%s: got %v, want permission denied", statement, err)
		}
	}
}

func needVersion(t *testing.T, d *pgtest.Database, major int) {
	t.Helper()
	if !d.HasVersion(t, major) {
		t.Skipf("this needs PostgreSQL %d", major)
	}
}
