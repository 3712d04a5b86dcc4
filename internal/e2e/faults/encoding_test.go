package faults_test

import (
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestItWorksOnADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	for _, encoding := range []string{"LATIN1", "SQL_ASCII"} {
		t.Run(encoding, func(t *testing.T) {
			d := pgtest.NewWith(t, "LOCALE 'C' ENCODING "+encoding, films, scribble, `CREATE TABLE "café" AS SELECT 'crème' AS "goût"`)
			c := connected(t, d.Owner.URL, noTimeout)
			wantAllTools(t, c)
			wantContained(t, c)
			c.Call(t, "sample_rows", servertest.Args{"table_name": "café"}).Want(t, `["goût"]`, `[["crème"]]`)
			c.SQL(t, "SELECT 'éééé', nothing FROM film").WantError(t, "column 16: nothing FROM film")
		})
	}
}

func TestACharacterThatTheDatabaseLacksIsAnErrorThatSaysSo(t *testing.T) {
	t.Parallel()
	c := connected(t, pgtest.NewWith(t, "LOCALE 'C' ENCODING LATIN1").Reader.URL)
	c.SQL(t, "SELECT '日本'").WantError(t, "no equivalent", "LATIN1")
	wantWorking(t, c)
}

func TestBytesThatAreNotUTF8AreAnErrorThatSaysHowToReadThem(t *testing.T) {
	t.Parallel()
	d := pgtest.NewWith(t, "LOCALE 'C' ENCODING SQL_ASCII", `CREATE TABLE legacy AS SELECT E'caf\351' AS word`)
	c := connected(t, d.Reader.URL)
	c.SQL(t, "SELECT word FROM legacy").WantError(t, "22021", "convert_from(convert(convert_to(column, 'SQL_ASCII'), 'LATIN1', 'UTF8'), 'UTF8')")
	c.SQL(t, "SELECT convert_from(convert(convert_to(word, 'SQL_ASCII'), 'LATIN1', 'UTF8'), 'UTF8') FROM legacy").WantRows(t, `[["café"]]`)
}
