package telemetry

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func noPools() (open, busy, limit int) { return 0, 0, 0 }

func TestTheLogKeepsItsOrderAndFlushWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		log, flush := NewLog(&out, slog.LevelInfo, false)
		for n := range 1000 {
			log.Info("line", "n", n)
			log.Debug("unwanted")
		}
		flush()
		lines := strings.Split(strings.TrimSpace(out.String()), "\n")
		if len(lines) != 1000 {
			t.Fatalf("%d lines", len(lines))
		}
		for n, line := range lines {
			if !strings.HasSuffix(line, fmt.Sprint("msg=line n=", n)) {
				t.Fatalf("line %d is %s", n, line)
			}
		}
	})
}

func TestAnUnreadLogDropsLinesAndCountsThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lines = 5000
		reader, out := io.Pipe()
		log, flush := NewLog(out, slog.LevelError, true)
		for range lines {
			log.Error(strings.Repeat("x", 1000))
		}
		flush() // It must give up.

		go func() { flush(); out.Close() }()
		written, _ := io.ReadAll(reader)
		dropped := 0
		for _, match := range regexp.MustCompile(`"count":(\d+)`).FindAllSubmatch(written, -1) {
			count, _ := strconv.Atoi(string(match[1]))
			dropped += count
		}
		if kept := bytes.Count(written, []byte(`"ERROR"`)); dropped == 0 || kept+dropped != lines {
			t.Errorf("%d lines written and %d reported as dropped, of %d", kept, dropped, lines)
		}
		page := httptest.NewRecorder()
		New(log, noPools).ServeHTTP(page, nil)
		if want := fmt.Sprintf("\npgreadonly_log_lines_dropped_total %d\n", droppedLines.Load()); !strings.Contains(page.Body.String(), want) {
			t.Errorf("%q is missing from %s", want, page.Body)
		}
	})
}

func BenchmarkCall(b *testing.B) {
	log, flush := NewLog(io.Discard, slog.LevelInfo, false)
	defer flush()
	recorder := New(log, noPools)
	b.ReportAllocs()
	for b.Loop() {
		recorder.Call(b.Context(), Call{Tool: "execute_readonly_sql", Outcome: OK, Duration: time.Millisecond, SQL: "SELECT ? FROM film"})
	}
}
