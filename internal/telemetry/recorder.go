// Package telemetry turns each call and each refused request into one log line and a few metrics.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"
)

// The outcomes that are named here. A call may also end in one of db's kinds of failure.
const (
	OK           = "ok"
	Refused      = "refused"
	Unauthorized = "unauthorized"
)

// The checks that can refuse an HTTP request.
const (
	Host       = "host"
	Origin     = "origin"
	Credential = "credential"
)

// Call is one finished tool call. It holds no argument, value or secret.
type Call struct {
	Caller, Tool, Outcome string
	// Source and Table are empty where the call got no further.
	Source, Table string
	Duration      time.Duration
	Rows, Bytes   int
	Truncated     bool
	// SQL has had its literals replaced.
	SQL, SQLState string
}

// Recorder writes the log and keeps the metrics.
type Recorder struct {
	Log *slog.Logger
	*measures
}

// New returns a Recorder whose metrics also report the pools' use.
func New(log *slog.Logger, poolUsage func() (open, busy, limit int)) *Recorder {
	return &Recorder{log, newMeasures(poolUsage)}
}

// Call records a call. Its Tool must be a name that is served, or a constant, as it becomes a label.
func (r *Recorder) Call(ctx context.Context, c Call) {
	r.countCall(c)
	if !r.Log.Enabled(ctx, slog.LevelInfo) {
		return
	}
	attributes := append(make([]slog.Attr, 0, 11),
		slog.String("caller", c.Caller), slog.String("tool", c.Tool), slog.String("outcome", c.Outcome),
		slog.Float64("duration_ms", float64(c.Duration.Microseconds())/1000),
		slog.Int("rows", c.Rows), slog.Int("bytes", c.Bytes), slog.Bool("truncated", c.Truncated))
	for _, field := range [...][2]string{{"source", c.Source}, {"table", c.Table}, {"sqlstate", c.SQLState}, {"sql", c.SQL}} {
		if field[1] != "" {
			attributes = append(attributes, slog.String(field[0], field[1]))
		}
	}
	// The logger's own methods would walk the stack for a source line, which is never printed.
	line := slog.NewRecord(time.Now(), slog.LevelInfo, "call", 0)
	line.AddAttrs(attributes...)
	_ = r.Log.Handler().Handle(ctx, line)
}

// Refusal records a request that failed the named check.
func (r *Recorder) Refusal(request *http.Request, check, reason string) {
	r.refusalsFor(check).Inc()
	r.Log.Warn("request refused", "outcome", check, "reason", reason, "remote", request.RemoteAddr,
		"path", fmt.Sprintf("%.100s", request.URL.Path))
}
