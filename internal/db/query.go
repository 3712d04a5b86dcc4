package db

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/sqlguard"
)

// Query is a statement whose rows go to a caller.
type Query struct {
	Statement sqlguard.Statement
	Args      [][]byte
	Layout    Layout
	// Types, if set, are the OIDs of the types whose text the columns hold.
	Types []uint32
}

// drainTime is how long rows past a cap are read and dropped. Beyond it, a cancel and a new connection cost less.
const drainTime = 20 * time.Millisecond

// Query runs the statement and returns its rows up to the caps. The caller ends with Result.Release.
func (p *Session) Query(ctx context.Context, q Query) (*Result, error) {
	// A query keeps its turn until it has looked up its types, or every waiting call would come to hold raw rows.
	if err := p.awaitTurn(ctx); err != nil {
		return nil, err
	}
	defer p.endTurn()
	reader := rowReader{Result: newResult(q.Layout), cache: &p.types, oids: q.Types}
	statement := capped(q.Statement, q.Layout.MaxRows)
	statement.args, statement.read = q.Args, reader.read
	err := p.transactInTurn(ctx, slices.Concat(p.types.refresh(), p.checkFunctions(q.Statement), []step{statement})...)
	if reader.interruption != nil {
		reader.interruption.Stop()
	} else if err != nil {
		return nil, err
	}
	if reader.Types == nil {
		types, err := p.lookUpTypes(ctx, reader.oids, p.transactInTurn)
		if err != nil {
			return nil, err
		}
		reader.addHeld(types)
	}
	if reader.room < 0 || reader.MoreBytes && reader.Count() == 0 {
		return nil, failf(TooLarge, "Not even one row fits in the limit of %d bytes. Select fewer columns.", q.Layout.MaxBytes)
	}
	return reader.Result, nil
}

// Prepare has PostgreSQL check a statement, and the functions that it names, without running it.
func (p *Session) Prepare(ctx context.Context, statement sqlguard.Statement) error {
	parse := capped(statement, 1)
	parse.parseOnly = true
	return p.transact(ctx, append(p.checkFunctions(statement), parse)...)
}

// capped wraps a query in an outer LIMIT, which unlike a cursor keeps parallel plans and top-N sorts.
func capped(statement sqlguard.Statement, maxRows int) step {
	text := statement.Text()
	prefix, suffix := "SELECT * FROM (", "\n) AS capped LIMIT "+strconv.Itoa(maxRows+1)
	if statement.IsExplain() {
		prefix, suffix = "", ""
	}
	reach := usersTables
	if len(statement.Calls()) > 0 {
		reach = usersFunctions
	}
	return step{sql: prefix + text + suffix, reach: reach, explain: func(err *pgconn.PgError) error {
		if err.Position == 0 {
			return err
		}
		offset := prefixLength(text, int(err.Position)-1-len(prefix))
		if offset == len(text) {
			// The caller wrote no such bracket.
			err.Message = strings.Replace(err.Message, `at or near ")"`, "at end of input", 1)
		}
		return &SQLError{PgError: err, Offset: offset}
	}}
}

// rowReader encodes rows as they arrive. If a type is unknown it holds them until that has been looked up.
type rowReader struct {
	*Result
	cache *typeCache
	oids  []uint32

	held        [][][]byte
	heldBytes   int
	heldTooMuch bool
	// interruption is set once a cap is reached. What happens to the statement after that is of no interest.
	interruption *time.Timer
}

func (r *rowReader) read(conn *connection, rows *pgconn.ResultReader) error {
	fields := rows.FieldDescriptions()
	r.Columns = make([]string, len(fields))
	described := make([]uint32, len(fields))
	for i, field := range fields {
		r.Columns[i], described[i] = field.Name, field.DataTypeOID
	}
	if r.oids == nil {
		r.oids = described
	}
	take := r.hold
	if types, known := r.cache.known(r.oids); known {
		r.start(types)
		take = r.add
	}
	for rows.NextRow() {
		if !take(rows.Values()) {
			r.interruption = time.AfterFunc(drainTime, conn.interrupt)
			break
		}
	}
	return nil
}

func (r *rowReader) hold(values [][]byte) bool {
	for _, value := range values {
		r.heldBytes += len(value) + 1
	}
	if r.heldTooMuch = len(r.held) > 0 && r.heldBytes/mostShrinkage > r.layout.MaxBytes; r.heldTooMuch {
		return false
	}
	// A value of this length is certain to be cut, so the rest of it is not needed.
	longest := max(mostShrinkage, utf8.UTFMax) * (max(r.layout.MaxBytes, r.layout.MaxCharacters) + 1)
	row := make([][]byte, len(values))
	for i, value := range values {
		row[i] = bytes.Clone(value[:min(len(value), longest)])
	}
	r.held = append(r.held, row)
	return len(r.held) <= r.layout.MaxRows
}

func (r *rowReader) addHeld(types []*Type) {
	r.start(types)
	for _, row := range r.held {
		if !r.add(row) {
			return
		}
	}
	r.MoreBytes = r.heldTooMuch
}
