package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	describeTablesQuery      = query("describe_tables")
	describeColumnsQuery     = query("describe_columns")
	describeTypesQuery       = query("describe_types")
	describeConstraintsQuery = query("describe_constraints")
	describeIndexesQuery     = query("describe_indexes")
)

// Description is all that a query's author needs to know of one table.
type Description struct {
	SchemaName   string `json:"schemaName"`
	TableName    string `json:"tableName"`
	RelationKind string `json:"relationKind"`
	Comment      string `json:"comment,omitempty"`
	Properties
	// ColumnCount is for the caller to set, if it cuts Columns.
	ColumnCount  int          `json:"columnCount,omitempty"`
	Columns      []Column     `json:"columns,omitempty"`
	PrimaryKey   []string     `json:"primaryKey,omitempty"`
	Constraints  []Constraint `json:"constraints,omitempty"`
	Indexes      []Index      `json:"indexes,omitempty"`
	ForeignKeys  []Reference  `json:"foreignKeys,omitempty"`
	ReferencedBy []Reference  `json:"referencedBy,omitempty"`
}

// Properties belong to relations that are more than a plain table.
type Properties struct {
	OID            uint32   `json:"-"`
	PartitionKey   string   `json:"partitionKey,omitempty"`
	PartitionCount *int     `json:"partitionCount,omitempty"`
	PartitionOf    string   `json:"partitionOf,omitempty"`
	PartitionBound string   `json:"partitionBound,omitempty"`
	Inherits       []string `json:"inherits,omitempty"`
	// InheritedBy names the tables whose rows a query on this one also reads.
	InheritedBy []string `json:"inheritedBy,omitempty"`
	Definition  string   `json:"definition,omitempty"`
	// RowSecurity is true when policies filter the rows that this role sees.
	RowSecurity bool `json:"rowSecurity,omitempty"`
	Unpopulated bool `json:"unpopulated,omitempty"`
}

// Column is a readable column.
type Column struct {
	Table     uint32   `json:"-"`
	TypeOID   uint32   `json:"-"`
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	BaseType  string   `json:"baseType,omitempty" db:"-"`
	Enum      []string `json:"enum,omitempty" db:"-"`
	Checks    []string `json:"checks,omitempty" db:"-"`
	Nullable  bool     `json:"nullable"`
	Default   string   `json:"default,omitempty"`
	Identity  string   `json:"identity,omitempty"`
	Generated string   `json:"generated,omitempty"`
	Comment   string   `json:"comment,omitempty"`
}

// Constraint is a unique, check or exclusion constraint.
type Constraint struct {
	Table      uint32   `json:"-"`
	Name       string   `json:"name"`
	Definition string   `json:"definition"`
	PrimaryKey []string `json:"-"`
}

// Index is a valid index.
type Index struct {
	Table      uint32 `json:"-"`
	Name       string `json:"name"`
	Definition string `json:"definition"`
	Unique     bool   `json:"unique,omitempty"`
}

type userType struct {
	OID uint32
	// Inner is a domain's base type or an array's element type.
	Inner          uint32
	BaseType       string
	NotNull        bool
	Default        string
	Labels, Checks []string
}

// parts holds the rows that descriptions are put together from.
type parts struct {
	properties  []Properties
	columns     []Column
	types       []userType
	constraints []Constraint
	indexes     []Index
	keys        []foreignKey
}

// Describe returns each distinct table's description, and the joins from the first table to each other one.
// For each table it reads at least mostReferences of the keys that reference it.
func (c Catalog) Describe(ctx context.Context, tables []Table, mostReferences int) ([]*Description, []Join, error) {
	oids := make([]uint32, len(tables))
	for i, table := range tables {
		oids[i] = table.OID
	}
	routes, err := c.findRoutes(ctx, oids)
	if err != nil {
		return nil, nil, err
	}
	var p parts
	wanted := db.OIDs(oids)
	reads := []db.Read{
		db.Into(&p.columns, describeColumnsQuery(), wanted),
		db.Into(&p.constraints, describeConstraintsQuery(), wanted),
		db.Into(&p.indexes, describeIndexesQuery(), wanted),
		db.Into(&p.keys, foreignKeysQuery(), wanted, db.Integer(int64(mostReferences)), db.OIDs(keysOn(routes))),
	}
	if slices.ContainsFunc(tables, func(t Table) bool { return !t.Plain }) {
		reads = append(reads, db.Into(&p.properties, describeTablesQuery(), wanted))
	}
	if slices.ContainsFunc(tables, func(t Table) bool { return t.HasUserTypes }) {
		reads = append(reads, db.Into(&p.types, describeTypesQuery(), wanted))
	}
	if err := c.DB.Fetch(ctx, reads...); err != nil {
		return nil, nil, err
	}
	var descriptions []*Description
	for i, table := range tables {
		if !slices.Contains(oids[:i], table.OID) {
			descriptions = append(descriptions, p.describe(table))
		}
	}
	return descriptions, writeJoins(tables, routes, p.keys), nil
}

func (p parts) describe(table Table) *Description {
	d := &Description{SchemaName: table.Schema, TableName: table.Table, RelationKind: table.Kind, Comment: table.Comment}
	for _, properties := range p.properties {
		if properties.OID == table.OID {
			d.Properties = properties
			d.Definition = sqlguard.Compact(d.Definition)
		}
	}
	for _, column := range p.columns {
		if column.Table == table.OID {
			d.Columns = append(d.Columns, withTypeDetails(column, p.types))
		}
	}
	for _, constraint := range p.constraints {
		switch {
		case constraint.Table != table.OID:
		case constraint.PrimaryKey != nil:
			d.PrimaryKey = constraint.PrimaryKey
		default:
			d.Constraints = append(d.Constraints, constraint)
		}
	}
	d.Indexes = slices.DeleteFunc(slices.Clone(p.indexes), func(index Index) bool { return index.Table != table.OID })
	for _, key := range p.keys {
		if key.SourceOID == table.OID {
			d.ForeignKeys = append(d.ForeignKeys, key.reference(key.Target))
		}
		if key.TargetOID == table.OID {
			d.ReferencedBy = append(d.ReferencedBy, key.reference(key.Source))
		}
	}
	return d
}

// withTypeDetails follows a column's type through domains and arrays to any enum at the end.
func withTypeDetails(column Column, types []userType) Column {
	dimensions := ""
	for oid := column.TypeOID; ; {
		at := slices.IndexFunc(types, func(t userType) bool { return t.OID == oid })
		if at < 0 {
			return column
		}
		t := types[at]
		switch {
		case t.BaseType != "":
			column.BaseType, column.Checks = t.BaseType+dimensions, append(column.Checks, t.Checks...)
			if dimensions == "" {
				column.Nullable, column.Default = column.Nullable && !t.NotNull, cmp.Or(column.Default, t.Default)
			}
		case t.Inner != 0:
			dimensions = "[]"
		default:
			column.Enum = t.Labels
		}
		oid = t.Inner
	}
}
