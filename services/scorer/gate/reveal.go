package gate

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Hidden is not fixed. A repair can let the checks see further, and what they then find in
// the base's own files was there all along. It is charged to both sides, so the repair is progress.

// withRevealed returns the trees with what the candidate uncovered charged to the base and to every checkpoint too.
func withRevealed(trees compare.Trees, scale survey.Scale) compare.Trees {
	isKnown := survey.IDs(trees.Original(), trees.Checkpoint.Residuals)
	cases := trees.Checkpoint.CountsOfCases()
	revealed := lists.Only(trees.Candidate.Residuals, func(r survey.Residual) bool {
		switch {
		case isKnown[r.ID] || trees.Change(r.Path).Added:
			return false
		case r.Test:
			return testWasHidden(trees, r, cases)
		default:
			return lists.All(r.Checks, func(check string) bool { return getsFurther(trees, check, r.Unit) })
		}
	})
	trees.Standing = trees.WithRevealed(revealed, scale)
	return trees
}

func getsFurther(trees compare.Trees, check, unit string) bool {
	return trees.Candidate.Run(check).Depth(unit) > trees.Checkpoint.Run(check).Depth(unit)
}

// testWasHidden reports whether a failing test is the base's own, and could not be reached before.
// Cases tallies those of each test at the checkpoint.
func testWasHidden(trees compare.Trees, failure survey.Residual, cases map[string]contracts.Counts) bool {
	isEdited := trees.Changed(failure.Path)
	run := trees.Checkpoint.Run(failure.Sensor)

	// A case is not listed until its parent runs, so the nearest known test speaks for it.
	if known := trees.Candidate.NearestIn(trees.Checkpoint, failure.ID); known != "" {
		if isEdited && !trees.Base.Has(known) {
			return false
		}
		endedEarly := cases[known] == contracts.Counts{} || run.Depth(failure.Unit) < survey.FullDepth
		parentStoppedIt := known != failure.ID && trees.Checkpoint.Failed(known) && !isEdited && endedEarly
		return trees.Checkpoint.Blocked(known) || parentStoppedIt
	}

	if run == nil {
		return false
	}
	if run.Dark {
		return true
	}
	unit, _ := run.Unit(failure.Unit)
	return unit.Unlisted && (trees.OldTests.Has(failure.ID) || !isEdited)
}
