// Package telemetry turns each call and each refused request into one log line and a few metrics.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"
)

// The outcomes that are counted apart. A call may also end in one of db's kinds of failure.
const (
	OK           = "ok"
	Refused      = "refused"
	Unauthorized = "unauthorized"
)

// The checks that can stop a request at the door.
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
	Log     *slog.Logger
	metrics *metrics.Set
}

// New returns a Recorder whose metrics also report the pools' use.
func New(log *slog.Logger, poolUsage func() (open, busy, limit int)) *Recorder {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	for i, state := range []string{"open", "busy", "limit"} {
		set.NewGauge(`pgreadonly_pool_connections{state="`+state+`"}`, func() float64 {
			open, busy, limit := poolUsage()
			return float64([]int{open, busy, limit}[i])
		})
	}
	r := &Recorder{Log: log, metrics: set}
	// Prometheus sees no increase in a counter that first appears with the value 1, so an alert would miss it.
	for _, reason := range []string{Refused, Unauthorized, Host, Origin, Credential} {
		r.refusals(reason)
	}
	return r
}

var latencyBuckets = []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30}

// Call records a call. Its Tool must be a name that is served, or a constant, as it becomes a label.
func (r *Recorder) Call(ctx context.Context, c Call) {
	tool := `{tool="` + c.Tool + `"`
	r.metrics.GetOrCreateCounter("pgreadonly_calls_total" + tool + `,outcome="` + c.Outcome + `"}`).Inc()
	r.metrics.GetOrCreatePrometheusHistogramExt("pgreadonly_call_duration_seconds"+tool+"}", latencyBuckets).Update(c.Duration.Seconds())
	if c.Truncated {
		r.metrics.GetOrCreateCounter("pgreadonly_truncations_total" + tool + "}").Inc()
	}
	if c.Outcome == Refused || c.Outcome == Unauthorized {
		r.refusals(c.Outcome).Inc()
	}
	attributes := append(make([]slog.Attr, 0, 9),
		slog.String("caller", c.Caller), slog.String("tool", c.Tool), slog.String("outcome", c.Outcome),
		slog.Float64("duration_ms", float64(c.Duration.Microseconds())/1000),
		slog.Int("rows", c.Rows), slog.Int("bytes", c.Bytes), slog.Bool("truncated", c.Truncated))
	if c.SQLState != "" {
		attributes = append(attributes, slog.String("sqlstate", c.SQLState))
	}
	if c.SQL != "" {
		attributes = append(attributes, slog.String("sql", c.SQL))
	}
	r.Log.LogAttrs(ctx, slog.LevelInfo, "call", attributes...)
}

// TurnedAway records a request that the named check stopped at the door.
func (r *Recorder) TurnedAway(request *http.Request, check, reason string) {
	r.refusals(check).Inc()
	r.Log.Warn("request refused", "outcome", check, "reason", reason, "remote", request.RemoteAddr,
		"path", fmt.Sprintf("%.100s", request.URL.Path))
}

func (r *Recorder) refusals(reason string) *metrics.Counter {
	return r.metrics.GetOrCreateCounter(`pgreadonly_refusals_total{reason="` + reason + `"}`)
}

// addHelp fills in the HELP lines, which the metrics library leaves empty.
var addHelp = strings.NewReplacer(
	"_calls_total\n", "_calls_total Tool calls that have ended.\n",
	"_call_duration_seconds\n", "_call_duration_seconds How long tool calls took, waiting included.\n",
	"_truncations_total\n", "_truncations_total Results that were cut at a limit.\n",
	"_refusals_total\n", "_refusals_total Requests and calls that were refused.\n",
	"_pool_connections\n", "_pool_connections Database connections, summed over all sources.\n",
)

// ServeHTTP writes the metrics in Prometheus's text format.
func (r *Recorder) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	var text strings.Builder
	r.metrics.WritePrometheus(&text)
	_, _ = addHelp.WriteString(w, text.String()) // fails only when the client has left
}
