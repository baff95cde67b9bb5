package gate

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// gap is something that the checks could not measure on the candidate.
type gap struct {
	contracts.Unmeasured
	// run is the check that has the gap. A file that no check reached has none.
	run *survey.Run
	// isWholeCheck says that the check does not run to its end on either tree.
	isWholeCheck bool
	// unit is set for a test file or a package that the check could not get through.
	unit contracts.Unit
	// hides counts the tests that can show nothing because of it.
	hides int
	// isExcused says that it is listed and ends no goal: the user tolerates it by name,
	// only a Reaching check has it, or it hides no test.
	isExcused bool
}

func newGap(kind contracts.UnmeasuredKind, subject, detail string, run *survey.Run) gap {
	const maxDetail = 500
	return gap{
		Unmeasured: contracts.Unmeasured{Kind: kind, Subject: clip.Line(subject, survey.MaxSubject), Detail: clip.Line(detail, maxDetail)},
		run:        run,
		isExcused:  run != nil && run.Check.Reaching,
	}
}

// unmeasuredOf returns the gaps as a result lists them, each once.
func unmeasuredOf(a assessment) []contracts.Unmeasured {
	listed := []contracts.Unmeasured{}
	seen := map[contracts.Unmeasured]bool{}
	for _, g := range gapsOf(a) {
		key := contracts.Unmeasured{Kind: g.Kind, Subject: g.Subject}
		if !seen[key] {
			seen[key] = true
			listed = append(listed, g.Unmeasured)
		}
	}
	return listed
}

// gapsOf lists what was not measured, in the order of the kinds. A failure that the goal must
// remove is no gap: it is a target, and stands in the way until it is gone.
func gapsOf(a assessment) []gap {
	var isPursued map[string]bool
	if a.scale().OverTolerance(a.blockers) {
		isPursued = survey.IDs(a.blockers)
	}
	var found []gap
	for _, run := range a.Candidate.Checks {
		if run.IsProjects() {
			found = slices.Concat(found, gapsOfCheck(a, &run, isPursued), gapsOfUnits(a, &run, isPursued))
		}
	}
	found = slices.Concat(found, gapsOfSubmodules(a.Spec.Workspace), gapsOfFiles(a.Trees), gapsOfTests(a))
	order := []contracts.UnmeasuredKind{contracts.NotLoaded, contracts.NotRun, contracts.NotReached, contracts.FailsOnBoth}
	slices.SortStableFunc(found, func(x, y gap) int { return slices.Index(order, x.Kind) - slices.Index(order, y.Kind) })
	return found
}

// gapsOfCheck returns a check that ran on neither tree, and the parts that a check says it left out.
func gapsOfCheck(a assessment, run *survey.Run, isPursued map[string]bool) (found []gap) {
	for _, omitted := range run.Omitted {
		if !a.Candidate.GetsThrough(omitted.Subject) {
			found = append(found, newGap(contracts.NotRun, omitted.Subject, omitted.Detail, run))
		}
	}
	if run.Unavailable != "" && run.Check.Required {
		return append(found, newGap(contracts.NotRun, run.Check.ID, run.Unavailable, run))
	}
	fault, _ := a.Candidate.FaultOf(run.Check.ID, "")
	if a.StoppedOnBoth(run) && !isPursued[fault.ID] {
		g := newGap(contracts.NotRun, run.Check.ID, fault.Cause(), run)
		g.isWholeCheck = true
		found = append(found, g)
	}
	return found
}

// gapsOfUnits returns the test files and packages that a check gets through on neither tree.
func gapsOfUnits(a assessment, run *survey.Run, isPursued map[string]bool) (found []gap) {
	before := a.Base.Run(run.Check.ID)
	if !run.Check.Tests || before == nil || run.Stopped() {
		return nil
	}
	tallies := a.Candidate.CountsByUnit()
	for _, unit := range run.Units {
		if unit.BlockedAt == 0 || before.Depth(unit.ID) == survey.FullDepth {
			continue
		}
		fault, isExplained := a.Candidate.FaultOf(run.Check.ID, unit.ID)
		if isExplained && isPursued[fault.ID] {
			continue
		}
		g := gapOfUnit(a.Candidate, run, unit, fault, tallies[unit.ID])
		isNamed := a.tolerance.byUser(unit.ID) || slices.ContainsFunc(unit.Files, a.tolerance.byUser)
		g.isExcused = g.isExcused || isNamed || (isExplained && a.tolerance.isNamed(fault))
		found = append(found, g)
	}
	return found
}

// gapOfUnit tells a unit that does not load from one whose run ends early.
func gapOfUnit(candidate survey.Survey, run *survey.Run, unit contracts.Unit, fault survey.Residual, tally contracts.Counts) gap {
	runsElsewhere := candidate.GetsThrough(unit.ID)
	g := newGap(contracts.NotLoaded, unit.ID, fault.Cause(), run)
	if tally.Passed+tally.Failed > 0 && !runsElsewhere {
		detail := "its run ends early, with " + plural(tally.Blocked, "test", "tests") + " left: " + fault.Cause()
		g = newGap(contracts.NotRun, unit.ID, detail, run)
		g.hides = tally.Blocked
	}
	hasNoTest := !unit.Unlisted && tally == contracts.Counts{}
	g.unit = unit
	g.isExcused = g.isExcused || runsElsewhere || hasNoTest
	return g
}

// gapsOfTests returns the tests that fail on both trees. A new fault in what they cover would go unseen.
func gapsOfTests(a assessment) (found []gap) {
	for _, r := range a.Candidate.Residuals {
		if !r.Test || !a.tolerance.allows(r) {
			continue
		}
		g := newGap(contracts.FailsOnBoth, r.ID, r.Cause(), a.Candidate.Run(r.Sensor))
		g.hides = 1
		g.isExcused = isOnlyReaching(a.Candidate, r) || a.tolerance.isNamed(r)
		found = append(found, g)
	}
	return found
}

func gapsOfSubmodules(workspace contracts.Workspace) (found []gap) {
	const detail = "the submodule is not checked out, so nothing in it was built or run. Run git submodule update --init --recursive"
	for _, dir := range workspace.MissingSubmodules() {
		found = append(found, newGap(contracts.NotRun, dir, detail, nil))
	}
	return found
}

// gapsOfFiles returns the changed source files that no check compiled or loaded.
func gapsOfFiles(trees compare.Trees) (found []gap) {
	for _, change := range trees.Diff.Changes {
		// A tool's own settings are read by the tool, whatever language they are in.
		isSettings := change.Tests && change.Rules
		if !change.Source || change.Deleted || isSettings || trees.Candidate.Reached[change.Path] {
			continue
		}
		if !slices.ContainsFunc(trees.Candidate.Checks, func(run survey.Run) bool { return mayHaveLoaded(run, change.Path) }) {
			found = append(found, newGap(contracts.NotReached, change.Path, "it was changed, and no check compiled or loaded it", nil))
		}
	}
	return found
}

// mayHaveLoaded reports whether a check could have loaded a file without saying so.
func mayHaveLoaded(run survey.Run, name string) bool {
	check := run.Check
	if check.Acceptance {
		return slices.Contains(check.Frozen, name) || strings.Contains(strings.Join(check.Command, " "), path.Base(name))
	}
	runsCode := check.Tests || (check.Reader != nil && !check.Linter && !check.Hidden)
	return runsCode && !run.Traced && !run.Stopped() && isWithin(name, check.Dir)
}
