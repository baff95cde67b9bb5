package gate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// What was not measured never counts as "nothing broke". Where the checks saw too little
// for a pass to mean anything, the goal ends as an error that names the cause and the remedy.

// A suite is taken not to work here once more than this many of its tests, and more than this share of them, fail on both trees.
const (
	mostFailingOnBoth = 10
	shareFailingOneIn = 10
)

// checkSight returns an error in place of a pass that would rest on too little. It does the same for a
// patch whose only fault is that its new tests fail, in a suite that fails here whatever it is given.
func checkSight(d decision, wouldPass bool) error {
	nonePasses := d.Candidate.Counts().Passed == 0
	onlyTestsBlock := len(d.blockers) > 0 && lists.All(d.blockers, func(r survey.Residual) bool { return r.Test })
	suiteIsToBlame := d.isPatch() && onlyTestsBlock && nonePasses
	if d.isPartial || (!wouldPass && !suiteIsToBlame) {
		return nil
	}
	message := blindness(d.assessment, gapsOf(d.assessment), "before or after the change")
	if message == "" && wouldPass && nonePasses && d.Candidate.HasTests() {
		message = "the workspace has tests and none of them passed, so they show nothing" +
			firstTestFault(d.Candidate) + "\n" + remedyFor(d.Spec.Workspace) + "."
	}
	return blindError(d, message)
}

// checkSightOnBase makes the same test on the base, so that no model is paid for work that could never be accepted.
func checkSightOnBase(d decision) error {
	if d.isPatch() || d.onlyFixersAct() {
		return nil
	}
	gaps := lists.Without(gapsOf(d.assessment), func(g gap) bool { return concernsAcceptance(d.Candidate, g) })
	return blindError(d, blindness(d.assessment, gaps, "on the base"))
}

// blindError returns the error that ends a goal whose tree cannot be judged, with all that is known. It is nil if there is no message.
func blindError(d decision, message string) error {
	if message == "" {
		return nil
	}
	known := accountOf(d, d.Curve, nil).Findings
	return &contracts.Failure{Reason: contracts.ReasonEnvironment, Message: message, Findings: &known}
}

// blindness says why the checks saw too little, or returns "". Where says on which trees they did.
func blindness(a assessment, gaps []gap, where string) string {
	gaps = lists.Without(gaps, func(g gap) bool { return g.isExcused })
	return cmp.Or(stoppedCheck(a, gaps, where), unloadedTests(a, gaps, where), failingSuite(a, gaps, where))
}

func stoppedCheck(a assessment, gaps []gap, where string) string {
	g, found := lists.Find(gaps, func(g gap) bool { return g.isWholeCheck && survey.Enforced(g.run.Check) })
	if !found {
		return ""
	}
	fault, _ := a.Candidate.FaultOf(g.run.Check.ID, "")
	remedy := remedyFor(a.Spec.Workspace)
	if g.run.Interrupted {
		remedy = "If it only needs more time, raise --check-timeout"
	}
	return fmt.Sprintf("%s does not run to its end %s, so it shows nothing: %s\n%s.", g.Subject, where, fault.Excerpt(), remedy)
}

func unloadedTests(a assessment, gaps []gap, where string) string {
	unloaded := lists.Only(gaps, func(g gap) bool { return g.Kind == contracts.NotLoaded && mayDependOnChange(a, g.unit) })
	if len(unloaded) == 0 {
		return ""
	}
	first := unloaded[0]
	subject := first.Subject + " does"
	if len(unloaded) > 1 {
		subject = fmt.Sprintf("%s and %d more do", first.Subject, len(unloaded)-1)
	}
	return fmt.Sprintf("%s not load %s, so those tests show nothing: %s\n%s. To judge without them, add --tolerate %s.",
		subject, where, first.Detail, remedyFor(a.Spec.Workspace), shellQuoted(first.Subject))
}

func failingSuite(a assessment, gaps []gap, where string) string {
	failing := 0
	for _, g := range gaps {
		failing += g.hides
	}
	all := a.Candidate.Counts()
	total := all.Passed + all.Failed + all.Skipped + all.Blocked
	if failing <= mostFailingOnBoth || failing*shareFailingOneIn <= total {
		return ""
	}
	first, _ := lists.Find(gaps, func(g gap) bool { return g.hides > 0 })
	return fmt.Sprintf("%d of %d tests do not pass %s, so the suite would hide a new fault. The first is %s: %s\n%s. "+
		"If these failures are known, name them with --tolerate PATTERN.",
		failing, total, where, first.Subject, first.Detail, remedyFor(a.Spec.Workspace))
}

// mayDependOnChange is false only where the toolchain has shown all that a unit depends on, and none of that has changed.
func mayDependOnChange(a assessment, unit contracts.Unit) bool {
	// An empty patch asks whether the suite works at all.
	isEmptyPatch := a.isPatch() && len(a.Diff.Changes) == 0
	if len(unit.Inputs) == 0 || isEmptyPatch {
		return true
	}
	return slices.ContainsFunc(a.Diff.Changes, func(change contracts.Change) bool {
		return slices.ContainsFunc(unit.Inputs, func(input string) bool { return inputHolds(input, change.Path) })
	})
}

// inputHolds reports whether a file is, or lies in, one of a unit's Inputs.
func inputHolds(input, file string) bool {
	if folder, isWholeTree := strings.CutSuffix(input, "/"); isWholeTree {
		return isWithin(file, cmp.Or(folder, "."))
	}
	return input == file || input == path.Dir(file)
}

// concernsAcceptance guesses that a failure is what the goal is about, because an acceptance command or its
// output names it. That only puts the test off until there is a candidate.
func concernsAcceptance(base survey.Survey, g gap) bool {
	names := []string{g.Subject, base.Tests[g.Subject].Unit}
	for _, r := range base.Residuals {
		isMentioned := func(name string) bool { return name != "" && strings.Contains(r.Message, name) }
		if r.Class == contracts.AcceptanceClass && slices.ContainsFunc(names, isMentioned) {
			return true
		}
	}
	return false
}

// firstTestFault shows why no test passes, to follow a sentence. It is "" if nothing does.
func firstTestFault(s survey.Survey) string {
	const room = 1000
	for _, r := range s.Residuals {
		lastCheck := r.Checks[len(r.Checks)-1]
		if s.Run(lastCheck).Check.Tests {
			return fmt.Sprintf(". The first failure is %s: %s", r.Subject, clip.Middle(r.Message, room))
		}
	}
	return ""
}

// remedyFor says what most often makes a suite that works by hand fail here.
func remedyFor(workspace contracts.Workspace) string {
	if missing := workspace.MissingSubmodules(); len(missing) > 0 {
		return "The submodule " + missing[0] + " is not checked out. Run git submodule update --init --recursive"
	}
	return "If that works by hand, the checks lack something, since they have no network and none of your variables. " +
		"Give it to them in pawl.toml, and try it with pawl doctor --run"
}

// shellQuoted returns text as one word of a shell command.
func shellQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
