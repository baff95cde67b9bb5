package planner

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// meters counts and logs what this planner writes, so the sum over all planners counts each event once.
type meters struct {
	log                             *slog.Logger
	goals, verdicts, vetoes, tokens *prometheus.CounterVec
	calls, cost                     prometheus.Counter
	seconds                         prometheus.Histogram
}

func newMeters(b *bus.Bus, d *driver) meters {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return b.Metrics().NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := meters{
		log:      b.Log(),
		goals:    counter("pawl_goals_total", "Goals that have ended.", "outcome"),
		verdicts: counter("pawl_verdicts_total", "The gate's decisions on candidates.", "verdict"),
		vetoes:   counter("pawl_vetoes_total", "Vetoes on candidates.", "kind"),
		tokens:   counter("pawl_model_tokens_total", "Tokens spent. The cached ones are part of the input.", "kind"),
		calls:    counter("pawl_model_calls_total", "Model calls that were answered.").WithLabelValues(),
		cost:     counter("pawl_model_cost_dollars_total", "US dollars spent on models whose price is known.").WithLabelValues(),
		seconds: b.Metrics().NewHistogram(prometheus.HistogramOpts{
			Name:    "pawl_goal_duration_seconds",
			Help:    "Time from a goal's opening to its end.",
			Buckets: prometheus.ExponentialBuckets(1, 3, 10),
		}),
	}
	startAtZero(m.goals,
		contracts.Verified, contracts.Unproven, contracts.NoChange, contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled)
	startAtZero(m.verdicts, contracts.HardPass, contracts.Descent, contracts.NoDescent, contracts.Vetoed)
	startAtZero(m.vetoes,
		contracts.Regression, contracts.TestLost, contracts.TestChanged, contracts.TestWeakened,
		contracts.Tampering, contracts.Barrier, contracts.Objection)
	startAtZero(m.tokens, "input", "output", "cached")
	for _, status := range []string{"queued", "running", "waiting"} {
		gauge := prometheus.GaugeOpts{
			Name:        "pawl_open_goals",
			Help:        "Open goals that this planner knows of.",
			ConstLabels: prometheus.Labels{"state": status},
		}
		b.Metrics().NewGaugeFunc(gauge, func() float64 { return float64(d.count(status)) })
	}
	return m
}

// startAtZero makes counters exist before their first event, because one that first appears as 1 shows no increase.
func startAtZero[L ~string](counters *prometheus.CounterVec, labels ...L) {
	for _, label := range labels {
		counters.WithLabelValues(string(label))
	}
}

// count returns how many goals in memory have a status. It takes no goal's lock, which is held for as long as the bus is away.
func (d *driver) count(status string) (n int) {
	for _, entry := range d.goals.Range {
		if entry.(*goal).status.Load() == status {
			n++
		}
	}
	return n
}

// statusOf returns queued, running or waiting for a goal that is open.
func statusOf(s core.State) string {
	if s.Queued() {
		return "queued"
	}
	return string(s.Result.Outcome)
}

func (m meters) wrote(ctx context.Context, record journal.Sealed) {
	ctx = telemetry.Handling(ctx)
	telemetry.About(ctx, record.Goal)
	for _, e := range record.Events {
		switch e.Kind() {
		case contracts.EventOpened:
			m.log.InfoContext(ctx, "a goal has opened", "domain", e.Opened.Domain.ID)
		case contracts.EventThought:
			m.countSpend(e.Thought.Usage)
		case contracts.EventJudged:
			m.countDecision(*e.Judged)
		case contracts.EventEnded:
			m.goals.WithLabelValues(string(e.Ended.Outcome)).Inc()
			m.seconds.Observe(e.Ended.Ended.Sub(e.Ended.Started).Seconds())
			m.log.InfoContext(ctx, "a goal has ended", "outcome", e.Ended.Outcome, "reason", e.Ended.Reason)
		default:
			// Nothing else is counted.
		}
	}
}

// countSpend takes no figure below zero, at which a counter would panic.
func (m meters) countSpend(spent contracts.Usage) {
	m.calls.Add(float64(max(spent.ModelCalls, 0)))
	m.cost.Add(max(spent.Cost, 0))
	m.tokens.WithLabelValues("input").Add(float64(max(spent.InputTokens, 0)))
	m.tokens.WithLabelValues("output").Add(float64(max(spent.OutputTokens, 0)))
	m.tokens.WithLabelValues("cached").Add(float64(max(spent.CachedTokens, 0)))
}

// countDecision counts only the decisions on candidates, and not baselines or previews.
func (m meters) countDecision(decision contracts.Decision) {
	if decision.Verdict == contracts.Measured {
		return
	}
	m.verdicts.WithLabelValues(string(decision.Verdict)).Inc()
	for _, veto := range decision.Vetoes {
		m.vetoes.WithLabelValues(string(veto.Kind)).Inc()
	}
}
