package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

func TestInvalidAndDuplicateIndexes(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE "Order Lines" (id int PRIMARY KEY, sku text); INSERT INTO "Order Lines" VALUES (1, 'a'), (2, 'a');
		CREATE INDEX plain_copy ON "Order Lines" (id);
		ALTER TABLE "Order Lines" ADD CONSTRAINT unique_copy UNIQUE (id);
		CREATE INDEX lowered ON "Order Lines" (lower(sku)) WHERE id IN (1, 2);
		CREATE INDEX "Lowered again" ON "Order Lines"   (lower( sku ))  WHERE id IN (1,2);
		CREATE INDEX other_expression ON "Order Lines" (upper(sku)) WHERE id IN (1, 2);
		CREATE INDEX other_predicate ON "Order Lines" (lower(sku)) WHERE id IN (1, 3);
		CREATE INDEX other_method ON "Order Lines" USING hash (id);
		CREATE INDEX with_more ON "Order Lines" (id) INCLUDE (sku);
		CREATE TABLE parts (id int) PARTITION BY LIST (id); CREATE TABLE part PARTITION OF parts DEFAULT;
		CREATE INDEX parted ON parts (id); CREATE INDEX parted_copy ON parts (id)`)
	if _, err := d.Owner.Try(`CREATE UNIQUE INDEX CONCURRENTLY failed ON "Order Lines" (sku)`); err == nil {
		t.Fatal("the index was built")
	}
	c := monitor(t, d)
	got := c.diagnose(t, "indexes")
	got.wantFindings(t, "index-invalid public.failed", "index-duplicate public.plain_copy", "index-duplicate public.unique_copy",
		`index-duplicate public."Lowered again"`, "index-duplicate public.parted_copy")
	got.Want(t, "the statistics are too young", "indexes_not_scanned_yet")
	c.find(t, "indexes", "index-duplicate", "public.plain_copy", "Order Lines_pkey")
	d.Owner.Exec(t, `DELETE FROM "Order Lines" WHERE id = 2`)
	for _, f := range got.Findings {
		c.fix(t, d.Owner, "indexes", f)
	}
}

func TestForeignKeysWithoutAnIndex(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE parent (a int PRIMARY KEY, b int, UNIQUE (a, b)); INSERT INTO parent VALUES (1, 1);
		CREATE TABLE child (bare int REFERENCES parent, second int REFERENCES parent, partial int REFERENCES parent,
			served int REFERENCES parent, not_null int REFERENCES parent, a int, b int, FOREIGN KEY (a, b) REFERENCES parent (a, b));
		CREATE INDEX ON child (served, second); CREATE INDEX ON child (b, a);
		CREATE INDEX ON child (partial) WHERE a > 5; CREATE INDEX ON child (not_null) WHERE not_null IS NOT NULL;
		CREATE TABLE small (a int REFERENCES parent);
		CREATE TABLE parts (n int, a int REFERENCES parent) PARTITION BY RANGE (n);
		CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (600); CREATE TABLE high PARTITION OF parts DEFAULT;
		INSERT INTO child SELECT FROM generate_series(1, 1200); INSERT INTO parts SELECT generate_series(1, 1200)`, "ANALYZE child, parts")
	c := monitor(t, d)
	got := c.diagnose(t, "indexes")
	got.wantFindings(t, "foreign-key-unindexed public.child (bare)", "foreign-key-unindexed public.child (second)",
		"foreign-key-unindexed public.child (partial)", "foreign-key-unindexed public.parts (a)")
	got.Want(t, "public.small (a)")
	for _, f := range got.Findings {
		c.fix(t, d.Owner, "indexes", f)
	}
}

func TestALargeTableThatIsAlwaysScanned(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE visits AS SELECT generate_series(1, 12000) AS id",
		"DO 'BEGIN FOR i IN 1..30 LOOP PERFORM FROM visits WHERE id = i; END LOOP; END'")
	monitor(t, d).find(t, "", "table-scanned", "public.visits", `"sequential_scans":30,"rows_read":360000,"index_scans":0`)
}

func TestDeadRowsAndStaleStatistics(t *testing.T) {
	t.Parallel()
	// On a shared server, other tests' transactions could keep VACUUM from removing the rows.
	d := pgtest.NewOn(t, pgtest.OwnCluster(t),
		"CREATE TABLE jobs WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 4000) AS id", "DELETE FROM jobs WHERE id > 1000")
	c := monitor(t, d)
	c.fix(t, d.Owner, "vacuum", c.find(t, "", "statistics-stale", "public.jobs", `"changed_rows":7000`))
	c.fix(t, d.Owner, "vacuum", c.find(t, "", "dead-rows", "public.jobs", `"dead_rows":3000`, `"autovacuum":false`))
}

func TestATableWithNeitherStatisticsNorCounters(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, "CREATE TABLE upgraded WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 3000) AS id")
	c := monitor(t, d)
	c.find(t, "vacuum", "statistics-stale", "public.upgraded")
	d.Admin.Exec(t, "SELECT pg_stat_reset()")
	c.await(t, "vacuum", func(d diagnosis) bool { return d.index("statistics-stale", "public.upgraded") < 0 })
	d.Owner.Exec(t, "SELECT count(*) FROM upgraded")
	c.fix(t, d.Owner, "vacuum", c.find(t, "", "statistics-stale", "public.upgraded", `"estimated_rows":3000`))
}

func TestSequencesNearTheLimitOfTheirColumn(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE DOMAIN tiny AS smallint;
		CREATE SEQUENCE wide; CREATE SEQUENCE domained; CREATE SEQUENCE digits; CREATE SEQUENCE down INCREMENT -1;
		CREATE SEQUENCE capped MAXVALUE 100; CREATE SEQUENCE cycling MAXVALUE 100 CYCLE; CREATE SEQUENCE fresh;
		CREATE SEQUENCE late AS int START 2000000000;
		CREATE TABLE t (serial serial, identity smallint GENERATED ALWAYS AS IDENTITY, roomy bigserial, widened serial,
			narrow int DEFAULT nextval('wide'), tiny tiny DEFAULT nextval('domained'), n numeric(6, 2) DEFAULT nextval('digits'),
			negative int DEFAULT nextval('down'));
		ALTER TABLE t ALTER widened TYPE bigint;
		SELECT setval('t_serial_seq', 2e9::int), setval('t_identity_seq', 26000), setval('t_roomy_seq', 2e9::int),
			setval('t_widened_seq', 2e9::int), setval('wide', 3e9::bigint), setval('domained', 32000), setval('digits', 9900),
			setval('down', -2e9::int), setval('capped', 99), setval('cycling', 99)`)
	c := monitor(t, d)
	c.find(t, "", "sequence-near-limit", "public.wide", "critical", `"column":"public.t.narrow"`, `"limit":2147483647`)
	c.find(t, "sequences", "sequence-near-limit", "public.t_identity_seq", "warning", `"percent_used":79.3`)
	var want []string
	for name := range strings.FieldsSeq("t_serial_seq t_identity_seq t_widened_seq wide domained digits down capped late") {
		want = append(want, "sequence-near-limit public."+name)
	}
	got := c.diagnose(t, "sequences")
	got.wantFindings(t, want...)
	for _, f := range got.Findings {
		c.fix(t, d.Owner, "sequences", f)
	}
}

func TestSizesComeLargestFirstAndNeverAsAFalseZero(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, `CREATE TABLE small AS SELECT 1 AS id;
		CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id);
		CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (5000); CREATE TABLE high PARTITION OF parts DEFAULT;
		INSERT INTO parts SELECT generate_series(1, 10000);
		CREATE TABLE unanalyzed WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 2000)`, "VACUUM ANALYZE small, parts",
		"CREATE TABLE loaded WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 3000); ANALYZE loaded")
	exact := d.Owner.Value(t, "SELECT pg_size_pretty(pg_relation_size('low_pkey') + pg_relation_size('high_pkey'))")
	got := monitor(t, d).await(t, "sizes", func(d diagnosis) bool { return strings.Contains(d.Text, `["public.unanalyzed",null,null,null,2000]`) })
	if want := []string{"public.parts", "public.loaded", "public.unanalyzed", "public.small"}; !slices.Equal(got.objects("estimated_table_sizes"), want) {
		t.Errorf("tables = %v, want %v", got.objects("estimated_table_sizes"), want)
	}
	got.Want(t, d.Name, exact, ",3000]", "never analyzed (1)")
}
