package toolbox_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

const warehouse = `kind: source
name: warehouse
type: bigquery
project: ${NOT_SET}
---
kind: tool
name: forecast
type: bigquery-sql
source: warehouse
templateParameters: [{name: dataset}]
statement: SELECT * FROM ${NOT_SET}.{{.dataset}}
---
`

func TestOtherKindsOfSourceAreSkippedAndTheRestIsServed(t *testing.T) {
	t.Parallel()
	content := warehouse + source("db") + query("one", "SELECT 1 AS n") + toolset("mixed", "forecast", "one")
	server := configured(t, pgtest.New(t).Reader, content).Serve(t)
	c := server.Connect(t, "/mcp/mixed")
	wantTools(t, c, "one")
	wantBlocks(t, c.Call(t, "one", nil), `{"n":1}`)
	for _, name := range []string{"warehouse", "forecast"} {
		if !regexp.MustCompile(`WARN.*skipped.*name=` + name).MatchString(server.Log()) {
			t.Errorf("no warning names %s", name)
		}
	}
}

func TestAFileWithNothingLeftToServeIsAnError(t *testing.T) {
	t.Parallel()
	login := pgtest.New(t).Reader
	configured(t, login, warehouse, "--stdio").Run(t).Want(t, 1, "tools.yaml:2: nothing is left to serve", `warehouse is "bigquery"`)
	configured(t, login, warehouse+source("db"), "--stdio").Run(t).Want(t, 1, "nothing is left to serve")
	wantTools(t, configured(t, login, warehouse+source("db"), "--prebuilt", "postgres").Stdio(t), five...)
}

func TestMonitoringTypesLoadAsTheNearestTopic(t *testing.T) {
	t.Parallel()
	d := pgtest.New(t, pages, "CREATE INDEX copy ON pages (id); CREATE SEQUENCE tickets")
	parts := map[string]string{
		"database-overview": "index-duplicate", "list-active-queries": `"connections"`, "long-running-transactions": `"connections"`,
		"list-locks": "pg_read_all_stats", "list-query-stats": "pg_stat_statements", "list-table-stats": "dead_rows",
		"list-indexes": "index-duplicate", "list-sequences": "Sequences", "replication-stats": "findings",
		"list-database-stats": "estimated_table_sizes", "list-tablespaces": "estimated_table_sizes",
	}
	var content strings.Builder
	content.WriteString(source("db") + "kind: tool\nname: execute_readonly_sql\ntype: postgres-execute-sql\nsource: db\ndescription: SQL.\n---\n")
	for name := range parts {
		fmt.Fprintf(&content, "kind: tool\nname: %s\ntype: postgres-%[1]s\nsource: db\n---\n", name)
	}
	c := configured(t, d.Reader, content.String()).Stdio(t)
	for name, part := range parts {
		c.Call(t, name, args{"limit": 50}).Want(t, part)
	}
	c.SQL(t, "SELECT query FROM pg_stat_activity").WantError(t, "refused")
}

func TestAListEntryMatchesItsOwnText(t *testing.T) {
	t.Parallel()
	const entries = `["Sci-Fi (old)", C++, "what?", "dra.*"]`
	c := configured(t, pgtest.New(t).Reader, source("db")+
		query("allow", "SELECT $1::text AS v", "name: v, type: string, allowedValues: "+entries)+
		query("exclude", "SELECT $1::text AS v", "name: v, type: string, excludedValues: "+entries)).Stdio(t)
	for _, value := range []string{"Sci-Fi (old)", "C++", "what?", "drama"} {
		c.Call(t, "allow", args{"v": value}).Want(t, value)
		c.Call(t, "exclude", args{"v": value}).WantError(t, "must not match")
	}
	c.Call(t, "allow", args{"v": "C"}).WantError(t, "must match one of")
	c.Call(t, "exclude", args{"v": "C"}).Want(t, "C")
}
