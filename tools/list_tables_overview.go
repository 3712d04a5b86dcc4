package tools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/joins"
	"github.com/pgreadonly/pgreadonly/internal/schema"
	"github.com/pgreadonly/pgreadonly/internal/search"
)

const (
	// overviewBytes is the room for an overview's rows and joins. The tables that a question needs may take twice that.
	overviewBytes = 3600
	// maxValueBytes is the room for one table's values.
	maxValueBytes = 500
)

// searchResult is what a search found in a database, which has no name if it is the only one.
type searchResult struct {
	database string
	catalog.Found
}

// overview is a listing whose rows go on to give columns and values, with the joins among them.
type overview struct {
	*listing
	question search.Question
	shown    []overviewRow
	// passed counts the matches that are shown or have vanished.
	passed int
	bytes  int
}

type overviewRow struct {
	catalog.Entry
	from       *searchResult
	columns    string
	cutColumns bool
	values     map[string][]string
}

func (c *call) newOverview(request catalog.Request, results ...searchResult) *overview {
	columns := slices.Concat(tableColumns, []string{"table_columns", "values"})
	if c.sources != nil {
		columns = append(columns, "database")
	}
	o := &overview{listing: c.newListing(request.Limit, columns...), question: request.Question}
	o.Joins = []string{}
	for _, row := range merge(results) {
		if row.Definition != nil && !o.admit(row) {
			break
		}
		o.passed++
	}
	for _, row := range o.shown {
		o.bytes += row.addValues(row.Codes, min(o.room, overviewBytes)-o.bytes)
		o.add(o.cells(row)...)
	}
	o.note(results, request)
	return o
}

// merge keeps each database's order, and puts the best database's tables first.
func merge(results []searchResult) (rows []overviewRow) {
	best := 0.0
	for i := range results {
		for _, entry := range results[i].Entries {
			rows, best = append(rows, overviewRow{Entry: entry, from: &results[i]}), max(best, results[i].Score)
		}
	}
	if len(results) > 1 {
		for i := range rows {
			rows[i].Match = rows[i].Among(rows[i].from.Score, best)
		}
		slices.SortStableFunc(rows, func(a, b overviewRow) int { return search.Compare(a.Match, b.Match) })
	}
	return rows
}

// admit shows a row and its joins, if there is room.
func (o *overview) admit(row overviewRow) bool {
	room, cutBefore := overviewBytes, o.cutComments
	row.values = map[string][]string{}
	row.addValues(row.Mentioned, 2*maxValueBytes)
	if row.Needed {
		room *= 2
		row.addValues(row.Codes, maxValueBytes)
	}
	room = min(room, o.room)
	row.columns, row.cutColumns = o.columnsOf(row, room/3)
	var conditions []string
	for _, key := range row.from.Keys {
		if key.Source == row.Table && (key.Target == row.Table || o.shows(key.Target)) || key.Target == row.Table && o.shows(key.Source) {
			conditions = append(conditions, strings.TrimPrefix(row.from.database+": "+joins.Condition(key), ": "))
		}
	}
	bytes := len(encode(o.cells(row))) + len(encode(conditions))
	if len(o.shown) > 0 && (len(o.shown) == o.RowLimit || o.bytes+bytes > room) {
		o.cutComments = cutBefore
		return false
	}
	o.shown, o.Joins, o.bytes = append(o.shown, row), append(o.Joins, conditions...), o.bytes+bytes
	return true
}

func (o *overview) shows(table *schema.Table) bool {
	return slices.ContainsFunc(o.shown, func(row overviewRow) bool { return row.Table == table })
}

// addValues adds the lists that fit, and returns the bytes that they take. A code list from a sample may lack a rare
// value that the question mentions, so that stays.
func (r overviewRow) addValues(lists []search.ColumnValues, room int) (added int) {
	for _, list := range lists {
		for _, value := range r.values[list.Column] {
			if !slices.Contains(list.Values, value) {
				list.Values = append(slices.Clip(list.Values), value)
			}
		}
		bytes := len(encode(map[string][]string{list.Column: list.Values}))
		isReadable := slices.ContainsFunc(r.Columns, func(column catalog.DefinedColumn) bool { return column.Name == list.Column })
		if isReadable && added+bytes <= room && len(r.values[list.Column]) < len(list.Values) {
			r.values[list.Column], added = list.Values, added+bytes
		}
	}
	return added
}

func (o *overview) cells(row overviewRow) []any {
	cells := append(o.summary(row.Summary), row.columns, nil, row.from.database)
	if len(row.values) > 0 {
		cells[len(cells)-2] = row.values
	}
	return cells[:len(o.Columns)]
}

func (o *overview) note(results []searchResult, request catalog.Request) {
	names := func(chosen func(overviewRow) bool) (names []string) {
		for _, row := range o.shown {
			if chosen(row) {
				names = append(names, row.Name)
			}
		}
		return names
	}
	if len(o.shown) == 0 && request.Offset == 0 && !request.Question.Empty() {
		o.addNote("Nothing matches. Try other words, or leave search out.")
	}
	if cut := names(func(r overviewRow) bool { return r.cutColumns }); cut != nil {
		o.leaveOut("Columns are left out of %s; describe_table has all.", someOf(cut))
	}
	o.noteComments()
	if sampled := names(func(r overviewRow) bool { return r.Sampled && len(r.values) > 0 }); sampled != nil {
		o.addNote(fmt.Sprintf("Values are from a sample of the rows of %s.", someOf(sampled)))
	}
	if unread := names(func(r overviewRow) bool { return r.Unread }); unread != nil {
		o.addNote(fmt.Sprintf("Values were not read from %s.", someOf(unread)))
	}
	unsearched := 0
	for _, f := range results {
		unsearched += f.Unsearched
	}
	if unsearched > 0 {
		o.addNote(fmt.Sprintf("A value that is not shown may still be stored: not every row was searched in %d of the tables.", unsearched))
	}
}
