package cli_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const twoRows = "SELECT current_setting('application_name') FROM generate_series(1, 2)"

func TestAnEnvFileWorksHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	clean := fill(t, d.Reader, "DATABASE_URL=\"postgres"+afterScheme+"\"\n# A comment\n\nexport PGREADONLY_MAX_ROWS=1 # one\n")
	windows := strings.ReplaceAll(clean, "\n", " \r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	servertest.Check(t, err)
	for _, content := range []string{clean, "\uFEFF" + windows, utf16, strings.TrimSpace(clean)} {
		with(query(twoRows), "--env-file", tempFile(t, content)).Run(t).Want(t, 0, `"rowCount":1`)
	}
	query(twoRows, "PGREADONLY_ENV_FILE="+tempFile(t, clean), "PGREADONLY_MAX_ROWS=2").Run(t).Want(t, 0, `"rowCount":2`)
}

func TestADollarSignInAnEnvFileTakesTheRealVariableAndIsNeverErased(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	d.Admin.Exec(t, "ALTER ROLE "+d.Reader.Role+" PASSWORD 'pa$5Word$'")
	file := tempFile(t, fill(t, d.Reader, "DB_NAME=<database>\nDB_USER=nobody\nPGPASSWORD=pa$5Word$\nDATABASE_URL=postgres://${DB_USER}@<host>:$DB_PORT/$DB_NAME"))
	with(query("SELECT 7", "DB_USER="+d.Reader.Role, fill(t, d.Reader, "DB_PORT=<port>")), "--env-file", file).Run(t).Want(t, 0, "[[7]]")
}

func TestABadEnvFileIsReportedByLineAndNeverQuoted(t *testing.T) {
	t.Parallel()
	for cause, content := range map[string]string{
		"file:2: expected NAME=VALUE": "A=1\nB='hunter2\nC=3\n",
		"file:4: expected NAME=VALUE": "A=\"two\nlines\"\n\nhunter2\nB=hunter2",
		"file:1: expected NAME=VALUE": "A\x00=\x00hunter2\x00",
		"larger than 256 KiB":         strings.Repeat("A=hunter2\n", 30_000),
	} {
		exit := servertest.With("--env-file", tempFile(t, content)).Run(t)
		exit.Want(t, 1, "--env-file", cause)
		servertest.WantNone(t, exit.Stderr, "hunter2")
	}
	servertest.With("doctor", "--env-file", "missing.env").Run(t).Want(t, 1, "missing.env: no such file")
}
