package gate

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// isHelplessLinter reports whether a linter cannot check the base, so that the goal must do without it.
// If the project's other checks fail in the same way, the fault is the project's, and the linter may work once that is mended.
func isHelplessLinter(linter measured, all []measured) bool {
	if !linter.check.Linter || !linter.isStopped() {
		return false
	}
	others := lists.Only(all, func(m measured) bool {
		return !m.check.Linter && m.check.Dir == linter.check.Dir && m.check.Toolchain == linter.check.Toolchain
	})
	isProjectStopped := len(others) > 0 && lists.All(others, measured.isStopped)
	return !isProjectStopped
}

func (m measured) isStopped() bool { return m.evidence.Dark || m.evidence.Interrupted != "" }

// passedOver returns evidence that charges nothing, and says why the linter was not used.
func passedOver(linter measured) contracts.Evidence {
	var alone survey.Survey
	alone.Add(linter.check, linter.evidence)
	fault, _ := alone.FaultOf(linter.check.ID, "")
	e := contracts.Evidence{Toolchain: linter.evidence.Toolchain, Sandbox: linter.evidence.Sandbox}
	e.Unavailable = "it cannot check the base: " + fault.Cause()
	return e
}

// requestAfterBase returns a check's evidence on a later tree. A linter that could not check the base is not
// run, since it would blame the change for all the old code. One that could, and has since gone missing, has failed.
func requestAfterBase(m contracts.Measurement, base survey.Survey, evidence *supply) (contracts.Evidence, bool) {
	before := base.Run(m.Check.ID)
	if before == nil || !m.Check.Linter {
		return evidence.request(m)
	}
	if before.Unavailable != "" {
		e := contracts.Evidence{Toolchain: before.Toolchain, Sandbox: base.Sandbox}
		e.Unavailable = before.Unavailable
		return e, true
	}
	e, found := evidence.request(m)
	if e.Unavailable != "" && survey.Enforced(*m.Check) {
		lost := contracts.Diagnostic{Class: m.Check.FailureClass, Message: "the check cannot run any more: " + e.Unavailable}
		e.Report = contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{lost}}
	}
	return e, found
}

// lintRule is one rule of one linter.
type lintRule struct{ check, name string }

// unkeptRules is the set of the rules of Floating linters that the base breaks.
// The project's CI accepted the base, so its version of the linter cannot have had those rules.
type unkeptRules map[lintRule]bool

func unkeptRulesOf(base survey.Survey) unkeptRules {
	unkept := unkeptRules{}
	for _, r := range base.Residuals {
		for _, check := range r.Checks {
			if run := base.Run(check); run != nil && run.Check.Floating {
				unkept[lintRule{check, ruleName(r)}] = true
			}
		}
	}
	return unkept
}

// covers reports whether every check that reports a residual does so under an unkept rule.
func (u unkeptRules) covers(r survey.Residual) bool {
	return len(r.Checks) > 0 && lists.All(r.Checks, func(check string) bool { return u[lintRule{check, ruleName(r)}] })
}

func ruleName(r survey.Residual) string {
	name, _, _ := strings.Cut(r.Message, ": ")
	return name
}
