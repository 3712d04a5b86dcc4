package tools

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/lazy"
	"github.com/pgreadonly/pgreadonly/sqlguard"
)

var (
	// onlyZeros passes over the keys of an object.
	onlyZeros  = lazy.Regexp(`^([\[\]{}, ]|"[^"]*" ?:|null|false|0(\.0+)?)*$`)
	aggregates = lazy.Regexp(`\b(count|sum|avg|min|max|exists|bool_or|\w+_agg|stddev\w*|percentile_\w+) \( |[(,] \( select |^select \( select `)
	zeroStarts = [][]byte{[]byte("[0"), []byte(",0"), []byte(":0"), []byte(" 0"), []byte("null")}
)

// foundNothing holds for no rows, and for what aggregates make of none. A stored zero is data.
func foundNothing(statement sqlguard.Statement, result *db.Result) bool {
	const maxZeros, maxLabelled = 200, 10_000
	rows := result.Rows()
	if len(rows) == 0 || len(rows) <= maxZeros && onlyZeros().Match(rows) && aggregates().MatchString(sqlguard.Outline(statement.Text(), -1)) {
		return true
	}
	return len(rows) <= maxLabelled && mayHaveLabelledZero(statement, rows) && hasLabelledZero(statement, result.Columns, result.EachRow())
}

// mayHaveLabelledZero rules out most results without reading the statement again.
func mayHaveLabelledZero(statement sqlguard.Statement, rows []byte) bool {
	if !slices.ContainsFunc(statement.Calls(), sqlguard.Call.IsAggregate) {
		return false
	}
	if !slices.Contains(statement.Names(), "union") {
		rows, _, _ = bytes.Cut(rows, []byte("],[")) // The first row would have the zero too.
	}
	return slices.ContainsFunc(zeroStarts, func(zero []byte) bool { return bytes.Contains(rows, zero) })
}

// hasLabelledZero holds if a count is zero in every row, or if a SELECT without groups has only zeros for aggregates.
func hasLabelledZero(statement sqlguard.Statement, columns, rows []string) bool {
	kinds := statement.Aggregates()
	var aggregated []int
	for i, name := range columns {
		if kinds[name] == sqlguard.OfRows && !slices.ContainsFunc(rows, func(row string) bool { return !zeroAt(row, i) }) {
			return true
		}
		if kinds[name] != sqlguard.NoAggregate {
			aggregated = append(aggregated, i)
		}
	}
	outline := sqlguard.Outline(statement.Text(), -1)
	rowPerSelect := len(rows) == strings.Count(outline, " union ")+1 && !strings.Contains(outline, " group by ")
	return rowPerSelect && aggregated != nil && slices.ContainsFunc(rows, func(row string) bool { return zeroAt(row, aggregated...) })
}

func zeroAt(row string, columns ...int) bool {
	var values []json.RawMessage
	return json.Unmarshal([]byte(row), &values) == nil && !slices.ContainsFunc(columns, func(i int) bool { return !onlyZeros().Match(values[i]) })
}
