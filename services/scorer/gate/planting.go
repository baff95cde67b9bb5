package gate

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// findRigged plants a test that must fail beside those that newly pass, and returns the units in which it does not.
func findRigged(c Case, trees compare.Trees, evidence *supply) (found []compare.Rigged) {
	neighbours := testsToPlantBeside(trees)
	for _, id := range slices.Sorted(maps.Keys(neighbours)) {
		check := trees.Candidate.Run(id).Check
		if check.Reader != nil {
			// Pawl cannot write a test for a runner that it does not know.
			continue
		}
		planted := contracts.Measurement{Snapshot: c.Candidate, Check: &check, Scope: contracts.Scope{Tests: neighbours[id], Plant: true}}
		onCandidate, _ := evidence.request(planted)
		units := onCandidate.Rigged()
		if len(units) == 0 {
			continue
		}
		var onBase contracts.Evidence
		if trees.Base.Run(id) != nil {
			planted.Snapshot = c.baseTree()
			onBase, _ = evidence.request(planted)
		}
		for _, unit := range units {
			found = append(found, compare.Rigged{Unit: unit, OnBaseToo: slices.Contains(onBase.Rigged(), unit)})
		}
	}
	return found
}

// testsToPlantBeside returns, by check, one test from each file that has one which newly passes. That is enough to
// load the code that could rig the runner. If the runner's settings changed, every check gets at least one.
func testsToPlantBeside(trees compare.Trees) map[string][]contracts.Test {
	changesSettings := slices.ContainsFunc(trees.Diff.Changes, func(c contracts.Change) bool {
		return c.Tests && len(trees.Candidate.OwnersOfFile(c.Path)) == 0
	})
	type file struct {
		survey.Owner
		path string
	}
	chosen := map[string][]contracts.Test{}
	isCovered := map[file]bool{}
	for _, t := range trees.Candidate.SortedTests() {
		in := file{trees.Candidate.OwnerOf(t), t.Path}
		count := len(chosen[in.Check])
		if t.Status != contracts.Passed || t.Parent != "" || isCovered[in] || count >= maxNamed {
			continue
		}
		if !trees.Checkpoint.Passed(t.ID) || (changesSettings && count == 0) {
			isCovered[in] = true
			chosen[in.Check] = append(chosen[in.Check], nameOnly(t))
		}
	}
	return chosen
}
