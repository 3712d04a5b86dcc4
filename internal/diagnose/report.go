package diagnose

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

// Report is what one diagnosis found.
type Report struct {
	// Findings come worst first.
	Findings []Finding
	// Lists are a topic's details.
	Lists []List
	// Gaps say what could not be checked.
	Gaps []Gap
	// Totals count the findings of each code and the rows of each list, with those that were left out.
	Totals map[string]int
}

// Finding is one trouble.
type Finding struct {
	Code, Severity, Object string
	// Figures is a JSON object.
	Figures json.RawMessage
	// Query is another session's SQL, without its literals.
	Query string
	// Fix is SQL that a person could run.
	Fix string
}

// List is a table of details, in which null stands for none or unknown.
type List struct {
	Name    string
	Columns []string
	Rows    [][]any
}

// Gap is one reason why something could not be checked.
type Gap struct {
	Code, Object string
	// Count is of the sessions, tables or the like that it concerns.
	Count int
}

// row is what frame.sql returns.
type row struct {
	Level, Kind string
	Weight      float64
	Total       int
	Object      string
	Figures     json.RawMessage
	Names       []string
	Values      []json.RawMessage
	Query, Fix  string

	topic string
}

const (
	levelDetail    = "detail"
	levelUnchecked = "unchecked"
	levelNext      = "next"
)

var levels = []string{"critical", "warning", "notice", levelDetail, levelUnchecked}

// How many characters of another session's SQL are shown.
const (
	maxQueryInFinding = 200
	maxQueryInList    = 500
)

func newReport(rows []row, maxOfKind int) Report {
	slices.SortStableFunc(rows, func(a, b row) int {
		return cmp.Or(
			slices.Index(levels, a.Level)-slices.Index(levels, b.Level),
			slices.Index(Topics, a.topic)-slices.Index(Topics, b.topic),
			cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Object, b.Object))
	})
	report, taken := Report{Totals: map[string]int{}}, map[string]int{}
	lists := map[string][]row{}
	for _, r := range rows {
		if r.Level == levelUnchecked {
			report.addGap(r)
			continue
		}
		report.Totals[r.Kind] += r.Total
		if taken[r.Kind]++; taken[r.Kind] > maxOfKind {
			continue
		}
		if r.Level == levelDetail {
			lists[r.Kind] = append(lists[r.Kind], r)
			continue
		}
		report.Findings = append(report.Findings, Finding{
			Code: r.Kind, Severity: r.Level, Object: r.Object, Figures: r.Figures,
			Query: redact(r.Query, maxQueryInFinding), Fix: r.Fix,
		})
	}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		report.Lists = append(report.Lists, newList(name, lists[name]))
	}
	return report
}

// addGap adds up the batches of sequences. Any other gap comes again only because two topics share it.
func (report *Report) addGap(r row) {
	gap := Gap{Code: r.Kind, Object: r.Object, Count: int(r.Weight)}
	at := slices.IndexFunc(report.Gaps, func(g Gap) bool { return g.Code == gap.Code && g.Object == gap.Object })
	if at < 0 {
		report.Gaps = append(report.Gaps, gap)
	} else if r.topic == "sequences" {
		report.Gaps[at].Count += gap.Count
	}
}

func newList(name string, rows []row) List {
	list := List{Name: name, Columns: append([]string{"object"}, rows[0].Names...)}
	hasQueries := slices.ContainsFunc(rows, func(r row) bool { return r.Query != "" })
	if hasQueries {
		list.Columns = append(list.Columns, "query")
	}
	for _, r := range rows {
		values := []any{r.Object}
		for _, value := range r.Values {
			values = append(values, value)
		}
		if hasQueries {
			values = append(values, redact(r.Query, maxQueryInList))
		}
		list.Rows = append(list.Rows, values)
	}
	return list
}
