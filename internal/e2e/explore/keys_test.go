package explore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func wantInferred(t *testing.T, client *servertest.Client, name string, want ...string) {
	t.Helper()
	var got []string
	for _, key := range describe(t, client, name).Tables[0].InferredKeys {
		got = append(got, fmt.Sprintf("%s>%s.%s", strings.Join(key.Columns, "+"), key.Table, strings.Join(key.ReferencedColumns, "+")))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s has the inferred keys %q, want %q", name, got, want)
	}
}

func TestKeysAreInferredAndCheckedOnTheRows(t *testing.T) {
	d, client := serve(t, `CREATE TABLE ports (id int PRIMARY KEY); CREATE TABLE ships (id bigint PRIMARY KEY);
		CREATE TABLE crew (crew_id int, name text); CREATE TABLE cargo (id int PRIMARY KEY); CREATE TABLE flag (flag_id int);
		CREATE TABLE "Pilot" ("Id" uuid PRIMARY KEY);
		CREATE TABLE voyage (port_id int REFERENCES ports, ship_id int, crew_id int, cargo_id int, flag_id int, "PilotId" uuid) PARTITION BY LIST (ship_id);
		CREATE TABLE voyage_rest PARTITION OF voyage DEFAULT; CREATE VIEW recent AS SELECT ship_id FROM voyage;
		INSERT INTO ships SELECT generate_series(1, 20); INSERT INTO crew SELECT generate_series(1, 20); INSERT INTO cargo SELECT generate_series(1, 20);
		INSERT INTO flag SELECT n % 2 FROM generate_series(1, 20) n;
		INSERT INTO voyage SELECT NULL, n, n, 900 + n, 1 FROM generate_series(0, 20) n`)
	// One orphan is no objection. No cargo_id matches, and a flag_id names ten flags.
	want := []string{"ship_id>ships.id", "crew_id>crew.crew_id", `PilotId>"Pilot".Id`}
	wantInferred(t, client, "voyage", want...)
	wantInferred(t, client, "voyage_rest", want...)
	wantInferred(t, client, "recent", "ship_id>ships.id")
	client.Call(t, "describe_table", table("voyage, cargo")).Want(t, "No foreign-key path")

	d.Owner.Exec(t, "UPDATE voyage SET cargo_id = 1, crew_id = crew_id + 15")
	wantInferred(t, client, "voyage", "ship_id>ships.id", "cargo_id>cargo.id", `PilotId>"Pilot".Id`)
}

func TestCompositeKeysAreInferredAndChecked(t *testing.T) {
	d, client := serve(t, `CREATE TABLE board (org int, id int, PRIMARY KEY (org, id)); CREATE TABLE card (org int, board_id int);
		INSERT INTO board VALUES (1, 1), (2, 2); INSERT INTO card VALUES (1, 1)`)
	wantInferred(t, client, "card", "org+board_id>board.org+id")
	d.Owner.Exec(t, "UPDATE card SET org = 2")
	wantInferred(t, client, "card")
}

func TestAHiddenColumnIsMarkedAndGivesNothingAway(t *testing.T) {
	_, client := serve(t, `CREATE TABLE person (ssn text PRIMARY KEY); INSERT INTO person VALUES ('1');
		CREATE DOMAIN phrase AS text DEFAULT 'from-domain';
		CREATE TABLE login (ssn text, password text DEFAULT 'changeme', api_key phrase); INSERT INTO login (ssn) VALUES ('2'), ('2'), ('2')`)
	reply := client.Call(t, "describe_table", table("login"))
	reply.Want(t, `{"name":"password","type":"text","nullable":true,"hidden":true}`)
	reply.WantNone(t, "changeme", "from-domain", `"values"`)
	// The rows would refute it, and so tell that no person has that number.
	wantInferred(t, client, "login", "ssn>person.ssn")
}

func TestShortCodeListsComeWithTheirColumns(t *testing.T) {
	d, client := serve(t, `CREATE TABLE assay (id int, result char(1), note text);
		INSERT INTO assay SELECT n, CASE n % 2 WHEN 0 THEN '+' ELSE '-' END, 'note ' || n FROM generate_series(1, 100) n;
		CREATE TABLE large AS SELECT 'open' AS state FROM generate_series(1, 25000)`)
	reply := client.Call(t, "describe_table", table("assay"))
	reply.Want(t, `"values":["+","-"]`)
	reply.WantNone(t, "note 1", "sample")
	d.Owner.Exec(t, "INSERT INTO assay VALUES (0, '?')")
	client.Call(t, "describe_table", table("assay")).Want(t, `"values":["+","-","?"]`)
	client.Call(t, "describe_table", table("large")).Want(t, `"values":["open"]`, "The values of large are from a sample")
}

func TestWhatIsRememberedForOneCallerNeverShowsToAnother(t *testing.T) {
	t.Parallel()
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "autovacuum=off"))
	login, clerk, chief := d.NewRole(t, "login", "NOINHERIT"), d.NewRole(t, "clerk", "").Role, d.NewRole(t, "chief", "").Role
	d.Admin.Exec(t, fmt.Sprintf(`GRANT %[1]s, %[2]s TO %[3]s;
		CREATE TABLE vault (id int PRIMARY KEY); CREATE TABLE memo (vault_id int, author text, budget text); CREATE TABLE shelf (vault_id int, label text);
		INSERT INTO vault VALUES (1); INSERT INTO memo SELECT 1, who, 'ample' FROM unnest(ARRAY['ann', 'bob']) who, generate_series(1, 4);
		ALTER TABLE memo ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON memo USING (author = current_setting('request.jwt.claims')::json ->> 'sub');
		GRANT SELECT (vault_id, author) ON memo TO %[1]s; GRANT SELECT (vault_id) ON shelf TO %[1]s;
		GRANT SELECT ON vault, memo, shelf TO %[2]s`, clerk, chief, login.Role))
	key := func(name string) string { return strings.Repeat(name, 12) }
	server := servertest.Program{
		Args: []string{login.URL, "--caller-roles", fmt.Sprintf("ann=%s,bob=%[1]s,cat=%s", clerk, chief)},
		Env:  []string{fmt.Sprintf("PGREADONLY_ACCESS_KEYS=ann:%s,bob:%s,cat:%s", key("ann"), key("bob"), key("cat"))},
	}.Serve(t)
	as := func(name string) *servertest.Client {
		return server.Connect(t, "/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + key(name)}))
	}
	ann, bob, cat := as("ann"), as("bob"), as("cat")
	for range 4 {
		wantInferred(t, cat, "shelf", "vault_id>vault.id")
		ann.Call(t, "describe_table", table("shelf")).WantNone(t, "inferredKeys", "label")
		ann.Call(t, "describe_table", table("memo")).Want(t, `"values":["ann"]`)
		reply := bob.Call(t, "describe_table", table("memo"))
		reply.Want(t, `"values":["bob"]`)
		reply.WantNone(t, "budget", "inferredKeys")
	}
}
