package gate

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/rules"
)

// examination is what the first three stages make of a candidate.
type examination struct {
	// isGathered says that the checks have run on every tree. The trials may still be out.
	isGathered bool
	trees      compare.Trees
	rules      rules.Result
	// approval would lift the vetoes about tests, and ifApproved is what would then be left. It is nil if there are none.
	approval   *contracts.Approval
	ifApproved rules.Result
	// unconfirmed lists what the change asserts and no check can confirm, by the domain's audit.
	unconfirmed []string
}

// examine gathers a candidate's trees, compares them, and applies the rules.
func examine(c Case, evidence *supply) (examination, error) {
	trees := gather(c, evidence)
	if evidence.isShort() {
		return examination{}, nil
	}
	if err := checkComparable(c.Goal, trees); err != nil {
		return examination{}, err
	}

	comparison := compare.Of(c.Spec, trees)
	comparison.Audit = auditOf(c, trees)
	if c.Opinion != nil {
		comparison.Objection = c.Opinion.Objection
	}
	comparison.CanPlantFaults = map[string]bool{}
	for _, run := range trees.Candidate.Checks {
		comparison.CanPlantFaults[run.Check.ID] = c.takesFaults(run)
	}
	first := rules.Apply(rules.FirstRun, comparison)

	var trials compare.Trials
	if first.IsApprovable() {
		trials = gatherTrials(c, trees, evidence)
	}
	comparison = comparison.After(trials)
	found := first.Plus(rules.Apply(rules.AfterTrials, comparison))

	e := examination{isGathered: true, trees: comparison.Trees, rules: found, unconfirmed: comparison.Audit.Unconfirmed}
	e.approval = approvalOf(comparison.Trees, found.Approvable)
	e.ifApproved = found.Approved(comparison)
	if e.approval != nil && strings.EqualFold(e.approval.Digest, c.Spec.Options.Approve) {
		e.rules = e.ifApproved
		e.approval = nil
	}
	return e, nil
}

// auditOf asks the domain for its own word on what the checks saw.
func auditOf(c Case, trees compare.Trees) domain.Audit {
	if c.Domain.Audit == nil {
		return domain.Audit{}
	}
	gone := toleranceOf(c.Goal, c.isPartial(), trees).shown(trees.Vanished(c.Spec))
	return c.Domain.Audit(domain.Comparison{Base: trees.Base.Marks, Candidate: trees.Candidate.Marks, Gone: gone})
}
