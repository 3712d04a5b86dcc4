package diagnose_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
	"github.com/pgreadonly/pgreadonly/internal/testing/relay"
	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestTheToolNeedsItsFlagAndAKnownTopic(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t)
	servertest.With("invoke", "diagnose", d.Reader.URL).Run(t).Want(t, 1, "no such tool")
	servertest.With("invoke", "--diagnostics", "diagnose", `{"topic":"Locks"}`, d.Reader.URL).Run(t).Want(t, 0, `"summary"`)
	servertest.With("invoke", "--diagnostics", "diagnose", `{"topic":"bloat"}`, d.Reader.URL).Run(t).Want(t, 1, "one of: locks, activity")
}

// troubled makes tables that each have a duplicate index and a sequence at 75% of its limit or, for the last, 99%.
func troubled(count int) string {
	return fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%[1]d LOOP
		EXECUTE format('CREATE TABLE %%1$I (id smallserial PRIMARY KEY); CREATE INDEX ON %%1$I (id)', repeat('é', 20) || i);
		PERFORM setval(pg_get_serial_sequence(quote_ident(repeat('é', 20) || i), 'id'), CASE i WHEN %[1]d THEN 32700 ELSE 25000 END);
		COMMIT;
	END LOOP; END $$`, count)
}

func TestManyFindingsAreCutWorstFirstAndCounted(t *testing.T) {
	t.Parallel()
	// With so small a lock table, the sequences are read 12 at a time.
	d := pgtest.NewOn(t, pgtest.OwnCluster(t, "max_locks_per_transaction=10", "max_connections=10"), troubled(60))
	got := monitor(t, d).diagnose(t, "")
	var severities []string
	for _, f := range got.Findings {
		severities = append(severities, f.Severity)
	}
	if want := []string{"critical", "warning", "warning", "notice", "notice", "notice"}; !slices.Equal(severities, want) || !got.Truncated || len(got.Text) > 4000 {
		t.Errorf("severities = %v, want %v, in %d bytes", severities, want, len(got.Text))
	}
	got.Want(t, "120 findings", "index-duplicate 57", "sequence-near-limit 57")
	connect(t, d.NewRole(t, "other", "").URL).diagnose(t, "sequences").Want(t, "lacks SELECT (60)")

	for _, maxBytes := range []int{1000, 2500} {
		c := connect(t, d.Reader.URL, "--max-bytes", strconv.Itoa(maxBytes), "--pool-size", "1")
		for _, topic := range []string{"", "sequences"} {
			if got := c.diagnose(t, topic); len(got.Text) > maxBytes || !got.Truncated || len(got.Findings) == 0 || got.Findings[0].Severity != "critical" {
				t.Errorf("with --max-bytes %d, got %d bytes: %s", maxBytes, len(got.Text), got.Text)
			}
		}
	}
}

func TestADiagnosisCostsOneRoundTrip(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.New(t, accounts).Reader.URL)
	servertest.Check(t, err)
	r, err := relay.Start(address.Host, 0)
	servertest.Check(t, err)
	t.Cleanup(r.Close)
	address.Host = r.Address()
	c := connect(t, address.String(), "--pool-size", "1")
	c.Server.AwaitLog(t, "connected")
	c.SQL(t, "SELECT 1").Want(t)
	for _, topic := range topics {
		before := r.RoundTrips()
		if c.diagnose(t, topic); r.RoundTrips()-before != 1 {
			t.Errorf("topic %q took %d round trips", topic, r.RoundTrips()-before)
		}
	}
}
