package display

import (
	"encoding/json"
	"fmt"
	"strings"
)

type diagnosis struct {
	Summary  string
	Findings []struct {
		Severity, Code, Object, Problem, Query, Fix string
		Figures                                     json.RawMessage
	}
	Details []struct {
		Name    string
		Columns []string
		Rows    [][]json.RawMessage
	}
	NotChecked []string
	Truncated  bool
}

var spaced = strings.NewReplacer("_", " ")

func (d diagnosis) write(out *strings.Builder) {
	fmt.Fprintln(out, safeLine(d.Summary))
	for _, f := range d.Findings {
		fmt.Fprintf(out, "\n%s\n  %s\n", safeLine(strings.ToUpper(f.Severity)+" "+f.Code+": "+f.Object), safeLine(f.Problem))
		names, values := members(string(f.Figures))
		for i, name := range names {
			writeField(out, spaced.Replace(name), cell(values[i]))
		}
		writeField(out, "query", f.Query)
		writeField(out, "fix", f.Fix)
	}
	for _, list := range d.Details {
		fmt.Fprintf(out, "\n%s:\n", safeLine(spaced.Replace(list.Name)))
		writeTable(out, list.Columns, cells(list.Rows))
	}
	if len(d.NotChecked) > 0 {
		out.WriteString("\nNot checked:\n")
	}
	for _, gap := range d.NotChecked {
		fmt.Fprintln(out, "-", safeLine(gap))
	}
	if d.Truncated {
		out.WriteString("\n") // The note follows.
	}
}

func writeField(out *strings.Builder, name, value string) {
	if value != "" {
		fmt.Fprintf(out, "  %-21s %s\n", safeLine(name)+":", safeLine(value))
	}
}
