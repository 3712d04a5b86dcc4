package display

import (
	"strings"
	"testing"
)

func TestRowsAlignByWidthOnScreen(t *testing.T) {
	got := Result(`{"columns":["name","price"],"note":"More.","joins":["a.x = b.y"],"rows":[["顧客",2.50],["a\u001b[2J\n\u009b\u202e",null],[["x"],10]]}`)
	want := `name                    price
----------------------  -----
顧客                     2.50
a\x1b[2J\n\u009b\u202e   NULL
["x"]                      10
(3 rows)
Join: a.x = b.y
More.
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestObjectsKeepTheirColumnOrder(t *testing.T) {
	got := Objects([]string{`{"z":1,"a":"x"}`, `{"truncated":true}`})
	if want := "z  a\n-  -\n1  x\n(1 row)\n{\"truncated\":true}\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestADescriptionAndAProfileReadAsText(t *testing.T) {
	got := Result(`{"tables":[{"schemaName":"s","tableName":"t\u0007","relationKind":"table","primaryKey":["id"],
		"columns":[{"name":"id","type":"size","enum":["S","M"],"nullable":false}],
		"foreignKeys":[{"table":"u","columns":["id"],"referencedColumns":["key"]}]}],
		"joins":[{"to":"u","paths":[{"sql":"FROM t JOIN u","multiplies":["u"]}]}]}`) +
		Result(`{"columns":["n"],"rows":[],"profile":{"basis":"all rows","rows":4,"columns":[{"name":"n","nullShare":0.25,"distinct":2}]}}`)
	for _, want := range []string{
		`s.t\a (table)`, "id      size  not null one of (S, M)", "Primary key: id", "Foreign key: (id) to u (key)", "Path: FROM t JOIN u",
		"Multiplies rows at: u", "Profile of 4 rows (all rows)", "n             0.25         2",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

func TestADiagnosisReadsAsText(t *testing.T) {
	got := Result(`{"summary":"1 finding.","findings":[{"severity":"warning","code":"dead-rows","object":"s.\"t\u001b\"","problem":"Slow.",
		"figures":{"dead_rows":9,"autovacuum":false},"fix":"VACUUM;"}],
		"details":[{"name":"big_tables","columns":["object","rows"],"rows":[["s.t",10]]}],"notChecked":["Queries."]}`)
	want := `1 finding.

WARNING dead-rows: s."t\x1b"
  Slow.
  dead rows:            9
  autovacuum:           false
  fix:                  VACUUM;

big tables:
object  rows
------  ----
s.t       10

Not checked:
- Queries.
`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
