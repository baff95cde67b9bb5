package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/rules"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// gather asks for the diff and the checks, and then for the trees that those call for.
func gather(c Case, evidence *supply) compare.Trees {
	trees := compare.Trees{Standing: c.Standing, CrossedUnits: map[string][]string{}}
	if e, _ := evidence.request(contracts.Measurement{Snapshot: c.Candidate}); e.Diff != nil {
		trees.Diff = *e.Diff
		trees.Diff.Checks = withDistinctIDs(e.Diff.Checks, c.Standing.Base)
	}
	trees.Standing = withReachingChecks(c, trees.Diff.Checks, evidence)
	trees.Candidate = surveyTree(c.Candidate, candidateChecks(c.Spec, trees), trees.Base, evidence)
	if evidence.isShort() {
		return trees
	}
	trees.Candidate.InheritBlocked(trees.Checkpoint)

	for _, run := range trees.Candidate.Checks {
		check := run.Check
		switch {
		case trees.Base.Run(check.ID) == nil || check.Hidden || run.Dark:
			// There is nothing to compare it with.
		case check.Tests:
			gatherCrossed(c, &trees, check, evidence)
		default:
			gatherUnderOldRules(c, &trees, check, evidence)
		}
	}
	trees.OldTests.InheritBlocked(trees.Base)
	trees.NewTests.InheritBlocked(trees.Candidate)
	return trees
}

// gatherUnderOldRules runs a check that is not of tests as the base would have it, if the candidate has changed what it reports.
func gatherUnderOldRules(c Case, trees *compare.Trees, check contracts.Check, evidence *supply) {
	if mayBeSilenced(c.Spec, *trees, check) {
		underOldRules := grafted(c.Candidate, check, contracts.PartRules, c.baseTree())
		if e, found := evidence.request(underOldRules); found {
			trees.OldRules.Add(check, e)
		}
	}
	if rules.MayBeLoosened(*trees, check) {
		underOldSettings := grafted(c.Candidate, check, contracts.PartSettings, c.baseTree())
		if e, found := evidence.request(underOldSettings); found {
			trees.OldSettings.Add(check, e)
		}
	}
}

// surveyTree asks for several checks on a tree that comes after the base.
func surveyTree(tree contracts.Snapshot, checks []contracts.Check, base survey.Survey, evidence *supply) (s survey.Survey) {
	for _, check := range checks {
		m := contracts.Measurement{Snapshot: tree, Check: &check}
		if e, found := requestAfterBase(m, base, evidence); found {
			s.Add(check, e)
		}
	}
	s.ChargeSilentBlocks()
	return s
}

// grafted returns the measurement of a check on one tree, with one part taken from another.
func grafted(tree contracts.Snapshot, check contracts.Check, part contracts.Part, from contracts.Snapshot) contracts.Measurement {
	return contracts.Measurement{Snapshot: tree, Check: &check, Graft: &contracts.Graft{Part: part, From: from}}
}

// mayBeSilenced reports whether one of a check's findings has gone, while its settings or suppressions changed.
func mayBeSilenced(spec contracts.Spec, trees compare.Trees, check contracts.Check) bool {
	changesRules := func(c contracts.Change) bool { return c.Rules || slices.Contains(check.Frozen, c.Path) }
	isOfCheck := func(r survey.Residual) bool { return slices.Contains(r.Checks, check.ID) }
	return slices.ContainsFunc(trees.Diff.Changes, changesRules) && slices.ContainsFunc(trees.Vanished(spec), isOfCheck)
}

// checkComparable refuses surveys that cannot be set side by side.
func checkComparable(g Goal, trees compare.Trees) error {
	for _, run := range trees.Candidate.Checks {
		base := trees.Base.Run(run.Check.ID)
		if base != nil && !base.Dark && !run.Dark && base.Toolchain != run.Toolchain {
			return environment("%s measured the base with %s and the candidate with %s. "+
				"Give every verifier the same toolchain, and run the goal again", run.Check.ID, base.Toolchain, run.Toolchain)
		}
	}
	return checkClasses(g, trees.Candidate)
}

// checkClasses refuses a survey that the goal's energy model cannot weigh.
func checkClasses(g Goal, s survey.Survey) error {
	for _, r := range s.Residuals {
		if g.scale().Weight(r.Class).Weight <= 0 {
			return environment("%s reported the class %q, which the domain %s gives no weight", r.Sensor, r.Class, g.Spec.Domain.ID)
		}
		if r.Magnitude < 0 {
			return environment("%s reported a negative magnitude for %s", r.Sensor, r.Subject)
		}
	}
	return nil
}
