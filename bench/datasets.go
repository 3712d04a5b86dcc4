package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// dataset is a database, and the psql script that creates it and stays connected to it.
// The script is empty when its files were not given.
type dataset struct{ name, script, afterSetup string }

func newDataset(name string, scripts ...string) dataset {
	return dataset{name: name, script: fmt.Sprintf("CREATE DATABASE %[1]s;\n\\connect %[1]s\n", name) + strings.Join(scripts, "\n")}
}

func include(path string) string {
	return `\include '` + strings.NewReplacer(`'`, `''`, `\`, `\\`, "\n", `\n`).Replace(path) + `'`
}

func pagila(folder string) dataset {
	if folder == "" {
		return dataset{name: "pagila"}
	}
	return newDataset("pagila", include(filepath.Join(folder, "pagila-schema.sql")), include(filepath.Join(folder, "pagila-data.sql")))
}

func chinook(file string) dataset {
	if file == "" {
		return dataset{name: "chinook"}
	}
	return dataset{name: "chinook", script: include(file)} // It creates its own database.
}

// events has no index. Its ids run from 1, and its amounts are 0 to rows-1 in scattered order.
func events(rows int) string {
	return fmt.Sprintf(`CREATE TABLE event AS
		SELECT id::int, (id %% 100)::int AS kind, (id * 7919 %% %[1]d)::int AS amount,
		       timestamptz '2020-01-01Z' + id * interval '1 s' AS happened_at, 'source ' || nullif(id %% 1000, 0) AS source
		FROM (SELECT generate_series(1, %[1]d::bigint) AS id) AS ids;`, rows)
}

var (
	areas  = strings.Fields("billing shipping payroll catalog support audit marketing warehouse legal travel research")
	things = strings.Fields("invoice parcel contract ticket product campaign shelf refund booking sample report payment vendor")
)

// tableName names the catalog's nth table, counting from 1.
func tableName(n int) string {
	return fmt.Sprintf("%s_%s_%d", pick(n, areas...), pick(n, things...), n)
}

// repeat joins statements that each give a table one more row in a system catalog. PostgreSQL rereads all those rows
// for every statement, which would take minutes, so they are set aside meanwhile and put back at the end.
func repeat(count int, table, systemCatalog, column string, statement func(n int) string) string {
	var sql strings.Builder
	move := func(from, to string) {
		fmt.Fprintf(&sql, "UPDATE %s SET %s = %s WHERE %[2]s = %[4]s;\n", systemCatalog, column, to, from)
	}
	oid := "'" + table + "'::regclass"
	for n := 1; n <= count; n++ {
		if sql.WriteString(statement(n) + "\n"); n%50 == 0 {
			move(oid, "0")
		}
	}
	move("0", oid)
	// A new connection has none of the old one's cached view of the table.
	return sql.String() + "VACUUM FULL " + systemCatalog + ";\n\\connect\n"
}

// catalog makes the hub, account, and as many other tables. Each references the hub, and table n references table n/2.
func catalog(tables int) string {
	return "CREATE TABLE account (id int PRIMARY KEY, name text NOT NULL UNIQUE);\n" +
		repeat(tables, "account", "pg_trigger", "tgrelid", func(n int) string {
			return fmt.Sprintf(`CREATE TABLE %[1]s (
				id int PRIMARY KEY, account_id int NOT NULL REFERENCES account, parent_id int REFERENCES %[2]s,
				%[4]s_code varchar(20) NOT NULL, %[3]s_total numeric(12,2) CHECK (%[3]s_total >= 0),
				is_open boolean DEFAULT true, created_at timestamptz DEFAULT now());
				COMMENT ON TABLE %[1]s IS 'One row for each %[4]s that the %[3]s team has recorded';
				COMMENT ON COLUMN %[1]s.%[4]s_code IS 'As printed on the %[4]s';`,
				tableName(n), tableName(max(n/2, 1)), pick(n, areas...), pick(n, things...))
		})
}

// partitioned makes reading, whose partitions each have an index and a key to sensor, which references site.
func partitioned(partitions int) string {
	return `CREATE TABLE site (id int PRIMARY KEY, name text);
		CREATE TABLE sensor (id int PRIMARY KEY, site_id int REFERENCES site);
		CREATE TABLE reading (day int, sensor_id int, celsius real) PARTITION BY RANGE (day);
		COMMENT ON TABLE reading IS 'What each sensor measured, by day';` +
		repeat(partitions, "reading", "pg_inherits", "inhparent", func(n int) string {
			return fmt.Sprintf("CREATE TABLE reading_%[1]d PARTITION OF reading FOR VALUES FROM (%[1]d) TO (%d);", n, n+1)
		}) + "ALTER TABLE reading ADD PRIMARY KEY (day, sensor_id), ADD FOREIGN KEY (sensor_id) REFERENCES sensor;"
}
