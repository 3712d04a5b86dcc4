package queries_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

// runStatements runs testdata/pagila/statements.jsonl as the owner of the tables, and checks that nothing changed.
func runStatements(t *testing.T, d *pgtest.Database) {
	lines, err := os.ReadFile(filepath.Join(pgtest.Root(), "testdata", "pagila", "statements.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	if !d.HasVersion(t, 14) { // Its numeric has no infinity.
		lines = bytes.ReplaceAll(lines, []byte("Infinity'::numeric"), []byte("Infinity'::float8"))
	}
	before := dump(t, d)
	program := servertest.With(d.Owner.URL)
	for _, client := range []*servertest.Client{program.HTTP(t), program.Stdio(t)} {
		for line := range bytes.Lines(lines) {
			var c struct {
				Name, SQL string
				Error     *string
			}
			var want, got map[string]json.RawMessage
			if json.Unmarshal(line, &c) != nil || json.Unmarshal(line, &want) != nil {
				t.Fatalf("malformed case: %s", line)
			}
			t.Run(c.Name, func(t *testing.T) {
				reply := client.SQL(t, c.SQL)
				if c.Error != nil {
					reply.Text = strings.ToLower(reply.Text)
					reply.WantError(t, strings.ToLower(*c.Error))
					return
				}
				reply.Decode(t, &got)
				for _, key := range []string{"columns", "rows", "rowCount", "truncated"} {
					if want[key] != nil && !bytes.Equal(got[key], want[key]) {
						t.Errorf("%s = %s, want %s", key, got[key], want[key])
					}
				}
			})
		}
	}
	if dump(t, d) != before {
		t.Error("the dump changed")
	}
}

var randomDumpKey = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`)

func dump(t *testing.T, d *pgtest.Database) string {
	t.Helper()
	output, err := d.Admin.Run(t, "pg_dump")
	if err != nil {
		t.Fatal(err, output)
	}
	return randomDumpKey.ReplaceAllString(output, "")
}

func TestStatementsOnOurOwnTables(t *testing.T) {
	t.Parallel()
	// The shared server may be a newer release than pg_dump can read.
	runStatements(t, pgtest.NewOn(t, pgtest.OwnCluster(t), "CREATE TABLE film AS SELECT 'a' AS title; CREATE TABLE film_actor AS SELECT 1 AS film_id"))
}

func TestStatementsOnPagila(t *testing.T) {
	t.Parallel()
	d := pgtest.Pagila(t)
	d.Admin.Exec(t, `DO $$ DECLARE name regclass; BEGIN
		FOR name IN SELECT oid FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p') LOOP
			EXECUTE format('ALTER TABLE %s OWNER TO `+d.Owner.Role+`', name);
		END LOOP; END $$`)
	runStatements(t, d)
}
