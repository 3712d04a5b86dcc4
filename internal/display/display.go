// Package display lays a tool's result out for a person at a terminal.
package display

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Safe writes as escapes the characters that a terminal would act on, line ends apart.
func Safe(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = safeLine(line)
	}
	return strings.Join(lines, "\n")
}

func safeLine(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Result lays out the one block that a built-in tool returns.
func Result(block string) string {
	var result layout = &page{}
	if keys, _ := members(block); slices.Contains(keys, "summary") {
		result = &diagnosis{}
	} else if !slices.Contains(keys, "rows") {
		result = &description{}
	}
	var common struct{ Note string }
	if json.Unmarshal([]byte(block), result) != nil || json.Unmarshal([]byte(block), &common) != nil {
		return Safe(block) + "\n"
	}
	var out strings.Builder
	if result.write(&out); common.Note != "" {
		fmt.Fprintln(&out, safeLine(common.Note))
	}
	return out.String()
}

// layout is one shape of result.
type layout interface{ write(*strings.Builder) }

type page struct {
	Columns []string
	Rows    [][]json.RawMessage
	Joins   []string
	Profile *profile
}

func (p page) write(out *strings.Builder) {
	writeRows(out, p.Columns, p.Rows)
	for _, join := range p.Joins {
		fmt.Fprintln(out, "Join:", safeLine(join))
	}
	if p.Profile != nil {
		p.Profile.write(out)
	}
}

// Objects lays out a named query's blocks, one object each, as one table.
func Objects(blocks []string) string {
	var (
		columns []string
		rows    [][]json.RawMessage
		last    string
	)
	for _, block := range blocks {
		keys, values := members(block)
		if columns == nil {
			columns = keys
		}
		if !slices.Equal(keys, columns) { // The block that says rows were cut.
			last = Safe(block) + "\n"
			break
		}
		rows = append(rows, values)
	}
	var out strings.Builder
	writeRows(&out, columns, rows)
	return out.String() + last
}

// members returns an object's keys and values in their order, which a map would lose.
func members(object string) (keys []string, values []json.RawMessage) {
	decoder := json.NewDecoder(strings.NewReader(object))
	_, _ = decoder.Token()
	for decoder.More() {
		key, _ := decoder.Token()
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		keys, values = append(keys, fmt.Sprint(key)), append(values, value)
	}
	return keys, values
}

// cell shows a string without its quotes, and anything else as JSON.
func cell(value json.RawMessage) string {
	var text string
	switch {
	case string(value) == "null":
		return "NULL"
	case json.Unmarshal(value, &text) == nil:
		return text
	}
	return string(value)
}

func cells(values [][]json.RawMessage) [][]string {
	rows := make([][]string, len(values))
	for i, row := range values {
		for _, value := range row {
			rows[i] = append(rows[i], cell(value))
		}
	}
	return rows
}

func writeRows(out *strings.Builder, columns []string, rows [][]json.RawMessage) {
	writeTable(out, columns, cells(rows))
	if len(rows) == 1 {
		out.WriteString("(1 row)\n")
	} else {
		fmt.Fprintf(out, "(%d rows)\n", len(rows))
	}
}
