package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/rules"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// decision is the gate's word on a tree, before it is written down for others.
type decision struct {
	assessment
	rules       rules.Result
	unconfirmed []string
	// approval is set if that is all that a vetoed candidate needs.
	approval *contracts.Approval
	// coverage is measured only for a hard pass.
	coverage *contracts.Coverage

	verdict contracts.Verdict
	// why is the headline of a tree that did not pass.
	why string
	// outcome is set only for a base that needs no work. That of a hard pass follows from its account.
	outcome contracts.Outcome
	// next is the standing that work goes on from, if there is one.
	next *survey.Standing
}

// isRejection reports whether a candidate was judged, and did not become the checkpoint.
func (d decision) isRejection() bool { return d.verdict != contracts.Measured && !d.verdict.Accepted() }

// undecided returns a decision that has all that an examination found, and no verdict yet.
func undecided(c Case, e examination) decision {
	return decision{assessment: assess(c.Goal, c.isPartial(), e.trees), rules: e.rules, unconfirmed: e.unconfirmed}
}

// decideCandidate gives the first verdict that applies: a veto, a hard pass, a descent, or no descent.
func decideCandidate(c Case, evidence *supply) (decision, error) {
	e, err := examine(c, evidence)
	if err != nil {
		return decision{}, err
	}
	if evidence.isShort() {
		requestProofEarly(c, e, evidence)
		return decision{}, nil
	}
	if len(e.rules.Vetoes) > 0 {
		d := undecided(c, e)
		d.verdict = contracts.Vetoed
		if wouldPassIfApproved(c, e) {
			d.approval = e.approval
		}
		d.why = vetoHeadline(c.Goal, e.rules.Vetoes, d.approval)
		return d, nil
	}

	e.trees = withRevealed(e.trees, c.scale())
	d := undecided(c, e)
	obstacle := obstacleOf(d.assessment)
	if err := checkSight(d, obstacle == ""); err != nil {
		return decision{}, err
	}
	advanced := d.Advanced(c.Candidate, d.Candidate, c.scale())
	hasFallen := c.scale().Energy(d.Candidate.Residuals...) <= d.Best()-c.Spec.Energy.Rho+survey.Epsilon
	switch {
	case obstacle == "":
		d = withProofTested(c, d, evidence)
		d.verdict = contracts.HardPass
		d.next = &advanced
	case hasFallen:
		d.verdict = contracts.Descent
		d.why = "This is progress, but it does not pass yet: " + sentence(obstacle)
		d.next = &advanced
	default:
		d.verdict = contracts.NoDescent
		d.why = "This does not pass: " + sentence(obstacle) + " Mend that, and try again."
	}
	return d, nil
}

// wouldPassIfApproved reports whether the vetoes about tests are all that stands between a candidate and a hard pass.
func wouldPassIfApproved(c Case, e examination) bool {
	e.rules = e.ifApproved
	e.trees = withRevealed(e.trees, c.scale())
	d := undecided(c, e)
	return len(e.rules.Vetoes) == 0 && obstacleOf(d.assessment) == "" && checkSight(d, true) == nil
}

// decidePreview tells an actuator what the quick checks find on its draft. It accepts and rejects nothing.
func decidePreview(c Case, evidence *supply) (decision, error) {
	quick := lists.Only(c.Spec.ChecksFor(nil), func(check contracts.Check) bool { return check.Quick })
	draft := surveyTree(c.Candidate, quick, c.Standing.Base, evidence)
	d := undecided(c, examination{trees: compare.Trees{Standing: c.Standing, Candidate: draft}})
	d.verdict = contracts.Measured
	return d, checkClasses(c.Goal, draft)
}

// decideShare tells a step what is wrong with the tree that it starts from. That needs no new evidence.
func decideShare(c Case) (decision, error) {
	d := undecided(c, examination{trees: compare.Trees{Standing: c.Standing, Candidate: c.Standing.Checkpoint}})
	d.verdict = contracts.Measured
	d.next = &c.Standing
	return d, checkClasses(c.Goal, d.Candidate)
}

// obstacleOf returns the first thing that keeps a tree from a hard pass, or "".
func obstacleOf(a assessment) string {
	if a.scale().OverTolerance(a.blockers) || slices.ContainsFunc(a.blockers, a.scale().OverThreshold) {
		return describeTargets(a.blockers, survey.IDs(a.Original()))
	}
	residuals := a.tolerance.shown(a.Candidate.Residuals)
	if a.isPartial {
		// What is left to other steps is not this one's obstacle, and neither is a unit that it blocks.
		residuals = lists.Without(residuals, func(r contracts.Residual) bool { return r.Tolerated })
	} else {
		for _, run := range a.Candidate.Checks {
			if why := howUnfinished(a.Trees, &run); why != "" {
				return why
			}
		}
	}
	for _, predicate := range a.Domain.HardGate.Predicates {
		if why := predicate(residuals); why != "" {
			return strings.TrimSuffix(why, ".")
		}
	}
	return ""
}

// howUnfinished says how a check failed to get through the change, or returns "".
func howUnfinished(trees compare.Trees, run *survey.Run) string {
	// A check that stops on the base as well is not the change's fault, and checkSight speaks of it.
	if !survey.Enforced(run.Check) || (trees.StoppedOnBoth(run) && run.IsProjects()) {
		return ""
	}
	if run.Stopped() {
		return run.Check.ID + " did not run to its end"
	}
	before := trees.Base.Run(run.Check.ID)
	for _, unit := range run.Units {
		neverCould := (run.Check.Linter || run.Check.Reaching) && before.Depth(unit.ID) != survey.FullDepth
		if unit.BlockedAt == 0 || neverCould || !slices.ContainsFunc(unit.Files, trees.Changed) {
			continue
		}
		why := fmt.Sprintf("%s was changed and %s still cannot check it", unit.ID, run.Check.ID)
		if fault, isExplained := trees.Candidate.FaultOf(run.Check.ID, unit.ID); isExplained {
			why += ": " + fault.Cause()
		}
		return why
	}
	return ""
}
