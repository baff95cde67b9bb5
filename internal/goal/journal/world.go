package journal

import (
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// foldWorld returns the world after an event, and never changes the one that it is given. A goal without a graph has none.
func foldWorld(before *contracts.World, e contracts.Event) *contracts.World {
	if before == nil {
		return nil
	}
	w := *before
	switch e.Kind() {
	case contracts.EventPlanned:
		// No valid graph was made, and the goal goes on with one step.
		return nil
	case contracts.EventInterpreted:
		w.Interpretation = *e.Interpreted
	case contracts.EventProposed:
		w.Proposal = e.Proposed
	case contracts.EventAdopted:
		w = plan.Under(w, e.Adopted.Plan, e.Adopted.Patch)
		w.Version = e.Adopted.Version
		w.Facts = e.Adopted.Facts
		w.Proposal = nil
		if e.Adopted.Patch != nil {
			w.Replans = plusLatest(w.Replans, contracts.Replan{Cause: e.Adopted.Cause, Version: w.Version}, maxLatest)
		}
	case contracts.EventDropped:
		w.Replans = plusLatest(w.Replans, *e.Dropped, maxLatest)
		if w.Proposal != nil && w.Proposal.Cause == e.Dropped.Cause {
			w.Proposal = nil
		}
	case contracts.EventMoved:
		w = plan.After(w, e.Moved.Moves)
	case contracts.EventObserved:
		w.Observations = plusLatest(w.Observations, *e.Observed, maxLatest)
	default:
		return before
	}
	return &w
}
