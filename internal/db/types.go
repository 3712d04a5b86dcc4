package db

import (
	"cmp"
	"context"
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

//go:embed sql/types.sql
var typesSQL string

// Type is a PostgreSQL type's name and the way that its values become JSON.
type Type struct {
	Name string
	// base is the name of a domain's base type, and otherwise empty.
	base string
	form form
	// element and delimiter belong to arrays.
	element   *Type
	delimiter byte
}

func (t *Type) baseName() string { return cmp.Or(t.base, t.Name) }

// bareName leaves out the schema, which an extension's type has if that is not on the search path.
func (t *Type) bareName() string { return t.baseName()[strings.LastIndexByte(t.baseName(), '.')+1:] }

// commonTypes holds every type that is not written as text, and the other frequent ones. PostgreSQL fixes their OIDs.
var commonTypes = func() map[uint32]*Type {
	types := map[uint32]*Type{}
	add := func(oid, arrayOID uint32, name string, f form) {
		types[oid] = &Type{Name: name, form: f}
		types[arrayOID] = &Type{Name: name + "[]", form: arrayForm, element: types[oid], delimiter: ','}
	}
	add(pgtype.BoolOID, pgtype.BoolArrayOID, "boolean", booleanForm)
	add(pgtype.Int2OID, pgtype.Int2ArrayOID, "smallint", decimalForm)
	add(pgtype.Int4OID, pgtype.Int4ArrayOID, "integer", decimalForm)
	add(pgtype.Int8OID, pgtype.Int8ArrayOID, "bigint", decimalForm)
	add(pgtype.NumericOID, pgtype.NumericArrayOID, "numeric", decimalForm)
	add(pgtype.Float4OID, pgtype.Float4ArrayOID, "real", floatForm)
	add(pgtype.Float8OID, pgtype.Float8ArrayOID, "double precision", floatForm)
	add(pgtype.JSONOID, pgtype.JSONArrayOID, "json", documentForm)
	add(pgtype.JSONBOID, pgtype.JSONBArrayOID, "jsonb", documentForm)
	add(pgtype.TextOID, pgtype.TextArrayOID, "text", textForm)
	add(pgtype.VarcharOID, pgtype.VarcharArrayOID, "character varying", textForm)
	add(pgtype.BPCharOID, pgtype.BPCharArrayOID, "character", textForm)
	add(pgtype.NameOID, pgtype.NameArrayOID, "name", textForm)
	add(pgtype.ByteaOID, pgtype.ByteaArrayOID, "bytea", textForm)
	add(pgtype.UUIDOID, pgtype.UUIDArrayOID, "uuid", textForm)
	add(pgtype.DateOID, pgtype.DateArrayOID, "date", textForm)
	add(pgtype.TimeOID, pgtype.TimeArrayOID, "time without time zone", textForm)
	add(pgtype.TimestampOID, pgtype.TimestampArrayOID, "timestamp without time zone", textForm)
	add(pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, "timestamp with time zone", textForm)
	add(pgtype.IntervalOID, pgtype.IntervalArrayOID, "interval", textForm)
	return types
}()

const (
	typeLifetime       = time.Second
	maxRememberedTypes = 500
)

// typeCache remembers the other types. Expired ones are read again inside the next query's own round trip.
type typeCache struct {
	mutex     sync.Mutex
	types     map[uint32]*Type
	refreshed time.Time
}

type typeRow struct {
	OID           uint32
	Name          string
	Base, Element uint32
	Delimiter     string
}

// known returns the types, or false if one of them has to be looked up.
func (c *typeCache) known(oids []uint32) ([]*Type, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	types := make([]*Type, len(oids))
	for i, oid := range oids {
		if types[i] = commonTypes[oid]; types[i] == nil {
			types[i] = c.types[oid]
		}
	}
	return types, !slices.Contains(types, nil)
}

// refresh returns the steps, if any are due, that read the remembered types again.
func (c *typeCache) refresh() []step {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.types) == 0 || time.Since(c.refreshed) < typeLifetime {
		return nil
	}
	return readTypes(slices.Collect(maps.Keys(c.types)), func(types map[uint32]*Type) {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.types, c.refreshed = types, time.Now()
	})
}

func (c *typeCache) remember(types map[uint32]*Type) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.types) == 0 || len(c.types) > maxRememberedTypes {
		c.types, c.refreshed = map[uint32]*Type{}, time.Now()
	}
	maps.Copy(c.types, types)
}

func readTypes(oids []uint32, use func(map[uint32]*Type)) []step {
	return unshadowed(step{sql: typesSQL, args: [][]byte{OIDs(oids)}, reuse: true, read: func(conn *connection, reader *pgconn.ResultReader) error {
		var rows []typeRow
		if err := collect(&rows)(conn, reader); err != nil {
			return err
		}
		byOID := make(map[uint32]typeRow, len(rows))
		for _, row := range rows {
			byOID[row.OID] = row
		}
		types := make(map[uint32]*Type, len(oids))
		for _, oid := range oids {
			types[oid] = buildType(oid, byOID)
		}
		use(types)
		return nil
	}})
}

func buildType(oid uint32, rows map[uint32]typeRow) *Type {
	if common := commonTypes[oid]; common != nil {
		return common
	}
	switch row, exists := rows[oid]; {
	case !exists: // Dropped since the query ran.
		return &Type{Name: strconv.FormatUint(uint64(oid), 10)}
	case row.Base != 0:
		domain := *buildType(row.Base, rows)
		domain.Name, domain.base = row.Name, domain.baseName()
		return &domain
	case row.Element != 0:
		return &Type{Name: row.Name, form: arrayForm, element: buildType(row.Element, rows), delimiter: row.Delimiter[0]}
	default:
		return &Type{Name: row.Name}
	}
}

// Types returns the type of each OID. One met for the first time costs a round trip.
func (s *Session) Types(ctx context.Context, oids []uint32) ([]*Type, error) {
	types, known := s.pool.types.known(oids)
	if known {
		return types, nil
	}
	err := s.transact(ctx, readTypes(oids, func(found map[uint32]*Type) {
		for i, oid := range oids {
			types[i] = found[oid]
		}
		s.pool.types.remember(found)
	})...)
	return types, err
}
