package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/internal/schema"
)

const maxColumnComment = 100

// columnsOf writes a table's columns, or a function's signature. If they take more than room, it keeps those that matter most.
func (o *overview) columnsOf(row overviewRow, room int) (text string, cut bool) {
	if row.Table == nil {
		return db.Shorten(row.Signature, room)
	}
	texts := make([]string, len(row.Columns))
	for i, column := range row.Columns {
		texts[i] = column.SQL + " " + shortType(column.Type)
		if slices.Contains(row.Table.PrimaryKey, column.Name) {
			texts[i] += " PK"
		}
		if column.Comment != "" && (row.from.Unnamed.Mentions(column.Comment) || row.Needed && o.question.Share(column.Name) > 0.5) {
			comment, cut := db.Shorten(column.Comment, maxColumnComment)
			texts[i], o.cutComments = texts[i]+" /* "+comment+" */", o.cutComments || cut
		}
	}
	if text = strings.Join(texts, ", "); len(text) <= room {
		return text, false
	}
	order, importance := make([]int, len(texts)), make([]float64, len(texts))
	for i, column := range row.Columns {
		order[i], importance[i] = i, o.importance(row, column)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(importance[b], importance[a]) })
	for _, i := range order {
		if room -= len(texts[i]) + len(", "); room < 0 {
			texts[i] = ""
		}
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	return strings.Join(append(texts, fmt.Sprintf("… %d more", len(order)-len(texts))), ", "), true
}

func (o *overview) importance(row overviewRow, column catalog.DefinedColumn) float64 {
	joins := slices.ContainsFunc(row.from.Keys, func(key *schema.Key) bool {
		return key.Source == row.Table && slices.Contains(key.SourceColumns, column.Name) ||
			key.Target == row.Table && slices.Contains(key.TargetColumns, column.Name)
	})
	if joins || slices.Contains(row.Table.PrimaryKey, column.Name) || row.values[column.Name] != nil {
		return 2
	}
	if row.from.Unnamed.Mentions(column.Comment) {
		return max(0.5, o.question.Share(column.Name))
	}
	return o.question.Share(column.Name)
}

var (
	typeAliases = strings.NewReplacer("character varying", "varchar", "character(", "char(", " without time zone", "")
	zonedType   = lazy.Regexp(`^(time\w*)(\(\d+\))? with time zone`)
)

// shortType returns the short name that PostgreSQL has for a type.
func shortType(name string) string {
	return zonedType().ReplaceAllString(typeAliases.Replace(name), "${1}tz$2")
}
