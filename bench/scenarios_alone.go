package main

import (
	"fmt"
	"slices"
	"strings"
)

const tablesPerPage = 200

func describe(table string) call {
	return call{tool: "describe_table", args: args{"table_name": table}, rows: 1, column: "tableName", value: table}
}

func join(from, through, to string) call {
	c := describe(from)
	c.args["table_name"], c.rows, c.mentions = from+","+to, 2, "JOIN "+through+" ON"
	return c
}

func search(words, best string) call {
	return call{tool: "list_tables", args: args{"search": words}, rows: anyRows, column: "table_name", value: best}
}

func profile(i int, table string) call {
	rows := 1 + i%20
	return call{tool: "sample_rows", args: args{"table_name": table, "profile": true, "row_limit": rows}, rows: rows, mentions: `"nullShare"`}
}

// hint sends SQL that holds the name with its second letter dropped.
func hint(format, name string) call {
	return call{tool: "execute_readonly_sql", args: args{"sql": fmt.Sprintf(format, name[:1]+name[2:])}, isError: true, mentions: "Did you mean " + name}
}

// someTable scatters calls over a generated catalog, leaving out the first tables, which have no grandparent.
func someTable(i, tables int) int { return 4 + i*37%(tables-3) }

func searchCatalog(tables int) func(int) call {
	return func(i int) call {
		n := someTable(i, tables)
		return search(strings.ReplaceAll(tableName(n), "_", " "), tableName(n))
	}
}

func joinCatalog(tables int) func(int) call {
	return func(i int) call {
		n := someTable(i, tables)
		return join(tableName(n), tableName(n/2), tableName(n/4))
	}
}

func timed(name string, ask func(int) call, t target) scenario {
	return scenario{name: name, measure: latency, asks: asks{ours: ask}, target: t}
}

func authenticated(nth func(int) query) []scenario {
	both := sameSQL(nth, ours, unlocked)
	return []scenario{
		{name: "access-key", measure: latency, asks: both, credential: accessKey},
		{name: "caller-role", measure: latency, asks: both, credential: callerRole},
		{name: "oidc-token", measure: latency, asks: both, credential: oidcToken},
	}
}

// group puts scenarios on one dataset. smaller names the group that has a tenth of the data, if there is one.
func group(name, smaller string, data dataset, scenarios ...scenario) []scenario {
	for i := range scenarios {
		s := &scenarios[i]
		if smaller != "" {
			s.grownFrom = smaller + "/" + s.name
		}
		s.name, s.data = name+"/"+s.name, data
	}
	return scenarios
}

func features(chinook dataset, shrink int) []scenario {
	onChinook := append([]scenario{
		timed("search", func(i int) call {
			return pick(i, search("genres", "genre"), search("albums by aerosmith", "album"), search("invoices by billing country", "invoice"))
		}, target{}),
		timed("joins", func(i int) call {
			return pick(i, join("genre", "invoice_line", "customer"), join("artist", "album", "playlist"), join("invoice", "customer", "employee"))
		}, target{}),
		timed("profile", func(i int) call { return profile(i, pick(i, "track", "invoice_line", "invoice")) }, target{}),
		timed("hint-table", func(i int) call { return hint("SELECT * FROM %s", pick(i, "customer", "invoice", "playlist")) }, target{}),
		timed("hint-column", func(i int) call { return hint("SELECT %s FROM track", pick(i, "composer", "unit_price", "bytes")) }, target{}),
	}, authenticated(func(i int) query {
		id := 1 + i%3000
		return query{sql: fmt.Sprintf("SELECT track_id, name FROM track WHERE track_id = %d", id), rows: 1, column: "track_id", value: id}
	})...)

	generated := func(name, smaller string, tables, rows int) []scenario {
		data := newDataset(name, catalog(tables), events(rows), `ALTER TABLE event ADD PRIMARY KEY (id);
			CREATE FUNCTION half(int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN $1 / 2; END';
			CREATE FUNCTION quarter(int) RETURNS int LANGUAGE sql AS 'SELECT half(half($1))';`)
		// A table that comes after the setup script is open whole, so only the server hides its secret.
		data.afterSetup = "CREATE TABLE login AS SELECT n AS id, md5(n::text) AS api_key FROM generate_series(1, 100) n;"
		point := func(columns string) func(int) call {
			return sameSQL(func(i int) query {
				id := 1 + i*7919%rows
				return query{sql: fmt.Sprintf("SELECT id, %s FROM event WHERE id = %d", columns, id), rows: 1, column: "id", value: id}
			}, ours)[ours]
		}
		databases := timed("databases", func(i int) call {
			c := point("kind")(i)
			c.args["database"] = name
			return c
		}, target{})
		databases.env = []string{"PGREADONLY_DATABASES=postgres," + name}
		across := databases
		across.name, across.asks = "search-databases", asks{ours: searchCatalog(tables)}
		diagnose := timed("diagnose", func(int) call { return call{tool: "diagnose", args: args{}, rows: anyRows} }, target{max: 1000})
		diagnose.env = []string{"PGREADONLY_DIAGNOSTICS=true"}
		scenarios := append([]scenario{
			timed("search", searchCatalog(tables), target{}),
			timed("joins", joinCatalog(tables), target{}),
			timed("profile", func(i int) call { return profile(i, "event") }, target{}),
			timed("hint-table", func(i int) call { return hint("SELECT * FROM %s", tableName(someTable(i, tables))) }, target{}),
			timed("hint-column", func(i int) call { return hint("SELECT %s FROM "+tableName(someTable(i, tables)), "created_at") }, target{}),
			timed("point", point("kind"), target{}),
			timed("own-function", point("abs(kind)"), target{}),
			timed("schema-function", point("quarter(kind)"), target{}),
			timed("hidden-column", sameSQL(func(i int) query {
				return query{sql: fmt.Sprintf("SELECT api_key AS k FROM login WHERE id = %d", 1+i%100), rows: 1, column: "k", value: "[hidden]"}
			}, ours)[ours], target{}),
			databases, across, diagnose,
		}, authenticated(func(i int) query {
			id := 1 + i*7919%rows
			return query{sql: fmt.Sprintf("SELECT * FROM event WHERE id = %d", id), rows: 1, column: "id", value: id}
		})...)
		scenarios[0].about = fmt.Sprintf("`%s` has %d tables, and one of %d rows", name, tables, rows)
		for _, s := range scenarios {
			if s.name, s.stdio, s.about = s.name+"-stdio", true, ""; s.credential == nil {
				scenarios = append(scenarios, s)
			}
		}
		return group(name, smaller, data, scenarios...)
	}
	const usualTables, usualRows = 200, 100_000
	return slices.Concat(group("chinook", "", chinook, onChinook...),
		generated("usual", "", usualTables/shrink, usualRows/shrink),
		generated("tenfold", "usual", 10*usualTables/shrink, 10*usualRows/shrink))
}

func scale(shrink int) []scenario {
	within := func(ms float64) target { return target{max: ms, maxGrowth: 10, maxBytes: 40_000} }
	catalogName := func(tables int) string { return fmt.Sprintf("catalog-%d", tables) }
	catalogOf := func(tables int, smaller string) []scenario {
		names := []string{"account"}
		for n := range tables {
			names = append(names, tableName(n+1))
		}
		slices.Sort(names)
		describing := timed("describe", func(i int) call { return describe(tableName(someTable(i, tables))) }, within(100))
		searching := timed("search", searchCatalog(tables), within(20))
		return group(catalogName(tables), smaller, newDataset(fmt.Sprintf("catalog_%d", tables), catalog(tables)),
			describing, describing.whileWritten(),
			timed("describe-hub", func(int) call { return describe("account") }, within(100)).whileWritten(),
			timed("list", func(i int) call { return listPage(names, i*37%max(1, tables-tablesPerPage)) }, within(250)),
			searching, searching.whileWritten(),
			scenario{name: "first-search", measure: firstCall, asks: asks{ours: searchCatalog(tables)}, target: target{max: 1000}},
			timed("joins", joinCatalog(tables), within(500)))
	}
	partitions, rows := 5000/shrink, 100_000_000/shrink
	describeParent := describe("reading")
	describeParent.mentions = fmt.Sprint(`"partitionCount":`, partitions)
	huge := timed("profile", func(i int) call { return profile(i, "event") }, target{})
	huge.about = fmt.Sprintf("%d rows", rows)
	return slices.Concat(catalogOf(1000/shrink, ""), catalogOf(10_000/shrink, catalogName(1000/shrink)),
		group(fmt.Sprintf("partitions-%d", partitions), "", newDataset("partitions", partitioned(partitions)),
			timed("describe", func(int) call { return describeParent }, within(100)).whileWritten(),
			timed("describe-referenced", func(int) call { return describe("sensor") }, within(100)),
			timed("list", func(i int) call { return listPage([]string{"reading", "sensor", "site"}, i%3) }, within(250)),
			timed("search", func(i int) call { return search(pick(i, "readings", "celsius", "measured"), "reading") }, within(500)),
			timed("joins", func(i int) call { return pick(i, join("reading", "sensor", "site"), join("site", "sensor", "reading")) }, within(500))),
		group(onRequest, "", newDataset(onRequest, events(rows), "CREATE TABLE publisher AS SELECT 1 AS id, 'Northwind Books' AS name;"), huge,
			timed("search", func(int) call {
				return call{tool: "list_tables", args: args{"search": "events from source 7 and northwind"}, rows: anyRows, mentions: "Northwind Books"}
			}, target{max: 100}).whileWritten()),
		group(onRequest+"-catalog", "", newDataset("huge_catalog", catalog(50_000/shrink)),
			scenario{name: "memory", about: "Peak resident, 8 clients searching", measure: peakMemory, clients: 8,
				asks: asks{ours: searchCatalog(50_000 / shrink)}, target: target{max: 95}}))
}

func listPage(names []string, offset int) call {
	return call{tool: "list_tables", args: args{"offset": offset}, rows: min(tablesPerPage, len(names)-offset), column: "table_name", value: names[offset]}
}
