package setup_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// user runs pgreadonly setup URL with a home of its own, and no psql on its path.
type user struct {
	home string
	env  []string
}

func newUser(t *testing.T) user { return user{home: filepath.Join(t.TempDir(), "Ann's $HOME")} }

func (u user) withPassword(password string) user {
	u.env = []string{"READONLY_POSTGRES_PASSWORD=" + password}
	return u
}

func (u user) setup(t *testing.T, d *pgtest.Database, admin pgtest.Login, flags ...string) servertest.Exit {
	t.Helper()
	exit := servertest.Program{
		Args: append([]string{"setup", admin.URL, "--role", readonly(d).Role}, flags...),
		Env:  append([]string{"PATH=", "HOME=" + u.home, "XDG_CONFIG_HOME=" + u.home}, u.env...),
	}.Run(t)
	servertest.WantNone(t, exit.Stdout+exit.Stderr, ":"+admin.Password+"@", password)
	return exit
}

// clientOf starts the printed Claude Code line as a shell reads it, after checking that the JSON says the same.
func clientOf(t *testing.T, exit servertest.Exit) (_ *servertest.Client, passwordFile string) {
	t.Helper()
	exit.Want(t, 0, "Failures: 0.")
	line := regexp.MustCompile(`claude mcp add --transport stdio [\w-]+ -- (.*)`).FindStringSubmatch(exit.Stdout)
	if line == nil {
		t.Fatal("no line to paste in:", exit.Stdout)
	}
	printedWords, err := exec.Command("sh", "-c", `printf '%s\n' `+line[1]).Output()
	servertest.Check(t, err)
	words := strings.Split(strings.TrimSpace(string(printedWords)), "\n")

	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	_, text, _ := strings.Cut(exit.Stdout, "For other clients:")
	if servertest.Check(t, json.Unmarshal([]byte(text), &config)); len(config.MCPServers) != 1 {
		t.Fatal("not one server in:", text)
	}
	for _, server := range config.MCPServers {
		if !slices.Equal(append([]string{server.Command}, server.Args...), words) || !filepath.IsAbs(server.Command) {
			t.Errorf("the JSON has %v, and the line %q", server, words)
		}
	}
	return servertest.With(words[1:]...).Stdio(t), words[slices.Index(words, "--password-file")+1]
}

func TestFromURLToAnswerAndBack(t *testing.T) {
	t.Parallel()
	server := pgtest.OwnCluster(t, "log_statement=all", "log_min_duration_statement=0")
	for _, kind := range []string{"superuser", "owner"} {
		d, u := pgtest.NewOn(t, server, shop, members), newUser(t)
		d.Admin.Exec(t, named(d, "ALTER ROLE $owner CREATEROLE"))
		admin, before := map[string]pgtest.Login{"superuser": d.Admin, "owner": d.Owner}[kind], snapshot(t, d)

		exit := u.setup(t, d, admin, "--schemas", "public,hr", "--hide", "public.member.salary", "--hide=hr.pay")
		exit.Want(t, 0, "--max-bytes 50000", "--open schema.table.column")
		client, file := clientOf(t, exit)
		client.SQL(t, "SELECT name FROM item").WantRows(t, `[["pen"]]`)
		client.SQL(t, "SELECT salary FROM member").WantError(t, "permission denied")
		client.SQL(t, "SELECT * FROM hr.pay").WantError(t, "permission denied")

		stored, err := os.ReadFile(file)
		servertest.Check(t, err)
		if info, _ := os.Stat(file); info.Mode() != 0o600 || len(stored) < 20 || !strings.HasPrefix(file, u.home) {
			t.Errorf("%s has mode %v and %d bytes", file, info.Mode(), len(stored))
		}
		log, err := os.ReadFile(filepath.Join(server.Folder, "server.log"))
		servertest.Check(t, err)
		servertest.WantNone(t, exit.Stdout+exit.Stderr+string(log), strings.TrimSpace(string(stored)))

		u.setup(t, d, admin, "--remove").Want(t, 0, "Dropped role")
		if _, err := os.Stat(file); err == nil {
			t.Error("the password is still stored")
		}
		if after := snapshot(t, d); strings.Contains(after, readonly(d).Role) || len(after) < len(before) {
			t.Errorf("as %s, grants were\n%s\nand are now\n%s", kind, before, after)
		}
		u.setup(t, d, admin, "--remove").Want(t, 0, "There is no role")
	}
}

func TestLaterRunsKeepClientsWorking(t *testing.T) {
	t.Parallel()
	d, u := pgtest.New(t, shop), newUser(t)
	first := u.withPassword(password).setup(t, d, d.Admin)
	wantText(t, u.setup(t, d, d.Admin, "--monitor").Stdout, "--diagnostics", "Failures: 0.")
	newUser(t).setup(t, d, d.Admin).Want(t, 0, "keeps its password")
	u.withPassword("other").setup(t, d, d.Admin, "--hide", "nope").Want(t, 1, "Nothing was changed.")
	u.withPassword("other ").setup(t, d, d.Admin).Want(t, 1, "no blank at either end")
	readonly(d).Exec(t, "TABLE item")

	const changed = `né 'w" \ $$ :x`
	u.withPassword(changed).setup(t, d, d.Admin).Want(t, 0, "Set the password")
	d.As(readonly(d).Role, changed).Exec(t, "TABLE item")
	client, _ := clientOf(t, first)
	client.SQL(t, "SELECT count(*) FROM item").WantRows(t, "[[1]]")
}

func TestSetupFailsWhenAnotherRoleOwnsTheTables(t *testing.T) {
	t.Parallel()
	d, u := pgtest.New(t), newUser(t)
	d.Admin.Exec(t, named(d, `ALTER ROLE $owner CREATEROLE; CREATE ROLE $db_app; CREATE EXTENSION pg_stat_statements;
		CREATE TABLE item AS SELECT 1; ALTER TABLE item OWNER TO $db_app`))
	before := snapshot(t, d)
	exit := u.setup(t, d, d.Owner)
	exit.Want(t, 1, "its tables belong to "+d.Name+"_app")
	if snapshot(t, d) != before {
		t.Error("a failed run changed something")
	}
	d.Admin.Exec(t, printed(t, exit.Stderr, ".* first run: ")...)
	client, _ := clientOf(t, u.setup(t, d, d.Owner))
	client.SQL(t, "SELECT * FROM item").WantRows(t, "[[1]]")
}

func TestSetupFindsTheTablesOutsidePublicOrSaysWhereTheyAre(t *testing.T) {
	t.Parallel()
	d, u := pgtest.New(t, `CREATE SCHEMA "Shop"; CREATE TABLE "Shop".item AS SELECT 1; CREATE SCHEMA hr; CREATE TABLE hr.pay ()`), newUser(t)
	u.setup(t, d, d.Admin).Want(t, 1, "no table in schema public", "--schemas a,b", "hr", "Shop")
	prisma := d.Admin
	prisma.URL += "&schema=Shop"
	client, _ := clientOf(t, u.setup(t, d, prisma))
	client.SQL(t, "SELECT * FROM item").WantRows(t, "[[1]]")
	client.SQL(t, "SELECT * FROM hr.pay").WantError(t, "permission denied")
}

func TestRemoveSparesWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	d, other, u := pgtest.New(t, shop), pgtest.New(t, shop), newUser(t).withPassword(password)
	other.Admin.Exec(t, "REVOKE CONNECT ON DATABASE "+other.Name+" FROM PUBLIC")
	u.setup(t, d, d.Admin).Want(t, 0)
	u.setup(t, d, other.Admin).Want(t, 0)
	u.setup(t, d, d.Admin, "--remove", "--role", d.Reader.Role).Want(t, 1, "did not make role")
	u.setup(t, d, d.Owner, "--remove").Want(t, 1, "cannot remove role", "Nothing was changed.")

	d.Admin.Exec(t, named(d, "ALTER TABLE sale OWNER TO $role"))
	exit := u.setup(t, d, d.Admin, "--remove")
	exit.Want(t, 1, "owns table public.sale")
	d.Admin.Exec(t, printed(t, exit.Stderr, "First run: ")...)

	u.setup(t, d, d.Admin, "--remove").Want(t, 0, "also removed from: "+other.Name)
	wantDenied(t, readonly(d), "TABLE item")
	other.As(readonly(d).Role, password).Exec(t, "TABLE item")
	u.setup(t, d, other.Admin, "--remove").Want(t, 0, "Dropped role")
	d.Admin.Exec(t, "TABLE sale")
}

func TestSetupRefusesBadArguments(t *testing.T) {
	t.Parallel()
	d, u := pgtest.New(t), newUser(t)
	wrong := d.As(d.Owner.Role, password)
	wrong.URL = strings.Replace(wrong.URL, "sslmode=disable", "sslmode=prefer", 1)
	exit := u.setup(t, d, wrong)
	exit.Want(t, 1, "authentication failed", "administrator's password")
	servertest.WantNone(t, exit.Stderr, "TLS", `\t`)
	u.setup(t, d, d.Owner).Want(t, 1, "CREATEROLE", "--role NAME")
	u.setup(t, d, d.Admin, "--remove", "--monitor").Want(t, 1, "only with --role")
	u.setup(t, d, d.Admin, "--schemas=").Want(t, 1, `no schema ""`, "--schemas a,b")
	servertest.With("setup", "").Run(t).Want(t, 1, "administrator's URL")
	servertest.With("setup", "--remove").Run(t).Want(t, 1, "administrator's URL")
	servertest.Program{Args: []string{"setup"}, Env: []string{"DATABASE_URL=" + d.Admin.URL}}.Run(t).Want(t, 0, "DO $setup$")
}

func TestPagilaGivesItsFilmsAndNoPassword(t *testing.T) {
	t.Parallel()
	d := pgtest.Pagila(t)
	client, _ := clientOf(t, newUser(t).setup(t, d, d.Admin))
	client.SQL(t, "SELECT count(*) FROM film").WantRows(t, "[[1000]]")
	client.SQL(t, "SELECT count(*) FROM staff_list").Want(t)
	client.SQL(t, "SELECT password FROM staff").WantError(t, "permission denied")
	staff := client.Call(t, "sample_rows", servertest.Args{"table_name": "staff"})
	staff.Want(t, "first_name")
	staff.WantNone(t, d.Admin.Value(t, "SELECT password FROM staff WHERE password IS NOT NULL LIMIT 1"))
}
