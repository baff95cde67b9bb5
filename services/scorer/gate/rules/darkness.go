package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var darkness = Rule{
	Kind: contracts.Regression,
	Doc: "A required check no longer runs to its end, or gets less far with a package or a test file. " +
		"Otherwise a change could hide failures by breaking the build.",
	Check: checkDarkness,
}

func checkDarkness(c compare.Comparison) (report Report) {
	for _, run := range c.Candidate.Checks {
		before := c.Before(run.Check)
		if before == nil {
			continue
		}
		if run.Dark || (run.Interrupted && !before.Interrupted) {
			report.add(Fault{Subject: run.Check.ID, Detail: "it ran to its end before and now does not"})
		}
		for _, dark := range c.Darkened {
			// A check that sees nothing at all has one veto, and not one for each unit.
			if dark.Check == run.Check.ID && !run.Dark {
				detail := run.Check.ID + " gets less far with it than before" + whatStops(c, run, dark.Unit)
				report.add(Fault{Subject: dark.Unit, Detail: detail})
			}
		}
	}
	return report
}

// whatStops names the new diagnostic that keeps a unit from building or loading, to end a sentence. It is "" if there is none.
func whatStops(c compare.Comparison, run survey.Run, unit string) string {
	isOld := survey.IDs(c.Checkpoint.Residuals)
	causes := lists.Only(c.Candidate.Residuals, func(r survey.Residual) bool {
		isInBlockedUnit := slices.ContainsFunc(run.Units, func(u contracts.Unit) bool { return u.ID == r.Unit && u.BlockedAt > 0 })
		return isInBlockedUnit && !isOld[r.ID] && !r.Test && !r.Advice
	})
	if len(causes) == 0 {
		return ""
	}
	cause, isOwn := lists.Find(causes, func(r survey.Residual) bool { return r.Unit == unit })
	if !isOwn {
		// The unit is stopped by a fault in something that it uses.
		cause = causes[0]
	}
	return fmt.Sprintf(", because of a new %s%s: %s", cause.Noun(), cause.Place(), strings.TrimSuffix(cause.Cause(), "."))
}
