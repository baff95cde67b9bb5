package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// decideBaseline measures the base, which gives the goal its first standing and its targets.
func decideBaseline(c Case, evidence *supply) (decision, error) {
	apart, isKnown := unitsApart(c, evidence)
	if !isKnown {
		return decision{}, nil
	}
	base, err := surveyBase(c, apart, evidence)
	if err != nil {
		return decision{}, err
	}
	if evidence.isShort() {
		requestPatchEarly(c, evidence)
		return decision{}, nil
	}
	if err := checkBase(c.Goal, base); err != nil {
		return decision{}, err
	}
	standing := survey.Start(c.Candidate, base, c.scale())
	d := decision{
		assessment: assess(c.Goal, c.isPartial(), compare.Trees{Standing: standing, Candidate: base}),
		verdict:    contracts.Measured,
		next:       &standing,
	}
	if c.hasAcceptance() && !c.isPatch() && len(d.targets) == 0 {
		d.outcome = contracts.NoChange
		return d, nil
	}
	return d, checkSightOnBase(d)
}

// measured is a check, and what it found on one tree.
type measured struct {
	check    contracts.Check
	evidence contracts.Evidence
	// spared counts the units whose results are those of the patch.
	spared int
}

func surveyBase(c Case, apart map[string][]string, evidence *supply) (s survey.Survey, err error) {
	var all []measured
	for _, check := range c.Spec.ChecksFor(nil) {
		if check.Added {
			// The scaffold is measured only to find a missing tool before any token is spent.
			evidence.request(contracts.Measurement{Snapshot: *c.Spec.Start, Check: &check})
			continue
		}
		m := contracts.Measurement{Snapshot: c.Candidate, Check: &check}
		if units := apart[check.ID]; len(units) > 0 {
			if sparing := requestSparing(c, m, units, evidence); sparing.isPossible {
				all = append(all, measured{check, sparing.evidence, sparing.units})
				continue
			}
		}
		e, found := evidence.request(m)
		if check.Required && !evidence.splits(m) && hasTooManyTests(e) {
			return s, environment("%s has more than 100,000 tests, which is the limit for one check. "+
				"Choose a part of them with test in pawl.toml", check.ID)
		}
		if e.Interrupted != "" {
			// A base that merely ran slowly once would make any candidate look like a fix.
			m.Repeat = 1
			e, found = evidence.request(m)
		}
		if found {
			all = append(all, measured{check: check, evidence: e})
		}
	}
	for _, m := range all {
		if isHelplessLinter(m, all) {
			m.evidence = passedOver(m)
		}
		s.Add(m.check, m.evidence)
		s.Run(m.check.ID).Spared = m.spared
	}
	s.ChargeSilentBlocks()
	return s, nil
}

// hasTooManyTests reports whether a check was stopped for the size of its suite, which no second run and no change can be expected to mend.
func hasTooManyTests(e contracts.Evidence) bool {
	return e.Interrupted != "" && len(e.Tests) >= contracts.MaxTests
}

// checkBase refuses a base that no candidate could be judged against.
func checkBase(g Goal, base survey.Survey) error {
	if base.Unresolved != "" {
		return environment("the workspace's dependencies cannot be had: %s\n"+
			"Correct them, or download them with your own tools first", base.Unresolved)
	}
	if err := checkClasses(g, base); err != nil {
		return err
	}
	seesHeldOut := func(r survey.Run) bool { return r.Check.Hidden && (r.Dark || len(r.Units) > 0) }
	if g.Spec.Hidden != nil && g.Spec.Start == nil && !slices.ContainsFunc(base.Checks, seesHeldOut) {
		return environment("no check finds a test among the held-out files. " +
			"Lay them out as they would be in the workspace, and name them as its tests are")
	}
	return nil
}
