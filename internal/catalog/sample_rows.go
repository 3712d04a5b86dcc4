package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var sizeQuery = query("profile_size")

// MaxSampleValue is how many characters of a value a sample or a profile reads.
const MaxSampleValue = 1000

// Sample is a table's first rows, in the columns that the role may read. The caller ends with Release.
type Sample struct {
	*db.Result
	Profile *Profile
}

// ErrSeveralTables is the error for a list of names where one table is sampled.
var ErrSeveralTables = errors.New("several tables")

// TableToSample is Resolve for Sample. With size, it also estimates the rows, as a profile needs.
func (c Catalog) TableToSample(ctx context.Context, name, schema string, size bool) (*ReadableTable, error) {
	var (
		found []ReadableTable
		sizes []struct {
			OID  uint32
			Rows float64
		}
	)
	reads := func(names []string) []db.Read {
		reads := []db.Read{db.Into(&found, readableTablesQuery(), db.Array(names), nil)}
		if size {
			reads = append(reads, db.Into(&sizes, sizeQuery(), db.Array(names)))
		}
		return reads
	}
	names, err := c.Resolve(ctx, name, schema, reads)
	if err != nil {
		return nil, err
	}
	if len(names) > 1 {
		return nil, ErrSeveralTables
	}
	at := slices.IndexFunc(found, func(t ReadableTable) bool { return t.OID == names[0].OID })
	if at < 0 {
		return nil, &NotFound{Table: name, Schema: schema}
	}
	for _, s := range sizes {
		if s.OID == found[at].OID {
			found[at].estimatedRows = s.Rows
		}
	}
	return &found[at], nil
}

// Sample reads the rows, and any profile, in one round trip and as the role, so that column grants and row security
// hold. It never reads a column that looks secret.
func (c Catalog) Sample(ctx context.Context, table *ReadableTable, layout db.Layout, withProfile bool) (sample Sample, err error) {
	shape, selected := &db.Sample{}, make([]string, len(table.Columns))
	for i, column := range table.Columns {
		shape.Types, shape.Hidden = append(shape.Types, column.TypeOID), append(shape.Hidden, c.Hides(table, column))
		if selected[i] = table.bounded(column); shape.Hidden[i] {
			selected[i] = "NULL"
		}
		selected[i] += " AS " + column.Quoted
	}
	layout.MaxCharacters = MaxSampleValue
	q := db.Query{Layout: layout, Sample: shape}
	if q.Statement, err = sqlguard.Trust("SELECT " + strings.Join(selected, ", ") + " FROM " + table.Qualified); err != nil {
		return sample, err
	}
	profile := newProfileRead(table, shape.Hidden)
	if withProfile {
		if q.Before, err = profile.reads(); err != nil {
			return sample, err
		}
	}
	if sample.Result, err = c.DB.Query(ctx, q); err == nil && withProfile {
		sample.Profile = profile.result()
	}
	return sample, err
}

// bounded selects a column, cut by the server to just over the longest value, so that a huge one is never sent.
func (t *ReadableTable) bounded(column ReadableColumn) string {
	switch name := column.Quoted; {
	case column.FixedLength && column.hasOrder():
		return name
	case column.isPlainText():
		return t.start(name+"::pg_catalog.text", MaxSampleValue)
	case column.Output == "byteaout":
		return fmt.Sprintf("pg_catalog.substr(%s, 1, %d)", name, MaxSampleValue/2)
	default:
		// IS NULL would also hold for a composite whose fields are all NULL.
		return fmt.Sprintf("CASE WHEN pg_catalog.num_nulls(%s) OPERATOR(pg_catalog.=) 0 THEN %s END", name, t.printed(name, MaxSampleValue))
	}
}

// printed gives a value as its type prints it, which a cast to text does not always do.
func (t *ReadableTable) printed(value string, characters int) string {
	return t.start("pg_catalog.format('%s', "+value+")", characters)
}

// start keeps at least one character more of a text than is shown, which tells that it was cut.
func (t *ReadableTable) start(text string, characters int) string {
	if t.Encoding != "SQL_ASCII" {
		return fmt.Sprintf("pg_catalog.left(%s, %d)", text, characters+1)
	}
	// Such a database counts bytes, so the last character may have been split.
	return fmt.Sprintf(`CASE WHEN pg_catalog.length(%[1]s) OPERATOR(pg_catalog.<=) %[2]d THEN %[1]s
		ELSE pg_catalog.regexp_replace(pg_catalog.left(%[1]s, %[2]d), '[\xC0-\xFF][\x80-\xBF]*$', '') END`,
		text, utf8.UTFMax*(characters+2))
}
