package httpserver

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/thinklog/thinklog/engine"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	calls    *prometheus.HistogramVec
}

func newMetrics(e *engine.Engine) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "thinklog_http_requests_total", Help: "HTTP requests, by route and status code.",
		}, []string{"route", "code"}),
		calls: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "thinklog_tool_call_seconds", Help: "Time taken by tool calls.", Buckets: prometheus.ExponentialBuckets(0.001, 2.5, 11),
		}, []string{"tool", "outcome"}),
	}
	m.registry.MustRegister(m.requests, m.calls, journalCollector{e},
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

func (m *metrics) observeTool(tool string, failed bool, took time.Duration) {
	outcome := "ok"
	if failed {
		outcome = "error"
	}
	m.calls.WithLabelValues(tool, outcome).Observe(took.Seconds())
}

func (m *metrics) handler() http.Handler {
	serve := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if callerOf(r).Limited() {
			http.Error(w, "Metrics cover every project, so they need a token that is not limited to projects.", http.StatusForbidden)
			return
		}
		serve.ServeHTTP(w, r)
	})
}

// journalCollector reads the journal at each scrape, because other processes write to it too.
type journalCollector struct{ engine *engine.Engine }

// Describe names no metric, so that registering does not read the journal.
func (journalCollector) Describe(chan<- *prometheus.Desc) {}

func (c journalCollector) Collect(out chan<- prometheus.Metric) {
	s, err := c.engine.Status(context.Background())
	if err != nil {
		return // the other metrics are still served
	}
	gauge := func(name, help string, value float64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), prometheus.GaugeValue, value)
	}
	gauge("thinklog_entries", "Entries in the journal.", float64(s.Entries))
	gauge("thinklog_index_unsharded_entries", "Entries that are in no shard yet.", float64(s.Unsharded))
	gauge("thinklog_index_unsearchable_entries", "Entries that recall misses while the index catches up.", float64(s.Unsearchable))
}
