package explore_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

const harbour = `CREATE TYPE rig AS ENUM ('sloop'); CREATE TABLE port (id int PRIMARY KEY);
	CREATE TABLE "Boat" (id int PRIMARY KEY, port_id int, dock_id int, rig rig, state text);
	CREATE VIEW fleet AS SELECT id FROM "Boat"; CREATE TABLE tide (height int);
	INSERT INTO port VALUES (1); INSERT INTO "Boat" SELECT n, 1, 1, 'sloop', 'moored' FROM generate_series(1, 4) n`

func TestAWarmDescriptionTakesOneRoundTrip(t *testing.T) {
	d, client, r := serveRelayed(t, harbour)
	client.Call(t, "describe_table", table("tide")).Want(t, "height")
	wantOneTrip := func(names, part string) {
		t.Helper()
		// The server's own checks may fall into a call, but not into each.
		fewest := 100
		for range 2 {
			before := r.RoundTrips()
			client.Call(t, "describe_table", table(names)).Want(t, part)
			fewest = min(fewest, r.RoundTrips()-before)
			d.Owner.Exec(t, "INSERT INTO tide VALUES (1)")
		}
		if fewest != 1 {
			t.Errorf("%s took %d round trips", names, fewest)
		}
	}
	wantOneTrip("Boat", `"values":["moored"]`)
	wantOneTrip("boat", `"inferredKeys"`)
	wantOneTrip("public.fleet", `"definition"`)
	wantOneTrip("port, Boat", `JOIN \"Boat\" ON`)

	// Once nothing is being committed, a reply is reused, until something is.
	for _, step := range [][2]string{
		{"SELECT 1", `"values":["moored"]`},
		{`UPDATE "Boat" SET state = 'sunk'`, `"values":["sunk"]`},
		{`COMMENT ON COLUMN "Boat".rig IS 'Sails'`, "Sails"},
		{"ALTER TYPE rig ADD VALUE 'ketch'", "ketch"},
	} {
		d.Owner.Exec(t, step[0])
		for range 4 {
			client.Call(t, "describe_table", table("Boat")).Want(t, step[1])
		}
	}
}

func TestChangesShowInTheVeryNextDescription(t *testing.T) {
	for _, others := range []int{0, 320} {
		t.Run(fmt.Sprint("beside ", others, " tables"), func(t *testing.T) {
			d, client := serve(t, harbour, fmt.Sprintf(`DO $$ BEGIN FOR n IN 1..%d LOOP EXECUTE format('CREATE TABLE other_%%s (n int)', n); END LOOP; END $$`, others))
			after := func(sql string, keys ...string) {
				t.Helper()
				d.Owner.Exec(t, strings.ReplaceAll(sql, ":reader", d.Reader.Role))
				for range 3 {
					wantInferred(t, client, "Boat", keys...)
				}
			}
			after("SELECT 1", "port_id>port.id")
			after("CREATE TABLE weather (wind int)", "port_id>port.id")
			after("CREATE TABLE dock (id int PRIMARY KEY); INSERT INTO dock VALUES (1)", "port_id>port.id", "dock_id>dock.id")
			after(`ALTER TABLE "Boat" ADD home_port_id int`, "port_id>port.id", "dock_id>dock.id", "home_port_id>port.id")
			after("REVOKE SELECT ON port FROM :reader", "dock_id>dock.id")
			after(`ALTER TABLE "Boat" ADD CONSTRAINT docked FOREIGN KEY (dock_id) REFERENCES dock`)
			after(`ALTER TABLE "Boat" DROP CONSTRAINT docked`, "dock_id>dock.id")
			after("ALTER TABLE dock RENAME id TO dock_id", "dock_id>dock.dock_id")
			if others == 0 {
				after("GRANT SELECT ON port TO :reader", "port_id>port.id", "dock_id>dock.dock_id", "home_port_id>port.id")
			}

			d.Owner.Exec(t, "CREATE TABLE boat (oars int)")
			client.Call(t, "describe_table", table("boat")).Want(t, "oars")
			d.Owner.Exec(t, "DROP TABLE boat; REVOKE SELECT ON \"Boat\" FROM "+d.Reader.Role)
			client.Call(t, "describe_table", table("Boat")).WantError(t, "does not exist or is closed")
		})
	}
}

func TestDDLMeanwhileGivesTheTableOrSaysThatItIsGone(t *testing.T) {
	const create = `CREATE TYPE mood AS ENUM ('calm');
		CREATE TABLE flux (id serial PRIMARY KEY, hub_id int REFERENCES hub, n int DEFAULT 1 CHECK (n > 0), mood mood, twice int GENERATED ALWAYS AS (n * 2) STORED);
		CREATE INDEX ON flux (abs(n)); CREATE VIEW seen AS SELECT n FROM flux;`
	d, client := serve(t, "CREATE TABLE hub (id int PRIMARY KEY);"+create)
	owner, err := pgx.Connect(t.Context(), d.Owner.URL)
	servertest.Check(t, err)
	defer owner.Close(t.Context())
	var (
		changing sync.WaitGroup
		stop     = make(chan struct{})
	)
	changing.Go(func() {
		const drop = "DROP TABLE IF EXISTS flux CASCADE; DROP TYPE IF EXISTS mood;"
		for i := range 5000 {
			select {
			case <-stop:
				return
			default:
				// A deadlock with a description may undo a step.
				_, _ = owner.Exec(t.Context(), []string{drop, create, "ALTER TABLE flux DROP twice", drop + create}[i%4])
			}
		}
	})
	defer changing.Wait()
	defer close(stop)
	for i := range 150 {
		names := []string{"flux", "seen", "hub", "hub, flux"}[i%4]
		reply := client.Call(t, "describe_table", table(names))
		if reply.IsError {
			if names == "hub" || !strings.Contains(reply.Text, "does not exist or is closed") && !strings.Contains(reply.Text, "is gone or changing") {
				t.Fatalf("%s: %s", names, reply.Text)
			}
			continue
		}
		var described description
		reply.Decode(t, &described)
		for _, one := range described.Tables {
			if len(one.Columns) == 0 || strings.Contains(reply.Text, "???") {
				t.Fatalf("%s: %s", names, reply.Text)
			}
		}
	}
}

func TestALockedTableDoesNotStallTheDescriptionOfAnother(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE busy (id int PRIMARY KEY DEFAULT 1 CHECK (id > 0));
		CREATE TABLE declares (busy_id int REFERENCES busy); CREATE TABLE implies (busy_id int); INSERT INTO implies VALUES (1);
		CREATE VIEW reads AS SELECT id FROM busy; CREATE SCHEMA other; CREATE TABLE other.busy (id int DEFAULT 1);
		CREATE TABLE log (state text) PARTITION BY LIST (state); CREATE TABLE log_rest PARTITION OF log DEFAULT`)
	// A wait for the lock would end in an error.
	client := servertest.With(d.Reader.URL, "--lock-timeout", "200ms").HTTP(t)
	holder, err := pgx.Connect(t.Context(), d.Owner.URL)
	servertest.Check(t, err)
	defer holder.Close(t.Context())
	_, err = holder.Exec(t.Context(), "BEGIN; LOCK busy, log_rest")
	servertest.Check(t, err)
	for names, want := range map[string]string{
		"declares": `"foreignKeys"`, "implies": `"inferredKeys"`, "declares, implies": "JOIN busy ON", "other.busy": `"default":"1"`,
		"log": `"partitionCount":1`, "reads": "The definition of reads is left out",
	} {
		client.Call(t, "describe_table", table(names)).Want(t, want)
	}
	client.Call(t, "describe_table", table("busy")).WantError(t, "lock")
	_, err = holder.Exec(t.Context(), "ROLLBACK")
	servertest.Check(t, err)
	client.Call(t, "describe_table", table("reads")).Want(t, "FROM busy")
}
