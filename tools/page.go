package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pgreadonly/pgreadonly/internal/db"
	"github.com/pgreadonly/pgreadonly/internal/secret"
)

// page is the shape that every tool with rows shares. The rows themselves follow it, last.
type page struct {
	Columns   []string `json:"columns"`
	Joins     []string `json:"joins,omitzero"`
	Types     []string `json:"types,omitzero"`
	RowCount  int      `json:"rowCount"`
	RowLimit  int      `json:"rowLimit"`
	Truncated bool     `json:"truncated"`
	Note      string   `json:"note,omitempty"`
	Profile   any      `json:"profile,omitempty"`
}

// leaveOut says what is missing from the page and how to get it.
func (p *page) leaveOut(format string, args ...any) {
	p.Truncated = true
	p.addNote(fmt.Sprintf(format, args...))
}

func (p *page) addNote(text string) { p.Note = strings.TrimSpace(p.Note + " " + text) }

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
	var text strings.Builder
	text.Grow(len(head) + len(rows) + len(`,"rows":[]`))
	text.Write(head[:len(head)-1])
	text.WriteString(`,"rows":[`)
	text.Write(rows)
	text.WriteString("]}")
	return []string{text.String()}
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

// noteBytes reports what the caps on bytes and values took away, and which values were replaced.
func (c *call) noteBytes(p *page, result *db.Result) {
	const maxNames = 60 // The note must fit in envelopeBytes.
	if result.MoreBytes {
		p.leaveOut("Stopped after %d rows at the limit of %d bytes. Select fewer columns, or page with ORDER BY and OFFSET.", p.RowCount, c.limits.MaxBytes)
	}
	if result.CutValues {
		p.leaveOut("Values ending in %s were too long. Read one in parts with substr(column::text, start, length).", db.CutMark)
	}
	if result.Abbreviated != nil {
		p.leaveOut("Embeddings in %s are abbreviated; cast one to text to read it whole.", shorten(someOf(result.Abbreviated), maxNames))
	}
	if result.Hidden != nil {
		p.addNote("Values that look like secrets are " + secret.Placeholder + " in " + shorten(someOf(result.Hidden), maxNames) + "; an operator can lift that with --show-column.")
	}
}
