package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// A Reaching check is one that runs only for a change to code which the goal's other checks leave
// out, such as a file behind a build tag. The diff names those that a candidate calls for.

// candidateChecks returns the goal's checks, the Reaching checks that earlier
// candidates called for, and then the checks that this candidate calls for.
func candidateChecks(spec contracts.Spec, trees compare.Trees) []contracts.Check {
	var extra []contracts.Check
	for _, run := range trees.Base.Checks {
		if run.Check.Reaching {
			extra = append(extra, run.Check)
		}
	}
	for _, check := range trees.Diff.Checks {
		if !slices.ContainsFunc(extra, func(earlier contracts.Check) bool { return earlier.ID == check.ID }) {
			extra = append(extra, check)
		}
	}
	return slices.Concat(spec.ChecksFor(nil), extra)
}

// withReachingChecks runs each new Reaching check on the base and on the checkpoint, so that there is something to compare with.
func withReachingChecks(c Case, checks []contracts.Check, evidence *supply) survey.Standing {
	standing := c.Standing
	for _, check := range checks {
		if !check.Reaching || standing.Base.Run(check.ID) != nil {
			continue
		}
		onBase, found := evidence.request(contracts.Measurement{Snapshot: c.baseTree(), Check: &check})
		onCheckpoint := onBase
		if standing.Tree.Tree != c.baseTree().Tree {
			var foundToo bool
			onCheckpoint, foundToo = evidence.request(contracts.Measurement{Snapshot: standing.Tree, Check: &check})
			found = found && foundToo
		}
		if found {
			standing = standing.WithCheck(check, onBase, onCheckpoint, c.scale())
		}
	}
	return standing
}

// withDistinctIDs renames a Reaching check whose id an earlier candidate gave to another, since results are compared by id.
func withDistinctIDs(checks []contracts.Check, base survey.Survey) []contracts.Check {
	checks = slices.Clone(checks)
	for i, check := range checks {
		earlier := base.Run(check.ID)
		content := contracts.JSONOf(check)
		if check.Reaching && earlier != nil && contracts.JSONOf(earlier.Check) != content {
			checks[i].ID += "-" + contracts.DigestOf([]byte(content)).Hex()[:6]
		}
	}
	return checks
}

// isOnlyReaching reports whether one of a survey's residuals comes from Reaching checks alone.
func isOnlyReaching(s survey.Survey, r survey.Residual) bool {
	isReaching := func(check string) bool {
		run := s.Run(check)
		return run != nil && run.Check.Reaching
	}
	return len(r.Checks) > 0 && lists.All(r.Checks, isReaching)
}
