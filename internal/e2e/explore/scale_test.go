package explore_test

import (
	"fmt"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/servertest"
)

func TestRepliesStaySmallOnALargeCatalog(t *testing.T) {
	const tables = 1000
	_, client := serve(t, `CREATE TABLE tenant (id int PRIMARY KEY); CREATE TABLE events (n int, tenant_id int) PARTITION BY LIST (n)`,
		fmt.Sprintf(`DO $$ BEGIN FOR n IN 1..%d LOOP
			EXECUTE format('CREATE TABLE item_%%s (tenant_id int REFERENCES tenant); COMMENT ON TABLE item_%%1$s IS %%L', n, repeat('words ', 30));
			EXECUTE format('CREATE TABLE events_%%s PARTITION OF events (FOREIGN KEY (tenant_id) REFERENCES tenant) FOR VALUES IN (%%1$s)', n);
			COMMIT;
		END LOOP; END $$`, tables))
	call := func(tool string, args servertest.Args) servertest.Reply {
		reply := client.Call(t, tool, args)
		if len(reply.Text) > 30_000 {
			t.Errorf("%s %v takes %d bytes", tool, args, len(reply.Text))
		}
		return reply
	}
	seen := map[string]bool{}
	for offset, more := 0, true; more; {
		page := call("list_tables", servertest.Args{"offset": offset}).Page(t)
		for _, row := range page.Rows {
			seen[string(row[1])] = true
		}
		offset, more = offset+page.RowCount, page.Truncated
	}
	if len(seen) != tables+2 {
		t.Errorf("the pages hold %d tables", len(seen))
	}
	call("list_tables", servertest.Args{"search": "tenants", "offset": 20}).Want(t, "Tables 21 to ", " of 1002, best first. Pass offset ")
	call("describe_table", table("tenant")).Want(t, "Cut to fit: referencedBy.")
	call("describe_table", table("events")).Want(t, `"partitionCount":1000`, `"foreignKeys":[{"table":"tenant","columns":["tenant_id"],"referencedColumns":["id"]}]`)
	call("describe_table", table("item_1000, events")).Want(t, `"sharedLookup":"tenant"`)
}
