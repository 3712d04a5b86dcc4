package db

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pgreadonly/pgreadonly/internal/secret"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

//go:embed sql/columns.sql
var columnsSQL string

// hiding decides which of a caller's result columns may hold a secret column's values. Most statements name no such
// column and read no whole row, and then the result's own names decide.
type hiding struct {
	filter  secret.Filter
	names   []string
	lineage *sqlguard.Lineage
	// readsColumns is false where the names decide. Otherwise the named tables' columns are read in the same round trip.
	readsColumns bool
	columns      []storedColumn
	// secrets holds those of the columns that are hidden, and trace follows them.
	secrets []storedColumn
	trace   sqlguard.Trace
}

type storedColumn struct {
	TableOID                  uint32
	Number                    uint16
	Schema, Table, Name, Type string
}

func newHiding(filter secret.Filter, statement sqlguard.Statement, names []string) *hiding {
	h := &hiding{filter: filter, names: names, lineage: statement.Lineage()}
	looksSecret := func(name string) bool { return secret.Looks(name, "text") || name == statistics }
	h.readsColumns = h.lineage.ReadsUnnamedColumns() || slices.ContainsFunc(names, looksSecret) || slices.ContainsFunc(h.lineage.Keys(), looksSecret) ||
		slices.ContainsFunc(filter.Shown, func(name []string) bool { return len(name) > 1 })
	return h
}

func (h *hiding) steps() []step {
	if h == nil || !h.readsColumns {
		return nil
	}
	return unshadowed(step{sql: columnsSQL, args: [][]byte{Array(h.names)}, reuse: true, read: func(conn *connection, rows *pgconn.ResultReader) error {
		err := collect(&h.columns)(conn, rows)
		h.follow()
		return err
	}})
}

func (h *hiding) follow() {
	h.secrets = nil
	var columns, tables []string
	isColumn := map[string]bool{}
	for _, c := range h.columns {
		if isColumn[c.Name] = true; h.hides(c) {
			h.secrets, columns, tables = append(h.secrets, c), append(columns, c.Name), append(tables, c.Table)
		}
	}
	for _, key := range h.lineage.Keys() {
		// A key may be a column of a whole row, which has been judged by its type.
		if c := (storedColumn{Name: key, Type: "text"}); !isColumn[key] && h.hides(c) {
			h.secrets, columns = append(h.secrets, c), append(columns, key)
		}
	}
	h.trace = h.lineage.Trace(columns, tables, func(name string) bool { return isColumn[name] })
}

const statistics = "pg_stats"

// statisticsValues are the columns of pg_stats and its kin that hold values of the column which a row is about.
// They look secret, and show only where the row is about an ordinary column.
var statisticsValues = map[string]bool{"most_common_vals": true, "histogram_bounds": true, "most_common_elems": true}

// credentialColumns are those of the closed catalogs whose names do not give them away.
var credentialColumns = map[string]bool{"umoptions": true, "subconninfo": true}

func (h *hiding) hides(c storedColumn) bool { return h.filter.Hides(c.Schema, c.Table, c.Name, c.Type) }

// substitute returns nil for a column that shows as it is.
func (h *hiding) substitute(place int, fields []pgconn.FieldDescription, t *Type) substitute {
	field := fields[place]
	if statisticsValues[field.Name] {
		return h.statisticsSubstitute(fields)
	}
	// PostgreSQL tells where a column comes from, through any alias, unless it is computed.
	if at := slices.IndexFunc(h.columns, func(c storedColumn) bool {
		return c.TableOID != 0 && c.TableOID == field.TableOID && c.Number == field.TableAttributeNumber
	}); at >= 0 {
		return hideIf(h.hides(h.columns[at]))
	}
	switch reach := h.trace.Output(place, field.Name); {
	case reach == sqlguard.InRow && t.form == documentForm:
		return rowSubstitute(func(key string, _ []byte) bool { return h.trace.Named(key) == sqlguard.InValue })
	case reach != sqlguard.Unreached && slices.ContainsFunc(h.secrets, func(c storedColumn) bool { return canHold(t, c) }):
		return hide
	}
	// An alias alone makes no secret: the trace has said what it stands for.
	isShown := h.lineage.Defines(field.Name) && field.TableOID == 0 || slices.ContainsFunc(h.columns, func(c storedColumn) bool { return c.Name == field.Name && !h.hides(c) })
	return hideIf(!isShown && h.filter.Hides("", "", field.Name, t.baseName()))
}

// canHold tells a secret's value from a count, a date or a comparison that was computed from it.
func canHold(t *Type, c storedColumn) bool {
	typeName := t.baseName()
	if t.form == floatForm || typeName == "money" {
		typeName = "numeric" // No secret is stored so, but a number may be cast so.
	}
	return secret.Looks(c.Name, typeName)
}

func hideIf(condition bool) substitute {
	if condition {
		return hide
	}
	return nil
}

// statisticsSubstitute goes by the row's attname, and hides every value if the result has none. That of an index's
// expression, such as lower, does not tell which column is in it.
func (h *hiding) statisticsSubstitute(fields []pgconn.FieldDescription) substitute {
	at := slices.IndexFunc(fields, func(f pgconn.FieldDescription) bool { return f.Name == "attname" })
	return func(value []byte, row [][]byte) ([]byte, replacement) {
		isExpression := func(c storedColumn) bool {
			return c.Table == statistics && c.TableOID == 0 && c.Name == string(row[at])
		}
		if at < 0 || h.filter.Hides("", "", string(row[at]), "text") || credentialColumns[string(row[at])] || slices.ContainsFunc(h.columns, isExpression) {
			return hide(value, row)
		}
		return nil, kept
	}
}

// withholdQuotedValue keeps an error about a value, such as a failed cast, from quoting a hidden one.
func (h *hiding) withholdQuotedValue(err *pgconn.PgError) *pgconn.PgError {
	if h != nil && h.mayQuoteValue(err) &&
		slices.ContainsFunc(h.secrets, func(c storedColumn) bool { return h.uses(c.Name) || h.lineage.ReadsUnnamedColumns() }) {
		err.Message, err.Detail, err.Hint = "a value does not suit its cast or function; the message is "+secret.Placeholder+", as it may quote a secret column", "", ""
	}
	return err
}

func (h *hiding) uses(name string) bool {
	return slices.Contains(h.names, name) || slices.Contains(h.lineage.Keys(), name)
}

func (h *hiding) mayQuoteValue(err *pgconn.PgError) bool {
	if err.Position != 0 {
		return false // It is about the statement's text.
	}
	switch err.Code[:2] {
	case "22", "P0", "XX": // Bad data, and what functions raise.
		return err.Code != divisionByZero
	case "42", "3F": // A value was read as a name or as a query.
		_, quoted, found := strings.Cut(err.Message, `"`)
		quoted, _, _ = strings.Cut(quoted, `"`)
		return found && !h.uses(quoted)
	}
	return false
}
