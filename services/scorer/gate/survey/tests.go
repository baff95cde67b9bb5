package survey

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Owner is one unit of one check.
type Owner struct{ Check, Unit string }

// Ran reports whether a test gave a result: it passed or it failed.
func Ran(t contracts.Test) bool { return t.Status == contracts.Passed || t.Status == contracts.Failed }

// Has reports whether the survey lists a test, whatever its status.
func (s Survey) Has(test string) bool {
	_, found := s.Tests[test]
	return found
}

// Passed reports whether a test is listed, and passed.
func (s Survey) Passed(test string) bool { return s.Tests[test].Status == contracts.Passed }

// Failed reports whether a test is listed, and failed.
func (s Survey) Failed(test string) bool { return s.Tests[test].Status == contracts.Failed }

// Blocked reports whether a test is listed, and was not reached.
func (s Survey) Blocked(test string) bool { return s.Tests[test].Status == contracts.Blocked }

// SortedTests returns the tests in the order of their ids, which puts a test before its cases.
func (s Survey) SortedTests() []contracts.Test {
	return slices.SortedFunc(maps.Values(s.Tests), func(a, b contracts.Test) int { return strings.Compare(a.ID, b.ID) })
}

// HasTests reports whether the tree has any tests, even ones that could not be listed.
func (s Survey) HasTests() bool {
	hasUnlisted := func(r Run) bool {
		return slices.ContainsFunc(r.Units, func(u contracts.Unit) bool { return u.Unlisted })
	}
	return len(s.Tests) > 0 || slices.ContainsFunc(s.Checks, hasUnlisted)
}

// IsUnder reports whether a test is one that matches, or a case of one at any depth.
func (s Survey) IsUnder(test string, matches Matcher) bool {
	for id := test; id != ""; id = s.Tests[id].Parent {
		if matches(id) {
			return true
		}
	}
	return false
}

// NearestIn returns a test's id, or else that of its nearest ancestor, that another survey has too. It may be "".
func (s Survey) NearestIn(other Survey, test string) string {
	for test != "" && !other.Has(test) {
		test = s.Tests[test].Parent
	}
	return test
}

// OwnerOf returns the check and the unit that ran a test.
func (s Survey) OwnerOf(t contracts.Test) Owner { return Owner{s.Sensors[t.ID], t.Unit} }

// OwnersOfFile returns the units of test checks that take in a file.
func (s Survey) OwnersOfFile(path string) (owners []Owner) {
	for _, run := range s.Checks {
		for _, unit := range run.Units {
			if run.Check.Tests && slices.Contains(unit.Files, path) {
				owners = append(owners, Owner{run.Check.ID, unit.ID})
			}
		}
	}
	return owners
}

// GetsThrough reports whether any check of tests runs a unit in full. One with other features or tags may.
func (s Survey) GetsThrough(id string) bool {
	return slices.ContainsFunc(s.Checks, func(run Run) bool {
		unit, isCovered := run.Unit(id)
		return run.Check.Tests && isCovered && unit.BlockedAt == 0
	})
}

// Counts tallies the tests as their runners do.
func (s Survey) Counts() (tally contracts.Counts) {
	for _, t := range s.Tests {
		tally.Count(t)
	}
	return tally
}

// CountsByUnit tallies each unit's tests.
func (s Survey) CountsByUnit() map[string]contracts.Counts {
	tallies := map[string]contracts.Counts{}
	for _, t := range s.Tests {
		tally := tallies[t.Unit]
		tally.Count(t)
		tallies[t.Unit] = tally
	}
	return tallies
}

// CountsOfCases tallies each test's own cases.
func (s Survey) CountsOfCases() map[string]contracts.Counts {
	tallies := map[string]contracts.Counts{}
	for _, t := range s.Tests {
		if t.Parent == "" {
			continue
		}
		tally := tallies[t.Parent]
		tally.Add(t.Status)
		tallies[t.Parent] = tally
	}
	return tallies
}
