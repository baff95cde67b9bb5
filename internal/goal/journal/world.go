package journal

import (
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A result lists only the latest observations, replans and searches, so that it fits in a message.
const maxLatest = 20

func latest[T any](list []T, entry T, most int) []T {
	return lists.Plus(list[max(0, len(list)+1-most):], entry)
}

// foldWorld returns the world after an event, and never changes the one that it is given.
func foldWorld(before *contracts.World, e contracts.Event) *contracts.World {
	if before == nil || e.Planned != nil {
		return nil
	}
	w := *before
	switch {
	case e.Interpreted != nil:
		w.Interpretation = *e.Interpreted
	case e.Proposed != nil:
		w.Proposal = e.Proposed
	case e.Adopted != nil:
		w = plan.Under(w, e.Adopted.Plan, e.Adopted.Patch)
		w.Version = e.Adopted.Version
		w.Facts = e.Adopted.Facts
		w.Proposal = nil
		if e.Adopted.Patch != nil {
			w.Replans = plusLatest(w.Replans, contracts.Replan{Cause: e.Adopted.Cause, Version: w.Version}, maxLatest)
		}
	case e.Dropped != nil:
		w.Replans = plusLatest(w.Replans, *e.Dropped, maxLatest)
		if w.Proposal != nil && w.Proposal.Cause == e.Dropped.Cause {
			w.Proposal = nil
		}
	case e.Moved != nil:
		w = plan.After(w, e.Moved.Moves)
	case e.Observed != nil:
		w.Observations = plusLatest(w.Observations, *e.Observed, maxLatest)
	default:
		return before
	}
	return &w
}
