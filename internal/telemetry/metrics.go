package telemetry

import (
	"fmt"
	"net/http"
	"sync"

	"github.com/VictoriaMetrics/metrics"
)

var latencyBuckets = []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 30}

// A family is the series of one metric. The library has no place for a help text, so each gets a set of its own.
type family struct {
	name, kind, help string
	*metrics.Set
}

func (f family) counter(labels string) *metrics.Counter { return f.GetOrCreateCounter(f.name + labels) }

// measures are the metrics of a server.
type measures struct {
	families                               []family
	calls, durations, truncations, refused family
	// byCall maps a callLabels to its callSeries, since the library finds a series only by its full text.
	byCall sync.Map
}

type callLabels struct{ tool, outcome string }

type callSeries struct {
	calls, truncations *metrics.Counter
	duration           *metrics.PrometheusHistogram
}

func newMeasures(poolUsage func() (open, busy, limit int)) *measures {
	m := &measures{}
	m.calls = m.declare("calls_total", "counter", "Tool calls that have ended.")
	m.durations = m.declare("call_duration_seconds", "histogram", "How long tool calls took, waiting included.")
	m.truncations = m.declare("truncations_total", "counter", "Results that were cut at a limit.")
	m.refused = m.declare("refusals_total", "counter", "Requests and calls that were refused.")
	// Prometheus sees no increase in a counter that first appears with the value 1, so an alert would miss it.
	for _, reason := range []string{Refused, Unauthorized, Host, Origin, Credential} {
		m.refusalsFor(reason)
	}
	pool := m.declare("pool_connections", "gauge", "Database connections, summed over all sources.")
	for i, state := range []string{"open", "busy", "limit"} {
		pool.NewGauge(fmt.Sprintf("%s{state=%q}", pool.name, state), func() float64 {
			open, busy, limit := poolUsage()
			return float64([]int{open, busy, limit}[i])
		})
	}
	dropped := m.declare("log_lines_dropped_total", "counter", "Log lines that were lost because standard error was not read.")
	dropped.NewGauge(dropped.name, func() float64 { return float64(droppedLines.Load()) })
	return m
}

func (m *measures) declare(name, kind, help string) family {
	f := family{"pgreadonly_" + name, kind, help, metrics.NewSet()}
	m.families = append(m.families, f)
	return f
}

func (m *measures) refusalsFor(reason string) *metrics.Counter {
	return m.refused.counter(`{reason="` + reason + `"}`)
}

func (m *measures) countCall(c Call) {
	series := m.seriesOf(callLabels{c.Tool, c.Outcome})
	series.calls.Inc()
	series.duration.Update(c.Duration.Seconds())
	if c.Truncated {
		series.truncations.Inc()
	}
	if c.Outcome == Refused || c.Outcome == Unauthorized {
		m.refusalsFor(c.Outcome).Inc()
	}
}

func (m *measures) seriesOf(labels callLabels) callSeries {
	if known, found := m.byCall.Load(labels); found {
		return known.(callSeries)
	}
	tool := fmt.Sprintf("{tool=%q}", labels.tool)
	series := callSeries{
		calls:       m.calls.counter(fmt.Sprintf("{tool=%q,outcome=%q}", labels.tool, labels.outcome)),
		truncations: m.truncations.counter(tool),
		duration:    m.durations.GetOrCreatePrometheusHistogramExt(m.durations.name+tool, latencyBuckets),
	}
	m.byCall.Store(labels, series)
	return series
}

// ServeHTTP writes the metrics in Prometheus's text format.
func (m *measures) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	for _, f := range m.families {
		fmt.Fprintf(w, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", f.name, f.help, f.kind)
		f.WritePrometheus(w)
	}
}
