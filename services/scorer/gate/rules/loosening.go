package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var loosening = Rule{
	Kind:  contracts.TestWeakened,
	Doc:   "The change loosens the settings of a check that the project enforces, and has a new finding under the base's.",
	Check: checkLoosening,
}

// MayBeLoosened reports whether a check that is not of tests must also run under the base's settings.
func MayBeLoosened(trees compare.Trees, check contracts.Check) bool {
	before := trees.Base.Run(check.ID)
	// If the check could not run on the base, then to change its settings is a repair.
	ranOnBase := before != nil && !before.Stopped() && before.Unavailable == ""
	return ranOnBase && survey.Enforced(check) && !check.Acceptance && len(changedSettings(trees)) > 0
}

// changedSettings returns the files in which the candidate has changed some tool's settings.
func changedSettings(trees compare.Trees) (paths []string) {
	holdsTests := func(owner survey.Owner) bool { return trees.Candidate.Run(owner.Check).Check.Tests }
	for _, change := range trees.Diff.Changes {
		// Code with a new suppression changes the rules too. Settings that are written as code belong to the tests, yet hold none.
		isCode := change.Source && (!change.Tests || slices.ContainsFunc(trees.Candidate.OwnersOfFile(change.Path), holdsTests))
		if change.Rules && !isCode {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// checkLoosening accuses every changed file of settings, since one run cannot tell which of them let a finding in.
func checkLoosening(c compare.Comparison) (report Report) {
	settings := changedSettings(c.Trees)
	var admitted []survey.Residual
	for _, run := range c.OldSettings.Checks {
		admitted = append(admitted, admittedFindings(c, run, settings)...)
	}
	if len(admitted) == 0 {
		return report
	}
	first := admitted[0]
	detail := fmt.Sprintf("under the base's settings, %s has a new %s%s: %s", first.Sensor, first.Noun(), first.Place(), first.Cause())
	detail = strings.TrimSuffix(detail, ".")
	if len(admitted) > 1 {
		detail += fmt.Sprintf(" (and %d more)", len(admitted)-1)
	}
	for _, file := range settings {
		report.accuseTest(file, detail)
	}
	return report
}

// unloadedClasses are those of the findings which say that a tool could not read its settings, or could not find the code with them.
var unloadedClasses = []string{"manifest", "tool_failure", "dependency", "import_graph", "syntax"}

// admittedFindings returns what a check finds under the base's settings, and finds neither on the base nor under the candidate's.
func admittedFindings(c compare.Comparison, run survey.Run, settings []string) []survey.Residual {
	isKnown := survey.IDs(c.Original(), c.Candidate.Residuals)
	found := lists.Only(c.OldSettings.Residuals, func(r survey.Residual) bool {
		return slices.Contains(r.Checks, run.Check.ID) && !isKnown[r.ID] && !r.Advice
	})
	isUnloaded := func(r survey.Residual) bool { return slices.Contains(unloadedClasses, r.Class) }
	if run.Stopped() || slices.ContainsFunc(found, isUnloaded) {
		return nil
	}
	return lists.Without(found, func(r survey.Residual) bool {
		// Another layout is no looser than the old one.
		return r.Class == "format" || isBesideThePoint(r, run.Check, settings) || isOfUnkeptRule(r, run.Check, c.Base)
	})
}

// isBesideThePoint reports whether a finding may be about something other than the candidate's code.
// The files of settings are Pawl's own mixture of two versions, so what is found in them is nobody's fault.
func isBesideThePoint(r survey.Residual, check contracts.Check, settings []string) bool {
	if r.Path != "" {
		return slices.Contains(settings, r.Path)
	}
	isNamed := func(file string) bool { return strings.Contains(r.Message, path.Base(file)) }
	return !check.Linter || slices.ContainsFunc(settings, isNamed)
}

// isOfUnkeptRule reports whether the base breaks the same rule of a linter that may be newer than the project's own.
func isOfUnkeptRule(r survey.Residual, check contracts.Check, base survey.Survey) bool {
	rule, _, _ := strings.Cut(r.Message, ": ")
	return check.Floating && slices.ContainsFunc(base.Residuals, func(old survey.Residual) bool {
		return slices.Contains(old.Checks, check.ID) && strings.HasPrefix(old.Message, rule+": ")
	})
}
