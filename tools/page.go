package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/catalog"
	"github.com/pgreadonly/pgreadonly/internal/db"
)

// page is the shape that every tool with rows shares. The rows themselves follow it, last.
type page struct {
	Columns   []string         `json:"columns"`
	Types     []string         `json:"types,omitzero"`
	RowCount  int              `json:"rowCount"`
	RowLimit  int              `json:"rowLimit"`
	Truncated bool             `json:"truncated"`
	Note      string           `json:"note,omitempty"`
	Profile   *catalog.Profile `json:"profile,omitempty"`
}

// leaveOut says what is missing from the page and how to get it.
func (p *page) leaveOut(format string, args ...any) {
	p.Truncated, p.Note = true, strings.TrimSpace(p.Note+" "+fmt.Sprintf(format, args...))
}

func pageOf(result *db.Result, rowLimit int) page {
	p := page{Columns: result.Columns, Types: make([]string, len(result.Types)), RowCount: result.Count(), RowLimit: rowLimit}
	for i, t := range result.Types {
		p.Types[i] = t.Name
	}
	return p
}

// reply joins a page and its rows, which are JSON already.
func (c *call) reply(p page, rows []byte) []string {
	c.record.Rows, c.record.Truncated = p.RowCount, p.Truncated
	head := encode(p)
	return []string{string(head[:len(head)-1]) + `,"rows":[` + string(rows) + "]}"}
}

// encode writes compact JSON and, unlike json.Marshal, leaves < > & as they are.
func encode(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // Only this package's own plain types come here.
	}
	return buffer.Bytes()[:buffer.Len()-1]
}

// noteBytes reports what the byte cap and the cap on values took away.
func (c *call) noteBytes(p *page, result *db.Result) {
	if result.MoreBytes {
		p.leaveOut("Stopped after %d rows at the limit of %d bytes. Select fewer columns, or page with ORDER BY and OFFSET.", p.RowCount, c.limits.MaxBytes)
	}
	if result.CutValues {
		p.leaveOut("Values ending in %s were too long. Read one in parts with substr(column::text, start, length).", db.CutMark)
	}
}
