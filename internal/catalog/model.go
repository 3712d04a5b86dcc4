package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

var (
	modelTypesQuery     = query("model_types")
	modelTablesQuery    = query("model_tables")
	modelIndexesQuery   = query("model_indexes")
	modelKeysQuery      = query("model_keys")
	modelCommentsQuery  = query("model_comments")
	modelFunctionsQuery = query("model_functions")
)

// maxShared bounds the columns that are looked for again. Common ones come early.
const maxShared = 20_000

// modelBuilder takes the catalog's rows as they arrive, so that a large one is never held twice.
type modelBuilder struct {
	*index
	words search.Builder
	bytes int
	// types holds a column without a name for each type.
	types   map[uint32]schema.Column
	columns map[schema.Column]*schema.Column
	texts   map[string]string
}

// build reads the role's index, and returns about how much memory it takes.
func (c Catalog) build(ctx context.Context) (_ *index, bytes int, _ error) {
	b := modelBuilder{
		index: &index{database: &schema.Database{}},
		types: map[uint32]schema.Column{}, columns: map[schema.Column]*schema.Column{}, texts: map[string]string{},
	}
	err := c.DB.Fetch(ctx,
		db.Each(b.addType, modelTypesQuery()),
		db.Each(b.addTable, modelTablesQuery()),
		db.Each(b.addIndex, modelIndexesQuery()),
		db.Each(b.addKey, modelKeysQuery(), db.OIDs(nil)),
		db.Each(b.addComment, modelCommentsQuery()),
		db.Each(b.addFunction, modelFunctionsQuery()))
	if err != nil {
		return nil, 0, err
	}
	users := slices.DeleteFunc(slices.Clone(b.database.Tables), func(t *schema.Table) bool { return t.Internal })
	keys := append(b.database.Keys, joins.Infer(users, b.database.Keys)...) //nolint:gocritic // The declared keys share this array.
	b.database.Keys = keys[:len(b.database.Keys):len(b.database.Keys)]
	b.graph, b.search = joins.NewGraph(keys), b.words.Build(b.database)
	const bytesPerKey = 220
	return b.index, b.bytes + bytesPerKey*len(keys) + b.search.Bytes(), nil
}

func (b *modelBuilder) addType(row struct {
	OID  uint32
	Base string
	Text bool
}) {
	b.types[row.OID] = schema.Column{Base: row.Base, Text: row.Text}
}

type tableRow struct {
	OID                                        uint32
	Internal, HasChildren, RowSecurity, Stored bool
	Schema, Name, Kind, Qualified              string
	Visible                                    bool
	Rows                                       int64
	Columns                                    []string
	Types                                      []uint32
}

func (b *modelBuilder) addTable(row tableRow) {
	table := &schema.Table{
		OID: row.OID, Internal: row.Internal, HasChildren: row.HasChildren, RowSecurity: row.RowSecurity, Stored: row.Stored,
		Schema: b.share(row.Schema), Name: row.Name, Kind: b.share(row.Kind), Qualified: row.Qualified, SQL: row.Qualified,
		Rows: row.Rows, Columns: make([]*schema.Column, len(row.Columns)),
	}
	if row.Visible {
		table.SQL = (&schema.Column{Name: row.Name, Quoted: strings.HasSuffix(row.Qualified, `"`)}).SQL()
	}
	for i, written := range row.Columns {
		table.Columns[i] = b.column(written, row.Types[i])
	}
	b.database.Tables = append(b.database.Tables, table)
	b.bytes += 250 + len(row.Name) + len(row.Qualified) + 8*len(row.Columns)
}

func (b *modelBuilder) share(text string) string {
	if b.texts[text] == "" {
		b.texts[text] = text
	}
	return b.texts[text]
}

func (b *modelBuilder) column(written string, typeOID uint32) *schema.Column {
	column := b.types[typeOID]
	column.Base = cmp.Or(column.Base, "record")
	if column.Name, column.Quoted = written, written[0] == '"'; column.Quoted {
		column.Name = strings.ReplaceAll(written[1:len(written)-1], `""`, `"`)
	}
	if shared := b.columns[column]; shared != nil {
		return shared
	}
	kept := new(column)
	if len(b.columns) < maxShared {
		b.columns[column] = kept
	}
	b.bytes += 56 + len(column.Name)
	return kept
}

// readable tells whether the table has all the columns, and has the names share its copies.
func readable(table *schema.Table, names []string) bool {
	if table == nil {
		return false
	}
	for i, name := range names {
		column := table.Column(name)
		if column == nil {
			return false
		}
		names[i] = column.Name
	}
	return true
}

func (b *modelBuilder) addIndex(row struct {
	Table                       uint32
	Primary, Unique, OrdersText bool
	Columns                     []string
}) {
	table := b.table(row.Table)
	if row.OrdersText && readable(table, row.Columns[:1]) {
		table.Indexed = append(table.Indexed, row.Columns[0])
	}
	switch {
	case !readable(table, row.Columns):
	case row.Primary:
		table.PrimaryKey = row.Columns
	case row.Unique:
		table.Unique = append(table.Unique, row.Columns)
	}
}

func (b *modelBuilder) addKey(row struct {
	Source, Target               uint32
	SourceColumns, TargetColumns []string
}) {
	if source, target := b.table(row.Source), b.table(row.Target); readable(source, row.SourceColumns) && readable(target, row.TargetColumns) {
		b.database.Keys = append(b.database.Keys,
			schema.Key{Source: source, Target: target, SourceColumns: row.SourceColumns, TargetColumns: row.TargetColumns})
	}
}

func (b *modelBuilder) addComment(row struct {
	Table    uint32
	OfColumn bool
	Text     string
}) {
	if at, found := b.position(row.Table); found {
		b.words.Comment(at, row.Text, row.OfColumn)
	}
}

func (b *modelBuilder) addFunction(row struct {
	OID                   uint32
	Schema, Name, Comment string
}) {
	b.words.Comment(len(b.database.Tables)+len(b.database.Functions), row.Comment, false)
	b.database.Functions = append(b.database.Functions, schema.Function{OID: row.OID, Schema: b.share(row.Schema), Name: row.Name})
	b.bytes += 48 + len(row.Name)
}
