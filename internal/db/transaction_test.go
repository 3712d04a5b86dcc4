package db

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/pgreadonly/pgreadonly/internal/connstring"
	"github.com/pgreadonly/pgreadonly/internal/testing/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// writes go round sqlguard, to show what the other two layers stop on their own.
var writes = []string{
	"INSERT INTO t VALUES (2)",
	"UPDATE t SET a = 2",
	"DELETE FROM t",
	"WITH gone AS (DELETE FROM t RETURNING 1) SELECT * FROM gone",
	"TRUNCATE t",
	"DROP TABLE t",
	"ALTER TABLE t ADD b int",
	"CREATE TABLE u ()",
	"SELECT 1 INTO u",
	"SELECT nextval('s')",
	"SELECT setval('s', 5)",
	"SELECT write()",
	"DO 'BEGIN DELETE FROM t; END'",
	"SELECT 1; COMMIT; DELETE FROM t",
}

const (
	fixture = `CREATE TABLE t AS SELECT 1 AS a; CREATE SEQUENCE s;
		CREATE FUNCTION write() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING 1'`
	unchanged = `SELECT (SELECT array_agg(t::text) FROM t) = '{(1)}' AND NOT is_called AND to_regclass('u') IS NULL
		AND NOT EXISTS (SELECT FROM pg_largeobject_metadata) FROM s`
)

func TestTheTransactionAloneStopsTheOwnersWrites(t *testing.T) {
	d := pgtest.New(t, fixture)
	address, err := connstring.Parse(d.Owner.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	pool, err := Open(Config{Address: address, PoolSize: 1, Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	for _, sql := range writes {
		if err := pool.Session(Identity{}, nil).transact(t.Context(), step{sql: sql}); !errors.As(err, new(*SQLError)) {
			t.Errorf("%s: %v", sql, err)
		}
	}
	// Some releases let these run in a read-only transaction, and then only the rollback stops them.
	for _, sql := range []string{"EXPLAIN ANALYZE CREATE TABLE u AS SELECT 1", "EXPLAIN ANALYZE SELECT 1 INTO u", "SELECT lo_create(0)"} {
		if err := pool.Session(Identity{}, nil).transact(t.Context(), step{sql: sql}); err != nil && !hasCode(err, ReadOnlyViolation) {
			t.Errorf("%s: %v", sql, err)
		}
	}
	if d.Admin.Value(t, unchanged) != "t" {
		t.Error("the database changed")
	}
}

func TestTheRoleAloneStopsWrites(t *testing.T) {
	d := pgtest.New(t, fixture)
	role := d.As(d.Name+"_agent", "a-password")
	output, err := d.Admin.Run(t, "psql", "--no-psqlrc", "--file", pgtest.Root()+"/setup/readonly-setup.sql",
		"--set", "readonly_role="+role.Role, "--set", "readonly_password="+role.Password)
	if err != nil {
		t.Fatal(err, output)
	}
	for _, sql := range writes {
		const noPrivilege = "42501"
		if _, err := role.Try("SET default_transaction_read_only = off", sql); !hasCode(err, noPrivilege) {
			t.Errorf("%s: %v", sql, err)
		}
	}
	if d.Admin.Value(t, unchanged) != "t" {
		t.Error("the database changed")
	}
}
