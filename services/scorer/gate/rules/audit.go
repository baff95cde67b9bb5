package rules

import (
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var audit = Rule{
	Kind:  contracts.Tampering,
	Doc:   "The domain's own audit objects to what the checks saw, as when a manuscript drops a citation. The domain chooses the kind.",
	Check: checkAudit,
}

func checkAudit(c compare.Comparison) (report Report) {
	for _, veto := range c.Audit.Vetoes {
		veto.Detail = clip.Middle(veto.Detail, survey.MaxMessage)
		report.Vetoes = append(report.Vetoes, veto)
	}
	report.Notes = c.Audit.Notes
	return report
}
