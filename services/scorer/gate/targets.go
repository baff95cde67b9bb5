package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// assessment sorts the residuals of one tree into those that may stay and those that must go.
type assessment struct {
	Goal
	compare.Trees
	// isPartial says that the tree answers for only a part of the goal.
	isPartial bool
	tolerance tolerance
	// targets are the residuals that the actuators are asked to remove.
	targets []survey.Residual
	// blockers are the targets that stand in the way of a hard pass.
	blockers []survey.Residual
}

func assess(g Goal, isPartial bool, trees compare.Trees) assessment {
	a := assessment{Goal: g, Trees: trees, isPartial: isPartial, tolerance: toleranceOf(g, isPartial, trees)}
	isOriginal := survey.IDs(trees.Original())
	unkept := unkeptRulesOf(trees.Base)
	a.targets = lists.Only(trees.Candidate.Residuals, func(r survey.Residual) bool {
		mustGo := r.Required || g.scale().OverThreshold(r)
		if r.Advice || unkept.covers(r) {
			// Of what the project does not enforce, only the base's own findings are pursued.
			mustGo = r.Required && isOriginal[r.ID]
		}
		return mustGo && !a.tolerance.allows(r)
	})
	// An unenforced linter rejects nobody's work, but a goal that only the fixers pursue is about little else.
	a.blockers = lists.Without(a.targets, func(r survey.Residual) bool { return r.Advice && !g.onlyFixersAct() })
	return a
}

// tolerance tells the residuals that a tree may keep: those of the base that the goal need
// not remove, and those that are left to other steps. Once a checkpoint is rid of one, it may not come back.
type tolerance struct {
	candidate survey.Survey
	// These are sets of the ids of residuals.
	onBase, revealed, onCheckpoint map[string]bool
	// byUser matches what --tolerate names.
	byUser survey.Matcher
	// ofWholeBase says that the goal is not about the base's failures.
	ofWholeBase bool
	// targets, if set, says which of those failures it is about, and isChosen matches its patterns.
	targets  *contracts.Targets
	isChosen survey.Matcher
	// isOthers reports whether a residual is some other step's to remove.
	isOthers func(survey.Residual) bool
}

func toleranceOf(g Goal, isPartial bool, trees compare.Trees) tolerance {
	isOwn := claimOf(g.Scope, trees.Candidate)
	var chosen []string
	if g.Targets != nil {
		chosen = g.Targets.Patterns
	}
	return tolerance{
		targets:      g.Targets,
		isChosen:     survey.Matching(chosen),
		candidate:    trees.Candidate,
		onBase:       survey.IDs(trees.Base.Residuals),
		revealed:     survey.IDs(trees.Revealed),
		onCheckpoint: survey.IDs(trees.Checkpoint.Residuals),
		byUser:       survey.Matching(g.Spec.Options.Tolerate),
		ofWholeBase:  g.isPatch() || g.hasAcceptance(),
		isOthers:     func(r survey.Residual) bool { return isPartial && !isOwn(r) },
	}
}

func (t tolerance) allows(r survey.Residual) bool {
	switch {
	case !t.onCheckpoint[r.ID]:
		return false
	case t.isOthers(r):
		return true
	case r.Class == contracts.AcceptanceClass:
		return false
	}
	isExcused := !r.Required || t.isNamed(r) || isOnlyReaching(t.candidate, r)
	if t.revealed[r.ID] {
		return isExcused || t.leavesRevealed(r)
	}
	return t.onBase[r.ID] && (isExcused || t.leaves(r))
}

// leaves reports whether the goal is not about one of the base's failures.
func (t tolerance) leaves(r survey.Residual) bool {
	if t.targets == nil {
		return t.ofWholeBase
	}
	return !isNamedBy(t.isChosen, r, t.candidate)
}

// leavesRevealed does the same for a failure that was hidden on the base. Nobody could name that when
// the targets were chosen, so it goes with them, unless there are none or the project does not enforce it.
func (t tolerance) leavesRevealed(r survey.Residual) bool {
	return t.targets != nil && t.leaves(r) && (len(t.targets.Patterns) == 0 || r.Advice)
}

// isNamed reports whether --tolerate names a residual's file, its test, or a test that it is a case of.
func (t tolerance) isNamed(r survey.Residual) bool {
	return t.byUser(r.Subject) || (r.Path != "" && t.byUser(r.Path)) || (r.Test && t.candidate.IsUnder(r.ID, t.byUser))
}

// shown returns some residuals as the world outside the gate sees them, with those marked that may stay.
func (t tolerance) shown(residuals []survey.Residual) []contracts.Residual {
	public := make([]contracts.Residual, len(residuals))
	for i, r := range residuals {
		public[i] = r.Residual
		public[i].Tolerated = t.allows(r)
	}
	return public
}

// claimOf returns a test for the residuals that are a step's to remove: those that its
// targets name, or else those in the files that it may write. A merge has no scope, and so has none.
func claimOf(scope *contracts.StepScope, candidate survey.Survey) func(survey.Residual) bool {
	if scope == nil {
		return func(survey.Residual) bool { return false }
	}
	if len(scope.Targets) == 0 {
		return func(r survey.Residual) bool {
			return len(scope.Writes) > 0 && r.Path != "" && plan.Covers(scope.Writes, r.Path)
		}
	}
	isNamed := survey.Matching(scope.Targets)
	return func(r survey.Residual) bool { return isNamedBy(isNamed, r, candidate) }
}

// isNamedBy reports whether some targets name a residual's subject, its file, a check that reports it, or a test that it is a case of.
func isNamedBy(targets survey.Matcher, r survey.Residual, candidate survey.Survey) bool {
	names := append([]string{r.Subject, r.Path}, r.Checks...)
	return slices.ContainsFunc(names, targets) || (r.Test && candidate.IsUnder(r.ID, targets))
}
