package journal

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// foldOffer takes what an actuator says of a candidate. What a branch of a round says is held back until the round has its winner.
func foldOffer(r contracts.Result, at contracts.Place, offered contracts.Offered) contracts.Result {
	// The trunk of a graph is offered by no actuator, so it leaves the last step's words in place.
	if offered.Purpose != contracts.ForGate || at.Step == "" {
		return r
	}
	if !isInRound(at) {
		r.Summary = offered.Summary
		return r
	}
	held := map[string]string{}
	maps.Copy(held, r.BranchSummaries)
	held[branchKey(at.Step, at.Branch)] = offered.Summary
	r.BranchSummaries = held
	return r
}

// foldWinnersSummary takes the words of the branch that won a round, if one did, and forgets those of the others.
func foldWinnersSummary(r contracts.Result, search contracts.Search) contracts.Result {
	r.Summary = cmp.Or(r.BranchSummaries[branchKey(search.Step, search.Winner)], r.Summary)
	held := maps.Clone(r.BranchSummaries)
	for _, branch := range search.Branches {
		delete(held, branchKey(search.Step, branch.Branch))
	}
	r.BranchSummaries = nil
	if len(held) > 0 {
		r.BranchSummaries = held
	}
	return r
}

func branchKey(step string, branch int) string { return fmt.Sprint(step, "/", branch) }
