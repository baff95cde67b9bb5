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
			Name: "pawl_goal_duration_seconds", Help: "Time from a goal's opening to its end.", Buckets: prometheus.ExponentialBuckets(1, 3, 10),
		}),
	}
	// A counter that first appears as 1 shows no increase.
	zero(m.goals, contracts.Verified, contracts.Unproven, contracts.NoChange, contracts.Partial, contracts.Rejected, contracts.Errored, contracts.Cancelled)
	zero(m.verdicts, contracts.HardPass, contracts.Descent, contracts.NoDescent, contracts.Vetoed)
	zero(m.vetoes, contracts.Regression, contracts.TestLost, contracts.TestChanged, contracts.Tampering, contracts.Barrier, contracts.Objection)
	zero(m.tokens, "input", "output", "cached")
	for _, standing := range []string{"queued", "running", "waiting"} {
		b.Metrics().NewGaugeFunc(prometheus.GaugeOpts{
			Name: "pawl_open_goals", Help: "Open goals that this planner knows of.", ConstLabels: prometheus.Labels{"state": standing},
		}, func() float64 { return float64(d.count(standing)) })
	}
	return m
}

func zero[L ~string](counters *prometheus.CounterVec, labels ...L) {
	for _, label := range labels {
		counters.WithLabelValues(string(label))
	}
}

// count takes no goal's lock, which is held for as long as the bus is away.
func (d *driver) count(standing string) (n int) {
	for _, entry := range d.goals.Range {
		if entry.(*goal).standing.Load() == standing {
			n++
		}
	}
	return n
}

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
		switch {
		case e.Opened != nil:
			m.log.InfoContext(ctx, "a goal has opened", "domain", e.Opened.Domain.ID)
		case e.Thought != nil:
			spent := e.Thought.Usage
			m.calls.Add(float64(max(spent.ModelCalls, 0)))
			m.cost.Add(max(spent.Cost, 0))
			for kind, n := range map[string]int64{"input": spent.InputTokens, "output": spent.OutputTokens, "cached": spent.CachedTokens} {
				m.tokens.WithLabelValues(kind).Add(float64(max(n, 0)))
			}
		case e.Judged != nil && e.Judged.Verdict != contracts.Measured:
			m.verdicts.WithLabelValues(string(e.Judged.Verdict)).Inc()
			for _, veto := range e.Judged.Vetoes {
				m.vetoes.WithLabelValues(string(veto.Kind)).Inc()
			}
		case e.Ended != nil:
			m.goals.WithLabelValues(string(e.Ended.Outcome)).Inc()
			m.seconds.Observe(e.Ended.Ended.Sub(e.Ended.Started).Seconds())
			m.log.InfoContext(ctx, "a goal has ended", "outcome", e.Ended.Outcome, "reason", e.Ended.Reason)
		}
	}
}
