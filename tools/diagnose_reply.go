package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	diagnostics "github.com/pgreadonly/pgreadonly/internal/diagnose"
)

// diagnosis is the reply of diagnose, which shorten fits into its limit.
type diagnosis struct {
	Summary    string       `json:"summary"`
	Findings   []finding    `json:"findings"`
	Details    []detailList `json:"details,omitempty"`
	NotChecked []string     `json:"notChecked,omitempty"`
	Truncated  bool         `json:"truncated"`
	Note       string       `json:"note,omitempty"`

	topic string
}

type finding struct {
	Severity string          `json:"severity"`
	Code     string          `json:"code"`
	Object   string          `json:"object"`
	Problem  string          `json:"problem"`
	Figures  json.RawMessage `json:"figures"`
	Query    string          `json:"query,omitempty"`
	Fix      string          `json:"fix"`
}

type detailList struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    [][]any  `json:"rows"`
}

func newDiagnosis(report diagnostics.Report, topic string) *diagnosis {
	d := &diagnosis{Summary: summarize(report, topic), Findings: []finding{}, topic: topic}
	for _, f := range report.Findings {
		d.Findings = append(d.Findings, finding{f.Severity, f.Code, f.Object, problems[f.Code], f.Figures, f.Query, f.Fix})
	}
	for _, list := range report.Lists {
		d.Details = append(d.Details, detailList(list))
	}
	for _, gap := range report.Gaps {
		d.NotChecked = append(d.NotChecked, explainGap(gap))
	}
	return d
}

// shorten drops the last row of the longest list, or else a finding, and reports whether there was one.
// The worst finding outlasts the gaps.
func (d *diagnosis) shorten() bool {
	longest := 0
	for i, list := range d.Details {
		if len(list.Rows) > len(d.Details[longest].Rows) {
			longest = i
		}
	}
	switch {
	case len(d.Details) > 0 && len(d.Details[longest].Rows) > max(1, len(d.Findings)):
		rows := &d.Details[longest].Rows
		*rows = (*rows)[:len(*rows)-1]
	case len(d.Findings) > 1:
		at := d.leastTelling()
		d.Findings = slices.Delete(d.Findings, at, at+1)
	case len(d.Details) > 0:
		d.Details = d.Details[:len(d.Details)-1]
	case len(d.NotChecked) > 0:
		d.NotChecked = d.NotChecked[:len(d.NotChecked)-1]
	case len(d.Findings) > 0:
		d.Findings = d.Findings[:0]
	default:
		return false
	}
	return true
}

// leastTelling picks, among the mildest findings, the last that repeats a code, or else the very last.
func (d *diagnosis) leastTelling() int {
	last := len(d.Findings) - 1
	for i := last; i > 0 && d.Findings[i].Severity == d.Findings[last].Severity; i-- {
		if d.Findings[i].Code == d.Findings[i-1].Code {
			return i
		}
	}
	return last
}

// noteOmissions counts what the report knows of and the reply lacks.
func (d *diagnosis) noteOmissions(report diagnostics.Report) {
	omitted := maps.Clone(report.Totals)
	omitted["notChecked"] = len(report.Gaps) - len(d.NotChecked)
	for _, f := range d.Findings {
		omitted[f.Code]--
	}
	for _, list := range d.Details {
		omitted[list.Name] -= len(list.Rows)
	}
	var counts []string
	for _, kind := range slices.Sorted(maps.Keys(omitted)) {
		if omitted[kind] > 0 {
			counts = append(counts, fmt.Sprintf("%s %d", kind, omitted[kind]))
		}
	}
	if d.Truncated = len(counts) > 0; d.Truncated {
		d.Note = "The worst are shown. Left out: " + strings.Join(counts, ", ") + "."
		if d.topic == "" {
			d.Note += " A topic shows more."
		}
	}
}
