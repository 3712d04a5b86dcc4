package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

// maxPolymorphic bounds the notes on the polymorphic references between two tables, and maxOtherBridges the tables
// named for the paths that are left out.
const maxPolymorphic, maxOtherBridges = 2, 8

// Described is the reply of describe_table.
type Described struct {
	Tables    []DescribedTable    `json:"tables"`
	Functions []DescribedFunction `json:"functions,omitempty"`
	Joins     []DescribedJoin     `json:"joins,omitempty"`
	Truncated bool                `json:"truncated,omitempty"`
	Note      string              `json:"note,omitempty"`
}

// DescribedTable is one table of the reply.
type DescribedTable struct {
	SchemaName     string   `json:"schemaName"`
	TableName      string   `json:"tableName"`
	RelationKind   string   `json:"relationKind"`
	Comment        string   `json:"comment,omitempty"`
	PartitionKey   string   `json:"partitionKey,omitempty"`
	PartitionCount *int     `json:"partitionCount,omitempty"`
	PartitionOf    string   `json:"partitionOf,omitempty"`
	PartitionBound string   `json:"partitionBound,omitempty"`
	Inherits       []string `json:"inherits,omitempty"`
	InheritedBy    []string `json:"inheritedBy,omitempty"`
	Definition     string   `json:"definition,omitempty"`
	RowSecurity    bool     `json:"rowSecurity,omitempty"`
	Unpopulated    bool     `json:"unpopulated,omitempty"`
	// ColumnCount is given where Columns is cut.
	ColumnCount  int                   `json:"columnCount,omitempty"`
	Columns      []DescribedColumn     `json:"columns,omitempty"`
	PrimaryKey   []string              `json:"primaryKey,omitempty"`
	Constraints  []describedConstraint `json:"constraints,omitempty"`
	Indexes      []describedConstraint `json:"indexes,omitempty"`
	ForeignKeys  []describedKey        `json:"foreignKeys,omitempty"`
	InferredKeys []describedKey        `json:"inferredKeys,omitempty"`
	ReferencedBy []describedKey        `json:"referencedBy,omitempty"`
}

// DescribedColumn is one column of a table.
type DescribedColumn struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	BaseType  string   `json:"baseType,omitempty"`
	Enum      []string `json:"enum,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	Nullable  bool     `json:"nullable"`
	Default   string   `json:"default,omitempty"`
	Identity  string   `json:"identity,omitempty"`
	Generated string   `json:"generated,omitempty"`
	Comment   string   `json:"comment,omitempty"`
	Values    []string `json:"values,omitempty"`
	Hidden    bool     `json:"hidden,omitempty"`
}

type describedConstraint struct {
	Name       string `json:"name"`
	Definition string `json:"definition"`
	Unique     bool   `json:"unique,omitempty"`
}

type describedKey struct {
	Table             string   `json:"table"`
	Columns           []string `json:"columns"`
	ReferencedColumns []string `json:"referencedColumns"`
}

// DescribedFunction is one signature of a function.
type DescribedFunction struct {
	Name      string `json:"name"`
	Kind      string `json:"kind,omitempty"`
	Arguments string `json:"arguments"`
	Returns   string `json:"returns"`
	Comment   string `json:"comment,omitempty"`
}

// DescribedJoin holds the ways from the first table to another.
type DescribedJoin struct {
	To    string          `json:"to"`
	Paths []describedPath `json:"paths,omitempty"`
	Note  string          `json:"note,omitempty"`
}

type describedPath struct {
	SQL          string   `json:"sql"`
	Multiplies   []string `json:"multiplies"`
	SharedLookup string   `json:"sharedLookup,omitempty"`
	Inferred     []string `json:"inferred,omitempty"`
}

// describedWriter writes a reply under one limit, which caps keys, indexes and constraints. The other caps are
// multiples of it, so that all shrink together.
type describedWriter struct {
	limit     int
	cutFields []string
	notes     []string
}

func (w *describedWriter) write(d *catalog.Described) Described {
	reply := Described{
		Tables:    append([]DescribedTable{}, writeList(w, "tables", d.Tables, len(d.Tables), w.table)...),
		Functions: writeList(w, "functions", d.Functions, w.limit, w.function),
	}
	for _, join := range d.Joins {
		reply.Joins = append(reply.Joins, writeJoin(d.Tables[0].SQL, join))
		for _, p := range join.Polymorphic[:min(len(join.Polymorphic), maxPolymorphic)] {
			w.note("%[1]s.%[2]s seems to refer to whichever table %[1]s.%[3]s names. If %[4]s is one, join it to the key of %[4]s and also filter on %[3]s.",
				p.Source.SQL, p.ID.SQL(), p.Type.SQL(), p.Target.SQL)
		}
	}
	if last := len(d.FanOut) - 1; last > 0 {
		w.note("The joins to %s and %s each multiply the rows of %s. In one query they repeat each other's rows and inflate sums and counts: "+
			"aggregate them apart, each in its own subquery.", strings.Join(d.FanOut[:last], ", "), d.FanOut[last], d.Tables[0].SQL)
	}
	if d.Brief {
		w.note("Indexes, checks and keys from other tables are left out; describe one table alone for them.")
	}
	if reply.Truncated = w.cutFields != nil; reply.Truncated {
		w.note("Cut to fit: %s. For the rest, query pg_attribute, pg_constraint, pg_indexes, pg_inherits, pg_enum, pg_description or pg_get_viewdef.",
			strings.Join(w.cutFields, ", "))
	}
	reply.Note = strings.Join(w.notes, " ")
	return reply
}

func (w *describedWriter) table(d catalog.Description) DescribedTable {
	constraints := func(field string, all []catalog.Constraint) []describedConstraint {
		return writeList(w, field, all, w.limit, func(c catalog.Constraint) describedConstraint {
			return describedConstraint{c.Name, w.text(field, c.Definition, 30), c.Unique}
		})
	}
	keys := func(field string, all []catalog.Reference) []describedKey {
		return writeList(w, field, all, w.limit, func(r catalog.Reference) describedKey { return describedKey(r) })
	}
	table := DescribedTable{
		SchemaName: d.Schema, TableName: d.Table, RelationKind: d.Kind, Comment: w.text("comment", d.Comment, 60),
		PartitionKey: w.text("partitionKey", d.PartitionKey, 30), PartitionCount: d.PartitionCount,
		PartitionOf: d.PartitionOf, PartitionBound: w.text("partitionBound", d.PartitionBound, 60),
		Inherits: w.texts("inherits", d.Inherits, 1), InheritedBy: w.texts("inheritedBy", d.InheritedBy, 1),
		Definition: w.text("definition", d.Definition, 250), RowSecurity: d.RowSecurity, Unpopulated: d.Unpopulated,
		Columns: writeList(w, "columns", d.Columns, 25*w.limit, w.column), PrimaryKey: d.PrimaryKey,
		Constraints: constraints("constraints", d.Constraints), Indexes: constraints("indexes", d.Indexes),
		ForeignKeys: keys("foreignKeys", d.ForeignKeys), InferredKeys: keys("inferredKeys", d.InferredKeys),
		ReferencedBy: keys("referencedBy", d.ReferencedBy),
	}
	if len(table.Columns) < len(d.Columns) {
		table.ColumnCount = len(d.Columns)
	}
	if d.ValuesAreSampled {
		w.note("The values of %s are from a sample; it may hold others.", d.SQL)
	}
	if d.DefinitionLocked {
		w.note("The definition of %s is left out: another session has locked a table that it reads.", d.SQL)
	}
	return table
}

func (w *describedWriter) column(c catalog.Column) DescribedColumn {
	column := DescribedColumn{
		Name: c.Name, Type: c.Type, BaseType: c.BaseType, Enum: w.texts("enum", c.Enum, 2), Checks: w.texts("checks", c.Checks, 1),
		Nullable: c.Nullable, Default: w.text("default", c.Default, 30), Identity: c.Identity,
		Generated: w.text("generated", c.Generated, 30), Comment: w.text("comment", c.Comment, 30), Hidden: c.Hidden,
	}
	// Values come along only while everything else has room.
	if w.limit == catalog.MaxDescribed {
		column.Values = c.Values
	}
	return column
}

func (w *describedWriter) function(f catalog.FunctionDescription) DescribedFunction {
	return DescribedFunction{f.SQL, f.Kind, w.text("arguments", f.Arguments, 60), w.text("returns", f.Result, 60), w.text("comment", f.Comment, 60)}
}

func writeJoin(from string, join catalog.Join) DescribedJoin {
	written := DescribedJoin{To: join.To}
	for _, path := range join.Paths {
		path.Multiplies = append([]string{}, path.Multiplies...)
		written.Paths = append(written.Paths, describedPath(path))
	}
	if join.Paths == nil {
		written.Note = fmt.Sprintf("No foreign-key path of up to %d joins from %s, declared or inferred.", joins.MaxHops, from)
	}
	if join.OtherBridges != nil {
		written.Note = "Other paths as short go through " + enumerate(join.OtherBridges, maxOtherBridges, func(t *schema.Table) string { return t.SQL }) + "."
	}
	return written
}

func writeList[From, To any](w *describedWriter, field string, all []From, limit int, write func(From) To) (written []To) {
	if len(all) > limit {
		all = all[:limit]
		w.noteCut(field)
	}
	for _, item := range all {
		written = append(written, write(item))
	}
	return written
}

func (w *describedWriter) texts(field string, all []string, limits int) []string {
	return writeList(w, field, all, limits*w.limit, func(text string) string { return w.text(field, text, 30) })
}

// text cuts to a number of limits. The catalog may have cut the text already.
func (w *describedWriter) text(field, text string, limits int) string {
	if text = shorten(text, limits*w.limit); strings.HasSuffix(text, db.CutMark) {
		w.noteCut(field)
	}
	return text
}

func (w *describedWriter) noteCut(field string) {
	if !slices.Contains(w.cutFields, field) {
		w.cutFields = append(w.cutFields, field)
	}
}

func (w *describedWriter) note(format string, args ...any) {
	w.notes = append(w.notes, fmt.Sprintf(format, args...))
}
