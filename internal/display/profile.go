package display

import (
	"encoding/json"
	"fmt"
	"strings"
)

type profile struct {
	Basis   string
	Rows    int
	Columns []struct {
		Name, Values, ListDelimiter                    string
		NullShare, Distinct, Min, Max, Commonest, Keys json.RawMessage
	}
}

func (p *profile) write(out *strings.Builder) {
	fmt.Fprintf(out, "\nProfile of %d rows (%s)\n", p.Rows, safeLine(p.Basis))
	var rows [][]string
	for _, c := range p.Columns {
		commonest := c.Values + cell(c.Commonest)
		if c.Keys != nil {
			commonest = "keys " + cell(c.Keys)
		}
		if c.ListDelimiter != "" {
			commonest = fmt.Sprintf("lists split by %q %s", c.ListDelimiter, commonest)
		}
		rows = append(rows, []string{c.Name, cell(c.NullShare), cell(c.Distinct), cell(c.Min), cell(c.Max), commonest})
	}
	writeTable(out, []string{"column", "null share", "distinct", "min", "max", "commonest"}, rows)
}
