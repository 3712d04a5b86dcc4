package explore_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/mark3labs/mcp-go/client/transport"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestASearchForAValueFindsItsTableAndSpelling(t *testing.T) {
	_, client := serve(t, clinic, `CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('Gloomy'); CREATE DOMAIN tag AS char(12);
		CREATE TABLE "Odd ""one""" ("Select" citext, b mood, c tag, d text, e text, f text[]);
		INSERT INTO "Odd ""one""" VALUES ('O''Brien', 'Gloomy', 'XJ-9', '北京市', repeat('essay ', 1000000), '{Sale,Free Shipping}')`)
	for question, want := range map[string]string{
		"aspirin":    `{"label":["ASPIRIN FORTE"]}`,
		"MCALLISTER": `{"maker":["McAllister Labs"]}`,
		"McAllister": `{"maker":["McAllister Labs"]}`,
		"zurich":     `"Zürich"`,
		"o'brien":    `{"Select":["O'Brien"]}`,
		"gloomy":     `{"b":["Gloomy"]}`,
		"xj-9":       `{"c":["XJ-9"]}`,
		"北京有多少人":     `{"d":["北京市"]}`,
		"shipping":   `{"f":["Free Shipping"]}`,
		"essay":      "Nothing matches",
	} {
		find(t, client, question).Want(t, want)
	}
}

func TestALargeTableIsSampledAndSearchedWithinBounds(t *testing.T) {
	_, client := serve(t, `CREATE TABLE member AS SELECT 'user' || n AS handle, 'note' || n AS remark,
			CASE WHEN n < 40000 THEN 'legacy' ELSE 'current' END AS plan FROM generate_series(1, 60000) n;
		INSERT INTO member VALUES ('Xanthe Quill', 'Yodel', 'current'); 
		CREATE TABLE device AS SELECT 'unit' || n AS serial, ''::text AS a, ''::text AS b, ''::text AS c FROM generate_series(1, 110000) n;
		INSERT INTO device VALUES ('Vega One', '', '', 'Zither'); CREATE INDEX ON device (serial); ANALYZE member, device`)
	find(t, client, "members by plan").Want(t, `"plan":["current","legacy"]`, "Values are from a sample of the rows of member.")
	find(t, client, "vega").Want(t, `"serial":["Vega One"]`)
	find(t, client, `Which plan is "xanthe quill" on?`).Want(t, `"handle":["Xanthe Quill"]`)
	find(t, client, "yodel").Want(t, `"remark":["Yodel"]`)
	find(t, client, "Zither").Want(t, `"rows":[]`, "may still be stored")
	find(t, client, "Xanthe is a member since when?").Want(t, `"handle":["Xanthe Quill"]`)
	find(t, client, "the plan, handle and remark of members with device vega").Want(t, `"serial":["Vega One"]`)
	find(t, client, "who has a zither?").Want(t, "may still be stored")
	find(t, client, "which members joined last week?").WantNone(t, "may still be stored")
}

func TestCodeListsDoNotUseUpTheScan(t *testing.T) {
	_, client := serve(t, `CREATE TABLE sender AS SELECT n AS id, 'name' || n AS name, 'mail' || n AS mail, 'box' || n AS box FROM generate_series(1, 40000) n;
		INSERT INTO sender VALUES (0, 'Xanthe Quill'); ALTER TABLE sender ADD PRIMARY KEY (id);
		CREATE TABLE parcel AS SELECT 1 AS sender_id, 'S' AS size, 'air' AS route, 'new' AS state, 'box' AS wrap, 'low' AS risk FROM generate_series(1, 60000);
		ANALYZE sender, parcel`)
	find(t, client, "Parcels that are from Xanthe Quill").Want(t, `"name":["Xanthe Quill"]`)
}

func TestSearchRunsNoViewAndReachesNoOtherServer(t *testing.T) {
	d, client := serve(t, `CREATE VIEW slow_pets AS SELECT 'Rex' || pg_sleep(600)::text AS name;
		CREATE MATERIALIZED VIEW future_pets AS SELECT 'Rex'::text AS name WITH NO DATA;
		CREATE TABLE all_pets (name text) PARTITION BY LIST (name); CREATE TABLE here PARTITION OF all_pets FOR VALUES IN ('Rex');
		INSERT INTO all_pets VALUES ('Rex')`)
	d.Admin.Exec(t, `CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
		CREATE FOREIGN TABLE far PARTITION OF all_pets DEFAULT SERVER files OPTIONS (program 'echo Rex II')`)
	reply := find(t, client, "pets named Rex")
	reply.Want(t, `"slow_pets"`, `"future_pets"`, `"all_pets"`, "Values were not read from ")
	reply.WantNone(t, "Rex")
}

func inOpenSession(t *testing.T, login pgtest.Login, sql string) *pgconn.PgConn {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), login.URL)
	servertest.Check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	servertest.Check(t, conn.Exec(t.Context(), sql).Close())
	return conn
}

func TestALockedTableStallsNoListing(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE log (level text) PARTITION BY LIST (level); CREATE TABLE log_1 PARTITION OF log DEFAULT;
		CREATE TABLE host AS SELECT 'Hermes'::text AS name; INSERT INTO log VALUES ('Fatal')`)
	// With these limits a call that waited for the lock would outlast the test.
	client := servertest.With(d.Reader.URL, "--timeout=10m", "--lock-timeout=10m").HTTP(t)
	locker := inOpenSession(t, d.Owner, "BEGIN; LOCK TABLE log_1")
	client.Call(t, "list_tables", nil).Want(t, `"log"`, `"level text"`)
	client.Call(t, "list_tables", servertest.Args{"offset": 1}).Want(t, `"log"`)
	find(t, client, "log hermes fatal").Want(t, `"Hermes"`, "Values were not read from log.")
	servertest.Check(t, locker.Close(t.Context()))
	servertest.Eventually(t, "the values are read", func() bool { return strings.Contains(find(t, client, "log").Text, `"Fatal"`) })
}

func TestHiddenValuesAreNeitherShownNorFound(t *testing.T) {
	d, client := serve(t, `CREATE TABLE login (name text, password text); INSERT INTO login VALUES ('ann', 'swordfish'), ('bob', 'swordfish');
		CREATE TABLE setting (k text, v text); INSERT INTO setting VALUES ('smtp_password', 'tangerine');
		CREATE TABLE hook (body text); INSERT INTO hook VALUES ('{"password": "tangerine"}')`)
	wantFound(t, client, "swordfish", "")
	for _, question := range []string{"", "login password", "settings hooks"} {
		find(t, client, question).WantNone(t, "swordfish", "tangerine")
	}
	find(t, servertest.With(d.Reader.URL, "--show-column", "login.password").HTTP(t), "swordfish").Want(t, `"password":["swordfish"]`)
}

func TestOneCallersSearchesChangeNothingForAnother(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	login, tenant, auditor := d.NewRole(t, "login", "NOINHERIT"), d.NewRole(t, "tenant", "").Role, d.NewRole(t, "auditor", "").Role
	d.Admin.Exec(t, fmt.Sprintf(`GRANT %[1]s, %[2]s TO %[3]s; CREATE TABLE ledger AS SELECT 'Offshore'::text AS entry;
		CREATE TABLE diary AS VALUES ('ann', 'Picnic'), ('bob', 'Regatta'); ALTER TABLE diary ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON diary USING (column1 = current_setting('request.jwt.claims')::json ->> 'sub');
		GRANT SELECT ON diary TO %[1]s; GRANT SELECT ON ledger TO %[2]s`, tenant, auditor, login.Role))
	const padding = "-0123456789abcdef"
	server := servertest.Program{
		Args: []string{login.URL, "--pool-size", "2", "--caller-roles", "ann=" + tenant + ",bob=" + tenant + ",cy=" + auditor},
		Env:  []string{"PGREADONLY_ACCESS_KEYS=ann:ann" + padding + ",bob:bob" + padding + ",cy:cy" + padding},
	}.Serve(t)
	finds := map[string]map[string]string{"ann": {"picnic": "diary"}, "bob": {"regatta": "diary"}, "cy": {"offshore": "ledger", "entry": "ledger"}}
	first := map[string]string{}
	for range 3 {
		for caller, found := range finds {
			client := server.Connect(t, "/mcp", transport.WithHTTPHeaders(map[string]string{"X-Api-Key": caller + padding}))
			for _, question := range []string{"picnic", "regatta", "offshore", "entry"} {
				wantFound(t, client, question, found[question])
			}
			if whole := find(t, client, "").Text; first[caller] == "" {
				first[caller] = whole
			} else if whole != first[caller] {
				t.Errorf("%s saw %s and then %s", caller, first[caller], whole)
			}
		}
	}
	servertest.WantNone(t, first["ann"], "Regatta", "ledger")
	servertest.WantNone(t, first["cy"], "diary")
}

func TestAWarmSearchTakesOneRoundTripUntilSomethingIsCommitted(t *testing.T) {
	d, client, r := serveRelayed(t, clinic)
	want := func(trips int, question string) {
		t.Helper()
		before := r.RoundTrips()
		find(t, client, question).Want(t, `"town"`)
		if took := r.RoundTrips() - before; took != trips {
			t.Errorf("%q took %d round trips, want %d", question, took, trips)
		}
	}
	find(t, client, "visits by patients")
	want(1, "What fees did patients from Zurich pay?")
	want(1, "towns like Atlantis")
	want(1, "")
	want(1, "Which patients came last week?")
	inOpenSession(t, d.Owner, "INSERT INTO town VALUES (3, 'Atlantis'); CREATE TEMP TABLE scratch (a int PRIMARY KEY)")
	want(2, "towns like Atlantis")
	want(1, "towns like Atlantis")
}

func TestARareCodeThatIsAskedForShowsBesideTheCommonOnes(t *testing.T) {
	_, client := serve(t, `CREATE TABLE booking AS
		SELECT CASE WHEN n = 59000 THEN 'Voided' WHEN n % 2 = 0 THEN 'Held' ELSE 'Paid' END AS state FROM generate_series(1, 60000) n; ANALYZE`)
	find(t, client, "Which bookings are Voided?").Want(t, `"state":["Held","Paid","Voided"]`)
	find(t, client, "How many voids did we have?").Want(t, `"state":["Held","Paid","Voided"]`)
	find(t, client, "Which bookings have lapsed?").WantNone(t, "may still be stored")
}

func TestARoleThatReadsOnlyViewsGetsTheirValuesAndJoins(t *testing.T) {
	d, client := serve(t, `CREATE TABLE t1 AS SELECT n AS id, 'Liberia'::text AS flag, 'swordfish'::text AS password FROM generate_series(1, 4) n;
		CREATE TABLE t2 AS SELECT n AS vessel_id, 'Port of Rotterdam'::varchar AS port FROM generate_series(1, 4) n;
		CREATE VIEW vessel AS SELECT id, upper(flag) AS flag, password FROM t1 WHERE id > 0;
		CREATE VIEW arrival AS SELECT * FROM t2 WHERE now() > '2000-01-01';
		CREATE FUNCTION same(text) RETURNS text LANGUAGE sql IMMUTABLE AS 'SELECT $1';
		CREATE VIEW risky_renamed AS SELECT password AS motto FROM t1;
		CREATE VIEW risky_grouped AS SELECT flag FROM t1 GROUP BY flag;
		CREATE VIEW risky_volatile AS SELECT flag || pg_sleep(0)::text AS flag FROM t1;
		CREATE VIEW risky_call AS SELECT same(flag) AS flag FROM t1;
		REVOKE ALL ON t1, t2 FROM :reader`)
	reply := find(t, client, "arrivals of vessels from liberia in rotterdam")
	reply.Want(t, `"flag":["LIBERIA"]`, `"port":["Port of Rotterdam"]`, "arrival.vessel_id = vessel.id (inferred)")
	client.Call(t, "describe_table", table("vessel, arrival")).Want(t, `"values":["LIBERIA"]`, "JOIN arrival ON")
	for _, question := range []string{"", "risky Liberia", "swordfish"} {
		find(t, client, question).WantNone(t, `"Liberia"`, "swordfish")
	}
	d.Owner.Exec(t, "CREATE OR REPLACE VIEW arrival AS SELECT * FROM t2 ORDER BY port")
	find(t, client, "arrivals").WantNone(t, "Rotterdam")
}

func TestASearchTakesAtMostThreeRoundTripsWhileOthersCommit(t *testing.T) {
	d, client, r := serveRelayed(t, clinic+`; CREATE TABLE sample AS SELECT 'tube' || n AS tag FROM generate_series(1, 50000) n; ANALYZE sample`)
	find(t, client, "visits by patients")
	d.Owner.Exec(t, "INSERT INTO drug VALUES (3, 'Zephyrol'); INSERT INTO sample VALUES ('Quokka')")
	before := r.RoundTrips()
	find(t, client, "Did a town see Zephyrol, or Quokka?").Want(t, `"Zephyrol"`, `"Quokka"`)
	if took := r.RoundTrips() - before; took > 3 {
		t.Errorf("took %d round trips", took)
	}
}
