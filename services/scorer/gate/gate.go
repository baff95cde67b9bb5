// Package gate decides what becomes of a candidate. It is a pure function of
// evidence: it reads no clock, draws no random number and does no I/O.
//
// # Stages
//
// Judge takes a candidate through five stages. Each passes a value to the next.
//
//	gather   evidence → compare.Trees          gather.go, and later trials.go
//	compare  Trees → compare.Comparison        package compare
//	rules    Comparison → rules.Result         package rules, with one file for each veto
//	decide   Trees and Result → decision       decide.go, with targets.go and blindness.go
//	account  decision → Ruling                 account.go, with proof.go and packet.go
//
// The gate runs nothing itself. If it lacks some evidence, its Ruling lists what it Needs. The planner
// has that measured, and puts the same case again with more evidence, until there is a decision.
//
// # Trees
//
// Most of what the gate knows comes from running the same checks on several trees:
//
//	Tree        Code       Tests      Settings   Shows
//	Base        base       base       base       what was wrong before any work
//	Checkpoint  the best tree accepted so far    what a candidate must not break
//	Candidate   candidate  candidate  candidate  what is wrong now
//	OldTests    candidate  base       base       whether the original tests still pass
//	NewTests    base       candidate  candidate  which new tests fail without the change, and so witness it
//	OldRules    candidate  candidate  base       whether a finding was mended, or only silenced
//
// Suppose that a patch mends Total and also edits TestTotal. If the original TestTotal fails in OldTests,
// the edit is what made it pass, and the patch is vetoed. If it passes there, and the edited one fails
// in NewTests, then that test witnesses the fix, and the patch is verified.
package gate

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Goal is what stays the same while one goal, or one step of it, is worked on.
type Goal struct {
	Spec contracts.Spec
	// Domain is asked only through its pure hooks.
	Domain domain.Domain
	// Scope is set for the work of a step of a graph.
	Scope *contracts.StepScope
	// Targets is set once it is settled which of the base's failures the goal is about.
	Targets *contracts.Targets
}

// Case is a tree to judge, with all that is known so far. It is a contracts.Case with its blobs loaded.
type Case struct {
	Goal
	Purpose   contracts.Purpose
	Candidate contracts.Snapshot
	// Standing is empty for the baseline.
	Standing survey.Standing
	// Evidence is keyed by Measurement.Key.
	Evidence map[string]contracts.Evidence
	Tried    []contracts.Attempt
	// Adjudicate says that a candidate is accepted only with an Opinion that has no objection.
	Adjudicate bool
	Opinion    *contracts.Opinion
	Summary    string
	// Alone is the standing of the step that is being merged, and Conflicts is what the merge could not join.
	Alone     survey.Standing
	Conflicts []string
}

// Ruling is either what the gate still needs, or a decision. It is a contracts.Ruling with its blobs yet to be stored.
type Ruling struct {
	Needs []contracts.Measurement
	// Review is the patch on which an opinion is needed.
	Review   contracts.Digest
	Decision contracts.Decision
	Packet   contracts.Packet
	// Standing is set for a tree that work can go on from.
	Standing *survey.Standing
}

// Judge rules on a case. It returns a *contracts.Failure if the evidence shows that nothing can be decided.
func Judge(c Case) (Ruling, error) {
	evidence := &supply{have: c.Evidence, shards: c.Spec.Options.Shards}
	d, err := decideFor(c, evidence)
	if evidence.isShort() {
		return Ruling{Needs: evidence.needs()}, nil
	}
	if err != nil {
		return Ruling{}, err
	}
	needsOpinion := c.Adjudicate && c.Opinion == nil && d.verdict.Accepted() && len(d.Diff.Changes) > 0
	if needsOpinion {
		return Ruling{Review: d.Diff.Patch}, nil
	}
	return account(c, d), nil
}

// decideFor takes a case through the stages that its purpose calls for. What it returns means nothing once the supply is short.
func decideFor(c Case, evidence *supply) (decision, error) {
	switch c.Purpose {
	case contracts.ForBaseline:
		return decideBaseline(c, evidence)
	case contracts.ForPreview:
		return decidePreview(c, evidence)
	case contracts.ForStep:
		return decideShare(c)
	case contracts.ForMerge:
		return decideMerge(c, evidence)
	case contracts.ForGate:
		return decideCandidate(c, evidence)
	}
	return decision{}, environment("the gate knows no purpose %q", c.Purpose)
}

func (g Goal) scale() survey.Scale { return survey.Scale(g.Spec.Energy) }

func (g Goal) baseTree() contracts.Snapshot { return *g.Spec.Workspace.Snapshot }

// isPatch reports whether the goal is to judge a change that somebody brings, as in pawl gate.
func (g Goal) isPatch() bool { return g.Spec.Patch != "" }

func (g Goal) hasAcceptance() bool {
	return slices.ContainsFunc(g.Spec.Checks, func(c contracts.Check) bool { return c.Acceptance })
}

// onlyFixersAct reports whether nothing reads the goal, so that what the checks find is all that it is about.
func (g Goal) onlyFixersAct() bool {
	return !g.isPatch() && g.Spec.Options.Model == "" && g.Spec.Options.Agent == ""
}

// isPartial reports whether the tree answers for only a part of the goal.
func (c Case) isPartial() bool {
	return c.Purpose == contracts.ForMerge || (c.Scope != nil && !slices.Contains(c.Scope.Targets, "*"))
}

// environment returns an error that ends the goal, and that is no fault of the candidate's.
func environment(format string, args ...any) error {
	return contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf(format, args...))
}
