package journal

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxStepSummaries is the room, in bytes, that the steps of a graph share for their words. A result must fit in a message.
const maxStepSummaries = 32 << 10

// OwnWords returns a result's summary if a model or an outside agent wrote it, and "" if Pawl did.
func OwnWords(r contracts.Result) string {
	if r.SummaryBy == "" {
		return ""
	}
	return r.Summary
}

// Whose returns the phrase that marks an actuator's words wherever they are shown.
func Whose(author contracts.Actuator) string {
	return fmt.Sprintf("the %s's own words", cmp.Or(author, contracts.Agent))
}

// foldOffer takes what an actuator says of a candidate. What a branch of a round says is held back until the round has its winner.
func foldOffer(r contracts.Result, at contracts.Place, offered contracts.Offered) contracts.Result {
	isOwnWords := offered.By != "" && offered.Summary != ""
	switch {
	case offered.Purpose != contracts.ForGate || at.Step == "":
		// The trunk of a graph is offered by no actuator, so it leaves the steps' words in place.
	case isOwnWords && isInRound(at):
		r.BranchSummaries = withEntry(r.BranchSummaries, branchKey(at.Step, at.Branch), offered.Summary)
	case isOwnWords:
		r = withOwnWords(r, at.Step, offered.Summary, offered.By)
	case r.SummaryBy == "" && !isInRound(at):
		// Pawl's words on what a fixer did never take the place of an explanation, which may hold a warning.
		r.Summary = offered.Summary
	}
	return r
}

// withOwnWords makes some words the latest of a step. The summary of a graph has those of all its steps.
func withOwnWords(r contracts.Result, step, words string, author contracts.Actuator) contracts.Result {
	r.Summary = words
	r.SummaryBy = author
	if r.World == nil || len(r.World.Steps) < 2 {
		return r
	}
	r.BranchSummaries = withEntry(r.BranchSummaries, branchKey(step, 1), clip.Middle(words, maxStepSummaries/len(r.World.Steps)))
	var parts []string
	for _, each := range r.World.Steps {
		if said := r.BranchSummaries[branchKey(each.ID, 1)]; said != "" {
			parts = append(parts, each.ID+": "+said)
		}
	}
	r.Summary = strings.Join(parts, "\n\n")
	return r
}

// foldWinnersSummary takes the words of the branch that won a round, if one did, and forgets those of the others.
func foldWinnersSummary(r contracts.Result, search contracts.Search) contracts.Result {
	if words := r.BranchSummaries[branchKey(search.Step, search.Winner)]; words != "" {
		// Only a model opens a round with no words of its own before it.
		r = withOwnWords(r, search.Step, words, cmp.Or(r.SummaryBy, contracts.Model))
	}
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

// withEntry leaves the given map as it is, since earlier results share it.
func withEntry(held map[string]string, key, words string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, held)
	next[key] = words
	return next
}

func branchKey(step string, branch int) string { return fmt.Sprint(step, "/", branch) }
