package db

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Read is one of this program's own queries, and where its rows go.
type Read = step

// Into reads every row of a constant query on pg_catalog into structs, column by field in order.
func Into[T any](rows *[]T, statement sqlguard.Statement, args ...[]byte) Read {
	return Read{sql: statement.Text(), args: args, reuse: true, read: collect(rows)}
}

func collect[T any](rows *[]T) func(*connection, *pgconn.ResultReader) error {
	return func(conn *connection, reader *pgconn.ResultReader) (err error) {
		*rows, err = pgx.CollectRows(pgx.RowsFromResultReader(conn.Conn.Conn().TypeMap(), reader), pgx.RowToStructByPos[T])
		return err
	}
}

var (
	withoutJIT = step{sql: "SET LOCAL jit = off"}
	// Planning a catalog query takes longer than running it, so each is planned once. That plan must use indexes even
	// if the catalog is tiny now, or it would crawl after a migration adds thousands of tables.
	planOnce = []step{withoutJIT, {sql: "SET LOCAL plan_cache_mode = force_generic_plan"}, {sql: "SET LOCAL enable_seqscan = off"}}
)

// Fetch runs reads in one transaction, with no cap on their rows.
func (p *Session) Fetch(ctx context.Context, reads ...Read) error {
	return p.transact(ctx, slices.Concat(planOnce, unshadowed(reads...))...)
}

// FetchQualified is Fetch with only pg_catalog on the search path throughout, so that every name prints with its schema.
func (p *Session) FetchQualified(ctx context.Context, reads ...Read) error {
	return p.transact(ctx, slices.Concat(planOnce, []step{pinPath}, reads)...)
}

// Collect is Fetch for one query on users' tables that this program put together and that bounds its own rows.
func Collect[T any](ctx context.Context, p *Session, statement sqlguard.Statement) (rows []T, err error) {
	err = p.transact(ctx, withoutJIT, step{sql: statement.Text(), reach: usersTables, read: collect(&rows)})
	return rows, err
}
