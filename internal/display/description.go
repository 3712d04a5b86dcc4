package display

import (
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/tools"
)

type description struct {
	Tables    []tools.DescribedTable
	Functions []tools.DescribedFunction
	Joins     []tools.DescribedJoin
}

func (d description) write(out *strings.Builder) {
	for i, table := range d.Tables {
		if i > 0 {
			out.WriteString("\n")
		}
		writeDescription(out, table)
	}
	for _, function := range d.Functions {
		writeLine(out, "Function", function.Name+"("+function.Arguments+") returns "+function.Returns)
		writeLine(out, "  Kind", function.Kind)
		writeLine(out, "  Comment", function.Comment)
	}
	for _, join := range d.Joins {
		out.WriteString("\n")
		writeLine(out, "Joins to", join.To)
		for _, path := range join.Paths {
			writeLine(out, "  Path", path.SQL)
			writeLine(out, "    Multiplies rows at", strings.Join(path.Multiplies, ", "))
			writeLine(out, "    Only shares a value of", path.SharedLookup)
			writeLine(out, "    Inferred key at", strings.Join(path.Inferred, ", "))
		}
		writeLine(out, "  Note", join.Note)
	}
}

// writeLine leaves out a line with no value.
func writeLine(out *strings.Builder, label, value string) {
	if value != "" {
		fmt.Fprintf(out, "%s: %s\n", label, safeLine(value))
	}
}

func writeDescription(out *strings.Builder, table tools.DescribedTable) {
	fmt.Fprintf(out, "%s (%s)\n", safeLine(table.SchemaName+"."+table.TableName), strings.ReplaceAll(table.RelationKind, "_", " "))
	writeLine(out, "Comment", table.Comment)
	var rows [][]string
	for _, column := range table.Columns {
		rows = append(rows, []string{column.Name, column.Type, details(column), column.Comment})
	}
	writeTable(out, []string{"column", "type", "details", "comment"}, rows)
	writeLine(out, "Primary key", strings.Join(table.PrimaryKey, ", "))
	for _, constraint := range table.Constraints {
		writeLine(out, "Constraint", constraint.Name+" "+constraint.Definition)
	}
	for _, index := range table.Indexes {
		writeLine(out, "Index", index.Name+when(index.Unique, " unique")+" "+index.Definition)
	}
	for _, key := range table.ForeignKeys {
		writeLine(out, "Foreign key", bracket(key.Columns)+" to "+key.Table+" "+bracket(key.ReferencedColumns))
	}
	for _, key := range table.InferredKeys {
		writeLine(out, "Inferred key", bracket(key.Columns)+" to "+key.Table+" "+bracket(key.ReferencedColumns))
	}
	for _, key := range table.ReferencedBy {
		writeLine(out, "Referenced by", key.Table+" "+bracket(key.Columns)+" to "+bracket(key.ReferencedColumns))
	}
	writeLine(out, "Partition key", table.PartitionKey)
	if table.PartitionCount != nil {
		writeLine(out, "Partitions", fmt.Sprint(*table.PartitionCount))
	}
	writeLine(out, "Partition of", table.PartitionOf)
	writeLine(out, "Partition bound", table.PartitionBound)
	writeLine(out, "Inherits", strings.Join(table.Inherits, ", "))
	writeLine(out, "Inherited by", strings.Join(table.InheritedBy, ", "))
	writeLine(out, "Definition", table.Definition)
	writeLine(out, "Row security", when(table.RowSecurity, "filters what this role sees"))
	writeLine(out, "Populated", when(table.Unpopulated, "no"))
}

func details(c tools.DescribedColumn) string {
	return strings.TrimSpace(when(!c.Nullable, " not null") +
		when(c.BaseType != "", " over "+c.BaseType) +
		when(c.Enum != nil, " one of "+bracket(c.Enum)) +
		when(c.Values != nil, " holds "+bracket(c.Values)) +
		when(c.Hidden, " hidden") +
		when(c.Checks != nil, " "+strings.Join(c.Checks, " ")) +
		when(c.Default != "", " default "+c.Default) +
		when(c.Identity != "", " identity "+c.Identity) +
		when(c.Generated != "", " generated "+c.Generated))
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func bracket(names []string) string { return "(" + strings.Join(names, ", ") + ")" }
