// Package audit checks finished work with none of the services running: it derives the
// gate's decisions again, and writes and reads the bundles that carry goals elsewhere.
package audit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/scorer"
)

// Replayed is what came of deriving decisions again.
type Replayed struct {
	Goals     int      `json:"goals"`
	Decisions int      `json:"decisions"`
	Faults    []string `json:"faults"`
}

// Replayer has this build's gate judge the evidence that goals stored.
type Replayer struct {
	Catalog catalog.Catalog
	Blobs   blob.Store
	Replayed
}

// Goal replays one log, and notes each way in which it differs.
func (r *Replayer) Goal(ctx context.Context, id string, records []journal.Sealed) error {
	scratch, err := os.MkdirTemp("", "pawl-replay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r.Goals++
	run := &replay{Replayer: r, gate: scorer.Service{Catalog: r.Catalog, Blobs: blob.InDir(scratch).Over(r.Blobs)}, standings: map[contracts.Digest]contracts.Digest{}}
	_, err = journal.Check(id, records)
	if err == nil {
		err = run.walk(ctx, records)
	}
	if err != nil {
		r.Faults = append(r.Faults, fmt.Sprintf("goal %s: %v", id, err))
	}
	return ctx.Err()
}

type replay struct {
	*Replayer
	gate scorer.Service
	// standings maps those in the log to those derived here, so that each decision rests on evidence alone.
	standings map[contracts.Digest]contracts.Digest
	// passed holds the outcome that each tree earned, where that was a hard pass of the whole goal.
	passed map[string]contracts.Outcome
}

func (r *replay) walk(ctx context.Context, records []journal.Sealed) (err error) {
	defer func() {
		// Apply takes events only in an order that Decide could have given them.
		if recover() != nil {
			err = errors.New("its events do not follow from one another")
		}
	}()
	var state core.State
	r.passed = map[string]contracts.Outcome{}
	for _, record := range records {
		for _, e := range record.Events {
			if e.Judged != nil {
				if err := r.decide(ctx, state, e); err != nil {
					return fmt.Errorf("record %d: %w", record.Seq, err)
				}
			}
			if e.Ended != nil && e.Ended.Outcome == contracts.Verified {
				if err := r.earned(state, *e.Ended); err != nil {
					return err
				}
			}
			state = core.Apply(state, e, record.Time)
		}
	}
	return nil
}

func (r *replay) decide(ctx context.Context, state core.State, e contracts.Event) error {
	pending := core.Pending(state)
	i := slices.IndexFunc(pending, func(p core.Request) bool { return p.Request == e.Request && p.Case != nil })
	if i < 0 {
		return errors.New("it has a decision that nobody asked for")
	}
	put := *pending[i].Case
	put.Standing = r.standings[put.Standing]
	put.Alone = r.standings[put.Alone]
	ruling, err := r.gate.Score(ctx, contracts.Request[contracts.Case]{Ref: pending[i].Ref, Spec: pending[i].Spec, Scope: pending[i].Scope, Body: put})
	switch derived := ruling.Decision; {
	case err != nil:
		return err
	case derived == nil:
		return errors.New("the evidence is not enough for a decision")
	case gist(*derived) != gist(*e.Judged):
		return fmt.Errorf("the log has %s, and the evidence gives %s", gist(*e.Judged), gist(*derived))
	case derived.Verdict == contracts.HardPass && pending[i].Scope == nil:
		r.passed[put.Candidate.Tree] = derived.Outcome
	}
	r.Decisions++
	if e.Judged.Standing != "" {
		r.standings[e.Judged.Standing] = ruling.Decision.Standing
	}
	return nil
}

// gist leaves out a decision's wording, which a later build may change.
func gist(d contracts.Decision) string {
	words := []string{string(d.Verdict), fmt.Sprint("energy ", d.Energy), fmt.Sprint(d.Targets, " targets")}
	if d.Outcome != "" {
		words = append(words, string(d.Outcome))
	}
	for _, veto := range d.Vetoes {
		words = append(words, fmt.Sprint(veto.Kind, " ", veto.Subject))
	}
	return "(" + strings.Join(words, ", ") + ")"
}

func (r *replay) earned(state core.State, result contracts.Result) error {
	if result.Delivered == nil && state.Terms.Graph != nil && state.Terms.Graph.Unmeasured && slices.Contains(slices.Collect(maps.Values(r.passed)), contracts.Verified) {
		return nil
	}
	if result.Delivered == nil || r.passed[result.Delivered.Tree] != contracts.Verified {
		return errors.New("it ends as verified, and the gate did not verify the tree that it delivers")
	}
	return nil
}
