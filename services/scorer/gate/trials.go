package gate

import (
	"cmp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Suppose that a change makes a test pass only half of the time. To be taken for a fix, it must pass in the first run
// and in six repeats, which it does once in 128 times. If the test was always so, it must also fail three times on the older tree.
const (
	candidateRepeats = 6
	olderRepeats     = 2
	// repeatsBeforeVeto come on top, on the tree that a veto would compare with.
	repeatsBeforeVeto = 28
	// maxNamed bounds the tests that one request names. Those past it are taken as stable.
	maxNamed = 200
)

// gatherTrials plants faults and tests that must fail, and repeats the tests on whose results a decision would rest.
func gatherTrials(c Case, trees compare.Trees, evidence *supply) compare.Trials {
	// Verifiers take requests in order, so those that take longest are made first.
	trials := compare.Trials{Faults: compareSuites(c, trees, evidence)}
	for _, run := range trees.Candidate.Checks {
		flaky, unstable := findFlaky(c, trees, run.Check, evidence)
		trials.Flaky = append(trials.Flaky, flaky...)
		unstable = lists.Without(unstable, func(id string) bool { return slices.Contains(trials.Flaky, id) })
		trials.Unstable = append(trials.Unstable, unstable...)
	}
	trials.Rigged = findRigged(c, trees, evidence)
	trials.Disarmed, trials.Bypassed = testAssertions(c, trees, evidence)
	return trials
}

// findFlaky repeats a check's tests whose results differ between two trees, on both.
// It returns those that disagree with themselves on the older tree, and those that do on the candidate.
func findFlaky(c Case, trees compare.Trees, check contracts.Check, evidence *supply) (onOlder, onCandidate []string) {
	flipped, witnessing := testsToRepeat(c, trees, check.ID)
	candidate := trial{
		on:    contracts.Measurement{Snapshot: c.Candidate, Check: &check},
		first: trees.Candidate,
		tests: slices.Concat(flipped, witnessing),
	}
	onCandidate = candidate.findUnstable(candidateRepeats, evidence)

	// An original that failed only by chance would be held against the test's edit.
	originals := trial{
		on:    grafted(c.Candidate, check, contracts.PartTests, c.baseTree()),
		first: trees.OldTests,
		tests: lists.Only(flipped, func(t contracts.Test) bool { return failsOnlyAsOriginal(trees, t.ID) }),
	}
	unstable := slices.Concat(onCandidate, originals.findUnstable(olderRepeats, evidence))

	// While a step is merged, some of the checkpoint's results are from that step's own tree.
	aside := cmp.Or(trees.Aside, &survey.Aside{})
	isAside := func(t contracts.Test) bool { return slices.Contains(aside.Tests, t.ID) }
	olderTrees := []trial{
		{on: contracts.Measurement{Snapshot: trees.Tree, Check: &check}, first: trees.Checkpoint, tests: lists.Without(flipped, isAside)},
		{on: contracts.Measurement{Snapshot: aside.Tree, Check: &check}, first: trees.Checkpoint, tests: lists.Only(flipped, isAside)},
		{on: grafted(c.baseTree(), check, contracts.PartTests, c.Candidate), first: trees.NewTests, tests: witnessing},
	}
	for _, older := range olderTrees {
		flaky := older.findUnstable(olderRepeats, evidence)
		onOlder = append(onOlder, flaky...)
		if evidence.isShort() {
			continue
		}
		// A test that would now be held against the candidate gets more chances to show that it was always flaky.
		older.tests = lists.Only(older.tests, func(t contracts.Test) bool {
			wouldVeto := !trees.Candidate.Passed(t.ID) || slices.Contains(unstable, t.ID)
			return wouldVeto && !slices.Contains(flaky, t.ID)
		})
		onOlder = append(onOlder, older.findUnstable(repeatsBeforeVeto, evidence)...)
	}
	return onOlder, onCandidate
}

// failsOnlyAsOriginal reports whether a test passes on the checkpoint and on the candidate, while its original fails on the new code.
func failsOnlyAsOriginal(trees compare.Trees, id string) bool {
	return trees.Checkpoint.Passed(id) && trees.Candidate.Passed(id) && trees.OldTests.Failed(id)
}

// testsToRepeat returns the tests that pass on one of the checkpoint, the tree with the
// old tests and the candidate and fail on another, and those that may be witnesses.
func testsToRepeat(c Case, trees compare.Trees, check string) (flipped, witnessing []contracts.Test) {
	wasJudged := c.Purpose == contracts.ForMerge || c.Candidate.Tree == trees.Tree.Tree
	for _, t := range trees.Candidate.SortedTests() {
		if len(flipped)+len(witnessing) >= maxNamed {
			break
		}
		if trees.Candidate.Sensors[t.ID] != check || !survey.Ran(t) || trees.IsFlaky(t.ID) {
			continue
		}
		before := trees.Checkpoint.Tests[t.ID]
		switch {
		case survey.Ran(before) && before.Status != t.Status:
			flipped = append(flipped, nameOnly(t))
		case before.Status == contracts.Passed && trees.OldTests.Failed(t.ID):
			flipped = append(flipped, nameOnly(t))
		case before.Status == contracts.Passed && wasJudged:
			// It was repeated when its step was judged.
		case t.Status == contracts.Passed && trees.NewTests.Failed(t.ID) && !trees.Base.Failed(t.ID):
			witnessing = append(witnessing, nameOnly(t))
		}
	}
	return flipped, witnessing
}

// nameOnly returns as much of a test as it takes to run it.
func nameOnly(t contracts.Test) contracts.Test {
	return contracts.Test{ID: t.ID, Unit: t.Unit, Parent: t.Parent, Path: t.Path, Symbol: t.Symbol}
}

// trial is some tests to repeat on one tree, with their first results there.
type trial struct {
	on    contracts.Measurement
	first survey.Survey
	tests []contracts.Test
}

// findUnstable returns the tests on which identical runs disagree. One that
// behaves differently alone than it did at first is repeated with its whole unit.
func (t trial) findUnstable(times int, evidence *supply) (unstable []string) {
	if len(t.tests) == 0 {
		return nil
	}
	alone := t.on
	alone.Times = times
	alone.Tests = t.tests
	repeats, found := evidence.request(alone)
	if !found {
		return nil
	}

	together := t.on
	together.Times = times
	for _, test := range t.tests {
		tally := repeats.Tallies[test.ID]
		switch {
		case isMixed(tally):
			unstable = append(unstable, test.ID)
		case tally.Passed+tally.Failed == 0 || t.differsFromFirst(test, tally):
			together.Tests = append(together.Tests, test)
			together.Units = append(together.Units, test.Unit)
		}
	}
	if len(together.Tests) == 0 {
		return unstable
	}
	together.Units = lists.SortedSet(together.Units)
	repeats, _ = evidence.request(together)
	for _, test := range together.Tests {
		if t.differsFromFirst(test, repeats.Tallies[test.ID]) {
			unstable = append(unstable, test.ID)
		}
	}
	return unstable
}

// differsFromFirst reports whether a test's repeats and its first result do not all agree.
func (t trial) differsFromFirst(test contracts.Test, tally contracts.Counts) bool {
	tally.Add(t.first.Tests[test.ID].Status)
	return isMixed(tally)
}

func isMixed(tally contracts.Counts) bool { return tally.Passed > 0 && tally.Failed > 0 }
