// Package audit checks finished work with none of the services running.
//
// There are two questions to ask of a goal. Verifying asks whether its log is whole: the records form a chain, the last is
// signed, and the blobs that they name are there and match their digests. Replaying asks whether the log is right: a
// [Replayer] puts the stored evidence before this build's gate, and compares each decision with the one in the log.
//
// Both work on a ledger or on a [Bundle], the zip file in which [Export] carries goals to another machine.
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
	"github.com/pawl-dev/pawl/pkg/lists"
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

// Goal replays one log, and adds a fault for the first way in which it differs. An error says that it could not be tried.
func (r *Replayer) Goal(ctx context.Context, id string, records []journal.Sealed) error {
	// The gate stores what it derives, and that must not reach the store that is being audited.
	scratch, err := os.MkdirTemp("", "pawl-replay-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	run := &replay{
		scorer:    scorer.Service{Catalog: r.Catalog, Blobs: blob.InDir(scratch).Over(r.Blobs)},
		standings: map[contracts.Digest]contracts.Digest{},
		passed:    map[string]contracts.Outcome{},
	}
	if err := run.walk(ctx, id, records); err != nil {
		r.Faults = append(r.Faults, fmt.Sprintf("goal %s: %v", id, err))
	}
	r.Goals++
	r.Decisions += run.decisions
	return ctx.Err()
}

// replay is one goal being replayed.
type replay struct {
	scorer scorer.Service
	// decisions counts those that have come out as the log has them.
	decisions int
	// standings maps those in the log to those derived here, so that each decision rests on evidence alone.
	standings map[contracts.Digest]contracts.Digest
	// passed holds the outcome that each tree earned, where that was a hard pass of the whole goal.
	passed map[string]contracts.Outcome
}

// walk takes the planner's state through a log, and checks each event against the state before it.
func (r *replay) walk(ctx context.Context, id string, records []journal.Sealed) (err error) {
	if _, err := journal.Check(id, records); err != nil {
		return err
	}
	defer func() {
		// Apply panics unless the events come in an order that the planner could have given them.
		if recover() != nil {
			err = errors.New("its events do not follow from one another")
		}
	}()
	var state core.State
	for _, record := range records {
		for _, e := range record.Events {
			switch e.Kind() {
			case contracts.EventJudged:
				if err := r.judgeAgain(ctx, state, e); err != nil {
					return fmt.Errorf("record %d: %w", record.Seq, err)
				}
			case contracts.EventEnded:
				if e.Ended.Outcome == contracts.Verified && !r.hasVerified(state, *e.Ended) {
					return errors.New("it ends as verified, and the gate did not verify the tree that it delivers")
				}
			default:
				// No other event makes a claim in the gate's name.
			}
			state = core.Apply(state, e, record.Time)
		}
	}
	return nil
}

// judgeAgain puts before the gate the case that a Judged event decided, and returns an error unless it decides the same.
func (r *replay) judgeAgain(ctx context.Context, state core.State, e contracts.Event) error {
	asked, found := lists.Find(core.Pending(state), func(p core.Request) bool { return p.Request == e.Request && p.Case != nil })
	if !found {
		return errors.New("it has a decision that nobody asked for")
	}
	request := contracts.Request[contracts.Case]{Ref: asked.Ref, Spec: asked.Spec, Scope: asked.Scope, Body: *asked.Case}
	request.Body.Standing = r.standings[asked.Case.Standing]
	request.Body.Alone = r.standings[asked.Case.Alone]
	ruling, err := r.scorer.Score(ctx, request)
	if err != nil {
		return err
	}
	logged := e.Judged
	derived := ruling.Decision
	if derived == nil {
		return errors.New("the evidence is not enough for a decision")
	}
	if gist(*derived) != gist(*logged) {
		return fmt.Errorf("the log has %s, and the evidence gives %s", gist(*logged), gist(*derived))
	}

	r.decisions++
	if derived.Verdict == contracts.HardPass && asked.Scope == nil {
		r.passed[asked.Case.Candidate.Tree] = derived.Outcome
	}
	if logged.Standing != "" {
		r.standings[logged.Standing] = derived.Standing
	}
	return nil
}

// gist returns what two decisions must share to count as the same. It leaves out their wording, which a later build may change.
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

// hasVerified reports whether this replay's gate has verified what a result delivers.
func (r *replay) hasVerified(state core.State, result contracts.Result) bool {
	if result.Delivered != nil {
		return r.passed[result.Delivered.Tree] == contracts.Verified
	}
	// A plan that people carry out delivers no tree. Its acceptance commands must have passed on some tree of theirs.
	isUnmeasuredPlan := state.Terms.Graph != nil && state.Terms.Graph.Unmeasured
	return isUnmeasuredPlan && slices.Contains(slices.Collect(maps.Values(r.passed)), contracts.Verified)
}
