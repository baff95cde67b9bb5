package gate

import (
	"cmp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	firstRepeats = 10
	// moreRepeats come on top, on the tree that a veto would compare with.
	moreRepeats = 20
	// maxNamed bounds the tests that one request names. Those past it are taken as stable.
	maxNamed = 200
)

// named returns as much of a test as it takes to run it.
func named(t contracts.Test) contracts.Test {
	return contracts.Test{ID: t.ID, Unit: t.Unit, Parent: t.Parent, Path: t.Path, Symbol: t.Symbol}
}

// flaky reports whether a test, or one of its cases, is known to be so.
func (j *judge) flaky(id string) bool {
	return slices.ContainsFunc(j.Standing.Flaky, func(flaky string) bool {
		return j.candidate.named(flaky, func(ancestor string) bool { return ancestor == id })
	})
}

// findFlaky repeats the tests whose results differ between two trees, on both.
// It returns those that disagree with themselves on the older tree.
func (j *judge) findFlaky() (flaky []string) {
	for _, run := range j.candidate.Checks {
		check := run.Check
		before := trial{j, contracts.Measurement{Snapshot: j.Standing.Tree, Check: &check}, j.Standing.Checkpoint}
		onBase := trial{j, j.newTestsOnBase(check), j.onBase}
		now := trial{j, contracts.Measurement{Snapshot: j.Candidate, Check: &check}, j.candidate}
		flipped, witnessing := j.differing(check.ID)
		shakyNow := now.unstable(slices.Concat(flipped, witnessing), firstRepeats)
		aside := cmp.Or(j.Standing.Aside, &Aside{})
		alone := trial{j, contracts.Measurement{Snapshot: aside.Tree, Check: &check}, j.Standing.Checkpoint}
		isAside := func(t contracts.Test) bool { return slices.Contains(aside.Tests, t.ID) }
		here, there := slices.DeleteFunc(slices.Clone(flipped), isAside), slices.DeleteFunc(flipped, func(t contracts.Test) bool { return !isAside(t) })
		for _, old := range []struct {
			trial
			tests []contracts.Test
		}{{before, here}, {alone, there}, {onBase, witnessing}} {
			shaky := old.unstable(old.tests, firstRepeats)
			accused := slices.DeleteFunc(slices.Clone(old.tests), func(t contracts.Test) bool {
				return slices.Contains(shaky, t.ID) || (j.candidate.Tests[t.ID].Status == contracts.Passed && !slices.Contains(shakyNow, t.ID))
			})
			if len(j.needs) == 0 {
				shaky = append(shaky, old.unstable(accused, moreRepeats)...)
			}
			flaky = append(flaky, shaky...)
		}
		j.unstable = append(j.unstable, slices.DeleteFunc(shakyNow, func(id string) bool { return slices.Contains(flaky, id) })...)
	}
	return flaky
}

// differing returns the tests that pass on one of the checkpoint, the old-contract
// tree and the candidate and fail on another, and those that may be witnesses.
func (j *judge) differing(check string) (flipped, witnessing []contracts.Test) {
	for _, t := range j.candidate.sortedTests() {
		before := j.Standing.Checkpoint.Tests[t.ID]
		switch {
		case j.candidate.Sensors[t.ID] != check || !ran(t) || j.flaky(t.ID) || len(flipped)+len(witnessing) >= maxNamed:
		case ran(before) && before.Status != t.Status,
			before.Status == contracts.Passed && j.oldContract.Tests[t.ID].Status == contracts.Failed:
			flipped = append(flipped, named(t))
		case before.Status == contracts.Passed && (j.Purpose == contracts.ForMerge || j.Candidate.Tree == j.Standing.Tree.Tree):
			// It was repeated when its step was judged.
		case t.Status == contracts.Passed && j.onBase.Tests[t.ID].Status == contracts.Failed && j.Standing.Base.Tests[t.ID].Status != contracts.Failed:
			witnessing = append(witnessing, named(t))
		}
	}
	return flipped, witnessing
}

// trial is a tree on which tests can be repeated, with their first results there.
type trial struct {
	*judge
	on    contracts.Measurement
	first Survey
}

// unstable returns the tests on which identical invocations disagree. One that
// behaves differently alone is repeated with its whole unit.
func (t trial) unstable(tests []contracts.Test, times int) (found []string) {
	if len(tests) == 0 {
		return nil
	}
	m := t.on
	m.Tests, m.Times = tests, times
	alone, measured := t.evidence(m)
	if !measured {
		return nil
	}
	m.Tests = nil
	for _, test := range tests {
		switch tally := alone.Tallies[test.ID]; {
		case mixed(tally):
			found = append(found, test.ID)
		case tally.Passed+tally.Failed == 0 || mixed(t.withFirst(tally, test.ID)):
			m.Tests, m.Units = append(m.Tests, test), append(m.Units, test.Unit)
		}
	}
	if len(m.Tests) == 0 {
		return found
	}
	m.Units = slices.Compact(slices.Sorted(slices.Values(m.Units)))
	together, _ := t.evidence(m)
	for _, test := range m.Tests {
		if mixed(t.withFirst(together.Tallies[test.ID], test.ID)) {
			found = append(found, test.ID)
		}
	}
	return found
}

func (t trial) withFirst(tally contracts.Counts, id string) contracts.Counts {
	tally.Add(t.first.Tests[id].Status)
	return tally
}

func mixed(c contracts.Counts) bool { return c.Passed > 0 && c.Failed > 0 }
