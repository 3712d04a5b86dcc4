package servertest

import (
	"encoding/json"
	"testing"
)

// Page is the result of a tool that returns rows. Values stay as the server wrote them.
type Page struct {
	Columns, Types     []string
	RowCount, RowLimit int
	Truncated          bool
	Note               string
	Rows               [][]json.RawMessage
}

// Decode reads a successful result's JSON.
func (r Reply) Decode(t testing.TB, into any) {
	t.Helper()
	if r.IsError {
		t.Fatalf("the call failed: %.1000s", r.Text)
	}
	if err := json.Unmarshal([]byte(r.Text), into); err != nil {
		t.Fatalf("%v in %.1000s", err, r.Text)
	}
}

// Page reads a successful result with rows.
func (r Reply) Page(t testing.TB) (page Page) {
	t.Helper()
	r.Decode(t, &page)
	return page
}

// WantRows checks a successful result's rows, byte for byte.
func (r Reply) WantRows(t testing.TB, want string) {
	t.Helper()
	var page struct{ Rows json.RawMessage }
	if r.Decode(t, &page); string(page.Rows) != want {
		t.Errorf("rows = %.1000s\n  want %.1000s", page.Rows, want)
	}
}

// Want checks that the call succeeded and that its text holds each part.
func (r Reply) Want(t testing.TB, parts ...string) {
	t.Helper()
	r.want(t, false, parts)
}

// WantError checks that the call failed and that its message holds each part.
func (r Reply) WantError(t testing.TB, parts ...string) {
	t.Helper()
	r.want(t, true, parts)
}

func (r Reply) want(t testing.TB, isError bool, parts []string) {
	t.Helper()
	if r.IsError != isError {
		t.Errorf("isError = %v: %.1000s", r.IsError, r.Text)
		return
	}
	WantAll(t, r.Text, parts...)
}

// WantNone checks that the text holds none of the parts.
func (r Reply) WantNone(t testing.TB, parts ...string) {
	t.Helper()
	WantNone(t, r.Text, parts...)
}
