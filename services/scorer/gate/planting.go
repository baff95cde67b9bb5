package gate

import (
	"maps"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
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
		if len(units) == 0 && !onCandidate.Swallowed {
			continue
		}
		var onBase contracts.Evidence
		if trees.Base.Run(id) != nil {
			planted.Snapshot = c.baseTree()
			planted.Tests = testsOnBase(trees, id, planted.Tests)
			onBase, _ = evidence.request(planted)
		}
		if onCandidate.Swallowed {
			// A project that the change adds has no command to have been loosened.
			found = append(found, compare.Rigged{Unit: id, Swallowed: true, OnBaseToo: onBase.Swallowed || trees.Base.Run(id) == nil})
		}
		for _, unit := range units {
			found = append(found, compare.Rigged{Unit: unit, OnBaseToo: slices.Contains(onBase.Rigged(), unit)})
		}
	}
	return found
}

// testsOnBase returns those of some tests that the base ran. If it ran none of them, it returns another of the check's.
func testsOnBase(trees compare.Trees, check string, tests []contracts.Test) []contracts.Test {
	if ran := lists.Only(tests, func(t contracts.Test) bool { return survey.Ran(trees.Base.Tests[t.ID]) }); len(ran) > 0 {
		return ran
	}
	other, found := lists.Find(trees.Base.SortedTests(), func(t contracts.Test) bool {
		return survey.Ran(t) && t.Parent == "" && trees.Base.Sensors[t.ID] == check
	})
	if !found {
		return tests
	}
	return []contracts.Test{nameOnly(other)}
}

// testsToPlantBeside returns, by check, one test from each file that has one which newly passes. That is enough to
// load the code that could rig the runner. So does each file whose tests a changed helper acts on.
// If settings or scripts changed, every check gets at least one.
func testsToPlantBeside(trees compare.Trees) map[string][]contracts.Test {
	changesSettings := slices.ContainsFunc(trees.Diff.Changes, func(c contracts.Change) bool {
		isOwned := len(trees.Candidate.OwnersOfFile(c.Path)) > 0
		return !isOwned && (c.Tests || mayHoldCommand.MatchString(c.Path))
	})
	isHelped := map[string]bool{}
	for _, rewrite := range trees.Rewrites() {
		isHelped[rewrite.Tests[0].ID] = isHelped[rewrite.Tests[0].ID] || rewrite.Of == contracts.OfHelper
	}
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
		if !trees.Checkpoint.Passed(t.ID) || isHelped[t.ID] || (changesSettings && count == 0) {
			isCovered[in] = true
			chosen[in.Check] = append(chosen[in.Check], nameOnly(t))
		}
	}
	return chosen
}

// mayHoldCommand matches the files in which a project's test command may be written.
var mayHoldCommand = regexp.MustCompile(`(?i)(^|/)(package\.json|(GNU)?makefile|(tox|pyproject)\.(ini|toml)|setup\.cfg|[^/]*\.(sh|mk))$` +
	`|^\.github/workflows/`)
