package gate

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// proof is the evidence that a change does something. A hard pass that has none is unproven.
type proof struct {
	// fixed lists the tests that failed on the base and pass now, and each required check that does, with its unit.
	fixed []string
	// witnesses lists the tests that pass on the candidate and, as the candidate has them, do not on the base.
	witnesses []string
	notes     []string
}

// prover reads a candidate's trees for proof.
type prover struct {
	compare.Trees
	// isUnproving holds the tests and residuals that the rules have barred: they were renamed, or edited under a waiver.
	isUnproving map[string]bool
}

func proofOf(spec contracts.Spec, trees compare.Trees, unproving []string) proof {
	p := prover{Trees: trees, isUnproving: map[string]bool{}}
	for _, id := range unproving {
		p.isUnproving[id] = true
	}
	found := proof{fixed: p.fixed(spec), witnesses: p.failingOnBase()}
	for _, test := range p.testsOfNewAPI() {
		found.witnesses = append(found.witnesses, test)
		found.notes = append(found.notes, test+" tests new API: it does not build on the base.")
	}
	return found
}

func (p prover) fixed(spec contracts.Spec) (fixed []string) {
	isFailing := map[survey.Owner]bool{}
	for _, r := range p.Candidate.Residuals {
		for _, check := range r.Checks {
			isFailing[survey.Owner{Check: check, Unit: r.Unit}] = true
			isFailing[survey.Owner{Check: check}] = true
		}
	}
	for _, r := range p.Original() {
		switch {
		case !compare.WorthMending(r, spec):
		case r.Test:
			if test := p.creditFor(p.Base, r.ID); test != "" {
				fixed = append(fixed, test)
			}
		case !isFailing[survey.Owner{Check: r.Sensor, Unit: r.Unit}] && p.isRepaired(r):
			fixed = append(fixed, strings.TrimSpace(r.Sensor+" "+r.Unit))
		}
	}
	return fixed
}

// isRepaired tells a diagnostic that was mended from one whose code was deleted or left out of the check.
func (p prover) isRepaired(r survey.Residual) bool {
	run := p.Candidate.Run(r.Sensor)
	if run == nil || run.Dark || p.isUnproving[r.ID] {
		return false
	}
	change := p.Change(r.Path)
	// Outside any declaration, as in an import, a diagnostic may have gone with the code that needed it.
	isRemoved := slices.Contains(change.Removed, r.Symbol) || (r.Symbol == "" && len(change.Removed) > 0)
	if isRemoved || change.Deleted {
		return false
	}
	if r.Unit == "" {
		return len(run.Units) > 0
	}
	unit, isCovered := run.Unit(r.Unit)
	// What blocks a test file can lie in any file that it loads.
	isOneTestFile := run.Check.Tests && len(unit.Files) == 1
	isStillChecked := r.Path == "" || isOneTestFile || slices.Contains(unit.Files, r.Path)
	return isCovered && unit.BlockedAt == 0 && isStillChecked
}

// failingOnBase returns the tests that pass on the candidate, and that newly fail when they are given the base's code.
func (p prover) failingOnBase() (tests []string) {
	isOld := survey.IDs(p.Base.Residuals)
	for _, r := range p.NewTests.Residuals {
		if !r.Test || isOld[r.ID] {
			continue
		}
		if test := p.creditFor(p.NewTests, r.ID); test != "" && !p.Base.Failed(test) {
			tests = append(tests, test)
		}
	}
	return tests
}

// testsOfNewAPI returns the new tests that pass, that cannot build on the base, and that name something which the base lacks.
func (p prover) testsOfNewAPI() (tests []string) {
	isOld := survey.IDs(p.Base.Residuals)
	newErrors := lists.Without(p.NewTests.Residuals, func(r survey.Residual) bool { return r.Test || isOld[r.ID] })
	for _, t := range p.Candidate.SortedTests() {
		isNew := !p.Base.Has(t.ID) && (!p.OldTests.Has(t.ID) || p.isInNewModule(t))
		// A test that passes as it was, too, may have gained an assertion.
		isExtended := !isNew && p.NewTests.Blocked(t.ID) && p.OldTests.Passed(t.ID) && p.gainsNewAPI(t)
		if (isNew || isExtended) && p.isOutermost(t) && p.proves(t.ID) && p.needsNewAPI(t, newErrors) {
			tests = append(tests, t.ID)
		}
	}
	return tests
}

// isInNewModule reports whether a test lies in a new file of production code, as a doctest
// or one of Rust's inline tests may. It cannot be taken to the base without the code that it tests.
func (p prover) isInNewModule(t contracts.Test) bool {
	change := p.Change(t.Path)
	return change.Added && len(change.Lines) > 0 && !p.NewTests.Has(t.ID)
}

// gainsNewAPI reports whether a test's own code was edited, and now has a name that the change declares.
func (p prover) gainsNewAPI(t contracts.Test) bool {
	isEdited := p.EditsOf(t.ID).Of(contracts.OfTest).Has(contracts.EditExtended, contracts.EditRewritten)
	return isEdited && namesNewAPI(p.Diff, t)
}

// isOutermost reports whether a test has code of its own, and is no case of another's. A group has no code but its tests'.
func (p prover) isOutermost(t contracts.Test) bool {
	holder := p.Candidate.Tests[t.Parent]
	return t.Parent == "" || (holder.Group && holder.Line != t.Line && p.Base.Has(holder.ID))
}

// needsNewAPI reports whether a test cannot build on the base for want of something that the change declares.
// The errors are those that the new tests meet there.
func (p prover) needsNewAPI(t contracts.Test, errors []survey.Residual) bool {
	namesNew := namesNewAPI(p.Diff, t)
	isInNewProject := p.Base.Run(p.Candidate.Sensors[t.ID]) == nil
	if isInNewProject {
		return namesNew
	}
	if p.isInNewModule(t) {
		// A module that has only moved declares its names anew too.
		isNewAndNamed := func(name string) bool { return t.Body.Has(name) && !hasMoved(p.Diff, name) }
		return slices.ContainsFunc(p.Change(t.Path).Declared, isNewAndNamed)
	}
	return p.NewTests.Blocked(t.ID) && slices.ContainsFunc(errors, func(r survey.Residual) bool {
		isInTest := t.Symbol != "" && r.Path == t.Path && r.Symbol == t.Symbol
		return isInTest || (r.Missing != "" && namesNew)
	})
}

// creditFor returns the candidate's test that gets the credit for a failure in an older run, or "".
// That is the same test or, for a case that the candidate has under another name, the test that holds it.
func (p prover) creditFor(older survey.Survey, failed string) string {
	test := older.NearestIn(p.Candidate, failed)
	if test == "" || older.IsUnder(failed, survey.In(p.isUnproving)) || !p.proves(test) {
		return ""
	}
	return test
}

// proves reports whether a test passes on the candidate, and that can be believed.
func (p prover) proves(test string) bool {
	return p.Candidate.Passed(test) && !p.IsFlaky(test) && !p.Candidate.IsUnder(test, survey.In(p.isUnproving))
}
