package toolbox_test

import (
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestAMistakeStopsStartUpWithFileLineAndCause(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t).Reader
	q := query("q", "SELECT 1")
	for _, c := range []struct{ afterSource, want string }{
		{"colour: red\n" + q, `11: key "colour" is not supported`},
		{strings.Replace(q, "postgres-sql", "mysql-sql", 1), `13: type "mysql-sql" is not supported`},
		{query("q", "SELECT ${NOT_SET}"), "16: environment variable NOT_SET is not set"},
		{query("q", "SELECT $3", "name: a, type: string", "name: b, type: string"), "16: tool q: the statement uses $3, but the tool declares 2 parameters"},
		{query("q", "SELECT 'a"), "16: tool q: "},
		{"templateParameters: [{name: t, type: string, description: A table.}]\n" + q, "11: templateParameters is not supported: it splices"},
		{"authRequired: [staff]\n" + q, `11: no authService is named "staff"`},
		{"scopesRequired: [read]\n" + q, "11: scopesRequired needs an authService"},
		{toolset("docs", "missing"), `13: no tool is named "missing"`},
		{"queryParams: {sslmode: maybe}\n" + strings.Replace(source("db"), "name: db", "name: other", 1), "13: source other: "},
		{query("list_tables", "SELECT 1"), "12: tool list_tables is also one of --prebuilt postgres"},
		{q + toolset("postgres_readonly", "q"), "20: toolset postgres_readonly is also that of --prebuilt postgres"},
	} {
		exit := configured(t, login, source("db")+c.afterSource, "--stdio", "--prebuilt", "postgres").Run(t)
		exit.Want(t, 1, "tools.yaml:"+c.want)
		servertest.WantNone(t, exit.Stderr, login.Password)
	}
}

func TestAConfigFileMustExistAndStandAlone(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t).Reader
	servertest.With("--stdio", "--config", "absent.yaml").Run(t).Want(t, 1, "--config", "absent.yaml")
	configured(t, login, twoToolsets, "--stdio", login.URL).Run(t).Want(t, 1, "names its own sources")
}

func TestDoctorPreparesEveryStatementWithoutRunningIt(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t, pages).Reader
	sound := source("db") + query("good", "SELECT id / 0 FROM pages WHERE team = $1", "name: team, type: string") + query("write", "DELETE FROM pages")
	configured(t, login, sound, "doctor").Run(t).Want(t, 0,
		"Source db", "OK   Tool good prepares.", "WARN statement-refused: tools.yaml:24: tool write", "Failures: 0.")

	configured(t, login, sound+query("typo", "SELECT taem FROM pages")+query("last", "SELECT 1"), "doctor").Run(t).Want(t, 1,
		"FAIL statement-invalid: tools.yaml:32: tool typo", `"taem" does not exist`, "OK   Tool last prepares.", "Failures: 1.")

	configured(t, login, "colour: red\n", "doctor").Run(t).Want(t, 1, "tools.yaml:1:")
}
