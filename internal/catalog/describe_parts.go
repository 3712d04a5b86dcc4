package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

var (
	describeTablesQuery      = query("describe_tables")
	describeViewsQuery       = query("describe_views")
	describeColumnsQuery     = query("describe_columns")
	describeTypesQuery       = query("describe_types")
	describeConstraintsQuery = query("describe_constraints")
	describeKeysQuery        = query("describe_keys")
)

const (
	// MaxDescribed is how many inbound keys and children a reply may show. One more is read, so that a cut shows.
	MaxDescribed = 64
	// maxDefinition is how many characters of a view's query are read.
	maxDefinition = 100_000
)

// Description is all that a query's author needs to know of one table.
type Description struct {
	Name
	Properties
	// Definition is a view's query. DefinitionLocked means that another session's lock kept it from being read.
	Definition       string
	DefinitionLocked bool
	// ValuesAreSampled means that the table has rows beyond those that gave its columns' Values.
	ValuesAreSampled bool

	Columns                                 []Column
	PrimaryKey                              []string
	Constraints, Indexes                    []Constraint
	ForeignKeys, InferredKeys, ReferencedBy []Reference
}

// Properties belong to relations that are more than a plain table.
type Properties struct {
	Relation                    uint32
	PartitionKey                string
	PartitionCount              *int
	PartitionOf, PartitionBound string
	// InheritedBy names the tables whose rows a query on this one also reads.
	Inherits, InheritedBy []string
	// RowSecurity is true when policies filter the rows that this role sees.
	RowSecurity, Unpopulated bool
}

// Column is a readable column.
type Column struct {
	Table, TypeOID                        uint32
	Name, Type                            string
	Nullable                              bool
	Default, Identity, Generated, Comment string

	// BaseType and Checks are a domain's, and Enum an enum's labels.
	BaseType     string   `db:"-"`
	Checks, Enum []string `db:"-"`
	// Values are those that the column holds, where they are few.
	Values []string `db:"-"`
	// Hidden means that its values are withheld as secret.
	Hidden bool `db:"-"`
}

// Constraint is a constraint or a valid index.
type Constraint struct {
	Table           uint32
	Name            string
	IsIndex, Unique bool
	Definition      string
	PrimaryKey      []string
}

// Reference is a key, seen from one of its ends. Table is the other end.
type Reference struct {
	Table                      string
	Columns, ReferencedColumns []string
}

type foreignKey struct {
	SourceOID, TargetOID         uint32
	Source, Target               string
	SourceColumns, TargetColumns []string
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

type view struct {
	OID        uint32
	Locked     bool
	Definition string
}

// parts holds the rows that descriptions are put together from.
type parts struct {
	properties  []Properties
	views       []view
	columns     []Column
	types       []userType
	constraints []Constraint
	keys        []foreignKey
	// brief leaves out indexes, checks and the keys from other tables.
	brief                         bool
	withProperties, withUserTypes bool
}

// reads leaves out what the names say that the tables do not have.
func (p *parts) reads(tables []Name) []db.Read {
	p.brief = len(tables) > 1
	p.withProperties = slices.ContainsFunc(tables, func(t Name) bool { return !t.Plain })
	p.withUserTypes = slices.ContainsFunc(tables, func(t Name) bool { return !t.BuiltinTypes })
	oids, inbound := db.OIDs(oidsOf(tables)), int64(MaxDescribed+1)
	if p.brief {
		inbound = 0
	}
	reads := []db.Read{
		db.Into(&p.columns, describeColumnsQuery(), oids),
		db.Into(&p.constraints, describeConstraintsQuery(), oids, db.Boolean(!p.brief)),
		db.Into(&p.keys, describeKeysQuery(), oids, db.Integer(inbound)),
	}
	if p.withProperties {
		reads = append(reads, db.Into(&p.properties, describeTablesQuery(), oids, db.Integer(MaxDescribed+1)))
	}
	if p.withUserTypes {
		reads = append(reads, db.Into(&p.types, describeTypesQuery(), oids))
	}
	if slices.ContainsFunc(tables, func(t Name) bool { return strings.HasSuffix(t.Kind, "view") }) {
		reads = append(reads, db.Into(&p.views, describeViewsQuery(), oids, db.Integer(maxDefinition+1)))
	}
	return reads
}

func oidsOf(names []Name) []uint32 {
	oids := make([]uint32, len(names))
	for i, name := range names {
		oids[i] = name.OID
	}
	return oids
}

// describe puts one table together. It returns nil if the parts do not fit the name, which was read after them:
// then the table changed meanwhile, or is not as it was remembered.
func (p *parts) describe(name Name, secrets secret.Filter) *Description {
	d := &Description{Name: name}
	for _, properties := range p.properties {
		if properties.Relation == name.OID {
			d.Properties = properties
		}
	}
	for _, view := range p.views {
		if view.OID == name.OID {
			d.Definition, d.DefinitionLocked = unindent(view.Definition), view.Locked
		}
	}
	for _, column := range p.columns {
		if column.Table == name.OID {
			d.Columns = append(d.Columns, p.complete(column, name, secrets))
		}
	}
	for _, constraint := range p.constraints {
		switch {
		case constraint.Table != name.OID:
		case constraint.PrimaryKey != nil:
			d.PrimaryKey = constraint.PrimaryKey
		case constraint.Definition == "": // It has just been dropped.
		case constraint.IsIndex:
			d.Indexes = append(d.Indexes, constraint)
		default:
			d.Constraints = append(d.Constraints, constraint)
		}
	}
	for _, key := range p.keys {
		if isBareOID(key.Source) || isBareOID(key.Target) {
			continue
		}
		if key.SourceOID == name.OID {
			d.ForeignKeys = append(d.ForeignKeys, Reference{key.Target, key.SourceColumns, key.TargetColumns})
		}
		if key.TargetOID == name.OID {
			d.ReferencedBy = append(d.ReferencedBy, Reference{key.Source, key.SourceColumns, key.TargetColumns})
		}
	}
	if len(d.Columns) != name.ColumnCount || !name.Plain && !p.withProperties || !name.BuiltinTypes && name.ColumnCount > 0 && !p.withUserTypes {
		return nil
	}
	return d
}

// isBareOID recognises how PostgreSQL prints a table that has just been dropped. A real name of digits is quoted.
func isBareOID(name string) bool { return unicode.IsDigit(rune(name[0])) }

func (p *parts) complete(column Column, table Name, secrets secret.Filter) Column {
	column = withTypeDetails(column, p.types)
	if p.brief {
		column.Checks = nil
	}
	if column.Hidden = secrets.Hides(table.Schema, table.Table, column.Name, cmp.Or(column.BaseType, column.Type)); column.Hidden {
		column.Default, column.Checks = "", nil
		if column.Generated != "" {
			column.Generated = "always"
		}
	}
	return column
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

// unindent puts a view's query on one line, and marks it if it was cut. It may end within a literal, so it cannot be
// tokenized, but PostgreSQL prints no comments and escapes a quote only by doubling it.
func unindent(query string) string {
	var (
		line         strings.Builder
		quote, space = rune(0), false
	)
	for _, r := range query {
		if quote == 0 && r <= unicode.MaxASCII && unicode.IsSpace(r) {
			space = line.Len() > 0
			continue
		}
		if space {
			line.WriteByte(' ')
		}
		if space = false; r == quote {
			quote = 0
		} else if quote == 0 && (r == '\'' || r == '"') {
			quote = r
		}
		line.WriteRune(r)
	}
	if utf8.RuneCountInString(query) > maxDefinition {
		line.WriteString(db.CutMark)
	}
	return line.String()
}
