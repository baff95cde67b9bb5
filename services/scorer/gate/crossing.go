package gate

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// gatherCrossed runs a check's new tests on the old code and its old tests on the new code, if any of them changed.
func gatherCrossed(c Case, trees *compare.Trees, check contracts.Check, evidence *supply) {
	units, isConcerned := unitsWithChangedTests(*trees, check)
	if !isConcerned {
		return
	}
	trees.CrossedUnits[check.ID] = units

	newTests := grafted(c.baseTree(), check, contracts.PartTests, c.Candidate)
	newTests.Units = units
	if e, found := evidence.request(newTests); found {
		trees.NewTests.Add(check, e)
	}

	oldTests := grafted(c.Candidate, check, contracts.PartTests, c.baseTree())
	oldTests.Units = units
	e, found := evidence.request(oldTests)
	if mended := mendedTestFiles(*trees, e); len(mended) > 0 {
		oldTests.Graft = &contracts.Graft{Part: contracts.PartTests, From: c.baseTree(), Keep: mended}
		e, found = evidence.request(oldTests)
	}
	if found {
		trees.OldTests.Add(check, e)
	}
}

// unitsWithChangedTests returns the units of a check whose tests the candidate may have changed. It returns
// none, and true, if that may be any of them, as it may through test data or settings, which no unit lists.
func unitsWithChangedTests(trees compare.Trees, check contracts.Check) (units []string, isConcerned bool) {
	editsTests := false
	for _, change := range trees.Diff.Changes {
		if slices.Contains(check.Frozen, change.Path) {
			return nil, true
		}
		if !change.Tests {
			continue
		}
		editsTests = true
		owners := slices.Concat(trees.Candidate.OwnersOfFile(change.Path), trees.Base.OwnersOfFile(change.Path))
		if len(owners) == 0 && isWithin(change.Path, check.Dir) {
			return nil, true
		}
		for _, owner := range owners {
			if owner.Check == check.ID {
				units = append(units, owner.Unit)
			}
		}
	}
	if !editsTests {
		return nil, false
	}
	// One test can lean on another's file, so whatever newly passes is suspect too.
	for id, t := range trees.Candidate.Tests {
		if trees.Candidate.Sensors[id] == check.ID && t.Status == contracts.Passed && !trees.Base.Passed(id) {
			units = append(units, t.Unit)
		}
	}
	return lists.SortedSet(units), len(units) > 0
}

// mendedTestFiles returns the test files whose originals do not load on the new code,
// and that were edited only so that they do. Those edits count as part of the old tests.
func mendedTestFiles(trees compare.Trees, originals contracts.Evidence) (paths []string) {
	for _, change := range trees.Diff.Changes {
		if !change.Tests {
			continue
		}
		faults := lists.Only(originals.Diagnostics, func(d contracts.Diagnostic) bool { return d.Path == change.Path })
		wasBroken := slices.ContainsFunc(trees.Base.Residuals, func(r survey.Residual) bool { return !r.Test && r.Path == change.Path })
		lacksMovedName := slices.ContainsFunc(faults, func(d contracts.Diagnostic) bool { return hasMoved(trees.Diff, d.Missing) })

		isRepaired := change.Cosmetic && wasBroken && len(faults) > 0
		followsMove := change.Reimported && lacksMovedName
		if isRepaired || followsMove {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// hasMoved reports whether the code, tests aside, has lost a name in one file and gained it in another.
func hasMoved(diff contracts.Diff, name string) bool {
	removesIt := func(c contracts.Change) bool { return !c.Tests && slices.Contains(c.Removed, name) }
	declaresIt := func(c contracts.Change) bool { return slices.Contains(c.Declared, name) }
	return slices.ContainsFunc(diff.Changes, removesIt) && slices.ContainsFunc(diff.Changes, declaresIt)
}

func isWithin(path, dir string) bool { return dir == "." || strings.HasPrefix(path, dir+"/") }
