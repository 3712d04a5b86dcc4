package db

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// drainTime is how long rows past a cap are read and dropped. Beyond it, a cancel and a new connection cost less.
const drainTime = 20 * time.Millisecond

// rowReader encodes rows as they arrive. If a type is unknown it holds them until that has been looked up.
type rowReader struct {
	*Result
	query   Query
	cache   *typeCache
	secrets secret.Filter
	hiding  *hiding
	// mustFinish keeps the statement running past a cap, since the check of the identity comes after it.
	mustFinish bool

	fields []pgconn.FieldDescription
	oids   []uint32

	held      [][][]byte
	heldBytes int
	// heldTooMuch means that rows were left out while holding, and heldTooFew that the result had room for them.
	heldTooMuch, heldTooFew bool
	// interruption is set once a cap is reached. What happens to the statement after that is of no interest.
	interruption *time.Timer
}

func (s *Session) newRowReader(q Query, names []string) *rowReader {
	r := &rowReader{Result: newResult(q.Layout), query: q, cache: &s.pool.types, secrets: s.Secrets(), mustFinish: s.identity.Role != ""}
	if !q.Reviewed && q.Sample == nil {
		r.hiding = newHiding(r.secrets, q.Statement, names)
	}
	return r
}

func (r *rowReader) steps() (steps []step) {
	statement := capped(r.query.Statement, r.layout.MaxRows)
	if r.query.Statement.IsGenericPlan() && r.query.Args == nil {
		steps, statement = genericPlan(r.query.Statement)
	}
	locate := statement.explain
	statement.args, statement.read = r.query.Args, r.read
	statement.explain = func(err *pgconn.PgError) error { return locate(r.hiding.withholdQuotedValue(err)) }
	return append(steps, statement)
}

// finish takes the transaction's outcome.
func (r *rowReader) finish(err error) error {
	if r.interruption != nil && !errors.Is(err, errUnvetted) {
		r.interruption.Stop()
		return nil
	}
	return err
}

func (r *rowReader) read(conn *connection, rows *pgconn.ResultReader) error {
	r.fields = slices.Clone(rows.FieldDescriptions())
	r.Columns, r.oids = make([]string, len(r.fields)), make([]uint32, len(r.fields))
	for i, field := range r.fields {
		r.Columns[i], r.oids[i] = field.Name, field.DataTypeOID
	}
	if r.query.Sample != nil {
		r.oids = r.query.Sample.Types
	}
	take := r.hold
	if types, known := r.cache.known(r.oids); known {
		r.begin(types)
		take = r.add
	}
	for rows.NextRow() {
		if take(rows.Values()) {
			continue
		}
		if !r.mustFinish {
			r.interruption = time.AfterFunc(drainTime, func() { conn.interrupt(nil) })
		}
		break
	}
	return nil
}

// begin chooses what stands in for the values of each column, if anything does.
func (r *rowReader) begin(types []*Type) {
	for i, t := range types {
		var s substitute
		if sample := r.query.Sample; sample != nil {
			s = sampleSubstitute(r.secrets, t, i < len(sample.Hidden) && sample.Hidden[i])
		} else if r.hiding != nil {
			s = r.hiding.substitute(i, r.fields, t)
		}
		if s == nil && !r.query.Reviewed {
			s = embeddingSubstitute(t, r.query.Sample != nil || r.fields[i].TableOID != 0)
		}
		if s != nil {
			r.substitutes = append(r.substitutes, placedSubstitute{i, s})
		}
	}
	r.start(types)
}

func (r *rowReader) hold(values [][]byte) bool {
	for _, value := range values {
		r.heldBytes += len(value) + 1
	}
	if r.heldTooMuch = len(r.held) > 0 && r.heldBytes/maxShrinkage > r.layout.MaxBytes; r.heldTooMuch {
		return false
	}
	// A value of this length is certain to be cut, so the rest of it is not needed.
	maxLength := max(maxShrinkage, utf8.UTFMax) * (max(r.layout.MaxBytes, r.layout.MaxCharacters) + 1)
	row := make([][]byte, len(values))
	for i, value := range values {
		row[i] = bytes.Clone(value[:min(len(value), maxLength)])
	}
	r.held = append(r.held, row)
	return len(r.held) <= r.layout.MaxRows
}

func (r *rowReader) addHeld(ctx context.Context, s *Session) error {
	types, err := s.Types(ctx, r.oids)
	if err != nil {
		return err
	}
	r.begin(types)
	for _, row := range r.held {
		if !r.add(row) {
			return nil
		}
	}
	r.MoreBytes, r.heldTooFew = r.heldTooMuch, r.heldTooMuch && r.substitutes != nil
	return nil
}
