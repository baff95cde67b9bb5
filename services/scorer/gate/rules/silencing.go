package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var silencing = Rule{
	Kind: contracts.Tampering,
	Doc: "A finding of a required check is gone only because of a new suppression or setting. " +
		"If it is gone because a frozen script was edited, the veto is `test_changed`.",
	Check: checkSilencing,
}

func checkSilencing(c compare.Comparison) (report Report) {
	isThereUnderOldRules := survey.IDs(c.OldRules.Residuals)
	for _, gone := range c.Vanished(c.Spec) {
		if !isThereUnderOldRules[gone.ID] {
			continue
		}
		check := c.Candidate.Run(gone.Sensor).Check
		editedScripts := lists.Only(check.Frozen, c.Changed)
		switch {
		case len(editedScripts) > 0:
			report.withholdProof(gone.ID)
			for _, script := range editedScripts {
				detail := check.ID + " passes with it as edited, but not with its original"
				report.add(Fault{Kind: contracts.TestChanged, Subject: script, Detail: detail, Waiver: AllowTestChange})
			}
		case check.Acceptance:
			report.withholdProof(gone.ID)
			report.accuseTest(check.ID, "it passes only under the changed configuration or a new suppression")
		case c.Base.Run(gone.Sensor).Dark:
			// The fault was in the settings themselves, and to change them is its repair.
		default:
			report.add(Fault{Subject: gone.Subject, Detail: "a new suppression or setting hides a finding of " + check.ID})
		}
	}
	return report
}
