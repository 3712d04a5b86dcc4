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
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

var (
	indexTypesQuery     = query("index_types")
	indexTablesQuery    = query("index_tables")
	indexViewsQuery     = query("index_views")
	indexIndexesQuery   = query("index_indexes")
	indexKeysQuery      = query("index_keys")
	indexCommentsQuery  = query("index_comments")
	indexFunctionsQuery = query("index_functions")
)

// maxShared bounds the columns that are looked for again. Common ones come early.
const maxShared = 20_000

// indexBuilder takes the catalog's rows as they arrive, so that a large one is never held twice.
type indexBuilder struct {
	*index
	words search.Builder
	bytes int
	// reserve makes room in the cache for an index that is still growing.
	reserve func(bytes int)
	// types holds a column without a name for each type.
	types   map[uint32]schema.Column
	columns map[schema.Column]*schema.Column
	texts   map[string]string
	names   map[string][]string
}

// build reads the role's index, and returns about how much memory it takes.
func (c Catalog) build(ctx context.Context) (_ *index, bytes int, _ error) {
	b := indexBuilder{
		index: &index{database: &schema.Database{}}, reserve: func(bytes int) { indexes.put(c.roleKey(), nil, bytes) },
		types: map[uint32]schema.Column{}, columns: map[schema.Column]*schema.Column{},
		texts: map[string]string{}, names: map[string][]string{},
	}
	err := c.DB.Fetch(ctx,
		db.Each(b.addType, indexTypesQuery()),
		db.Each(b.addTable, indexTablesQuery()),
		db.Each(b.addView, indexViewsQuery()),
		db.Each(b.addIndex, indexIndexesQuery()),
		db.Each(b.addKey, indexKeysQuery()),
		db.Each(b.addComment, indexCommentsQuery()),
		db.Each(b.addFunction, indexFunctionsQuery()))
	if err != nil {
		return nil, 0, err
	}
	keys := slices.Concat(b.database.Keys, joins.Infer(b.database.Tables, b.database.Keys))
	b.database.Keys, b.graph = keys[:len(b.database.Keys)], joins.NewGraph(keys)
	b.search = b.words.Build(b.database) // Last, since inference needs the most memory while it runs.
	const bytesPerKey = 150
	return b.index, b.bytes + bytesPerKey*len(keys) + b.search.Bytes(), nil
}

func (b *indexBuilder) addType(row struct {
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

func (b *indexBuilder) addTable(row tableRow) {
	table := &schema.Table{
		OID: row.OID, Internal: row.Internal, HasChildren: row.HasChildren, RowSecurity: row.RowSecurity, Stored: row.Stored,
		Schema: b.share(row.Schema), Name: row.Name, Kind: b.share(row.Kind), Qualified: row.Qualified, SQL: row.Qualified,
		Rows: row.Rows, Columns: make([]*schema.Column, len(row.Columns)),
	}
	if strings.HasSuffix(row.Qualified, "."+row.Name) {
		table.Name = row.Qualified[len(row.Qualified)-len(row.Name):] // One string serves for all three.
	}
	if row.Visible {
		table.SQL = (&schema.Column{Name: table.Name, Quoted: strings.HasSuffix(row.Qualified, `"`)}).SQL()
	}
	for i, written := range row.Columns {
		table.Columns[i] = b.column(written, row.Types[i])
	}
	b.database.Tables = append(b.database.Tables, table)
	b.bytes += 230 + len(row.Qualified) + 8*len(row.Columns)
	if len(b.database.Tables)%1000 == 0 {
		b.reserve(3 * b.bytes) // Keys and words will take as much again, and building them as much once more.
	}
}

func (b *indexBuilder) share(text string) string {
	if b.texts[text] == "" {
		b.texts[text] = text
	}
	return b.texts[text]
}

func (b *indexBuilder) column(written string, typeOID uint32) *schema.Column {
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

// readable returns a shared copy of the names, or nil unless the table has every such column.
func (b *indexBuilder) readable(table *schema.Table, names []string) []string {
	if table == nil || slices.ContainsFunc(names, func(name string) bool { return table.Column(name) == nil }) {
		return nil
	}
	joined := strings.Join(names, "\x00")
	if shared := b.names[joined]; shared != nil {
		return shared
	}
	if len(b.names) < maxShared {
		b.names[joined] = names
	}
	return names
}

// addView lets a view's values be read, unless it may show a secret under another name.
func (b *indexBuilder) addView(row struct {
	OID      uint32
	Unsteady bool
	Reads    []string
}) {
	view := b.table(row.OID)
	if view == nil {
		return
	}
	looksSecret := func(name string) bool { return secret.Looks(name, "text") }
	renamed := len(slices.DeleteFunc(row.Reads, func(name string) bool { return !looksSecret(name) }))
	for _, column := range view.Columns {
		if looksSecret(column.Name) {
			renamed--
		}
	}
	view.Stored, view.RowSecurity = renamed <= 0, row.Unsteady
}

func (b *indexBuilder) addIndex(row struct {
	Table                       uint32
	Primary, Unique, OrdersText bool
	Columns                     []string
}) {
	table := b.table(row.Table)
	if first := b.readable(table, row.Columns[:1:1]); first != nil && row.OrdersText {
		table.Indexed = append(table.Indexed, first...)
	}
	switch columns := b.readable(table, row.Columns); {
	case columns == nil:
	case row.Primary:
		table.PrimaryKey = columns
	case row.Unique:
		table.Unique = append(table.Unique, columns)
	}
}

func (b *indexBuilder) addKey(row struct {
	Source, Target               uint32
	SourceColumns, TargetColumns []string
}) {
	key := schema.Key{Source: b.table(row.Source), Target: b.table(row.Target)}
	key.SourceColumns, key.TargetColumns = b.readable(key.Source, row.SourceColumns), b.readable(key.Target, row.TargetColumns)
	if key.SourceColumns != nil && key.TargetColumns != nil {
		b.database.Keys = append(b.database.Keys, key)
	}
}

func (b *indexBuilder) addComment(row struct {
	Table    uint32
	OfColumn bool
	Text     string
}) {
	if at, found := b.position(row.Table); found {
		b.words.Comment(at, row.Text, row.OfColumn)
	}
}

func (b *indexBuilder) addFunction(row struct {
	OID                   uint32
	Schema, Name, Comment string
}) {
	b.words.Comment(len(b.database.Tables)+len(b.database.Functions), row.Comment, false)
	b.database.Functions = append(b.database.Functions, schema.Function{OID: row.OID, Schema: b.share(row.Schema), Name: row.Name})
	b.bytes += 48 + len(row.Name)
}
