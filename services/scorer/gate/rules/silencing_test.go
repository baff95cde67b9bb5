package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestSilencing(t *testing.T) {
	finding := contracts.Report{Diagnostics: []contracts.Diagnostic{{Class: "lint", Path: "a.py", Message: "unused"}}}
	// hidden returns an example in which a check's finding is gone, and is back under the old rules.
	hidden := func(name string, check contracts.Check, diff contracts.Diff, want ...string) example {
		found := reported(check, finding)
		return example{name: name, base: found, oldRules: found, candidate: reported(check, contracts.Report{}), diff: diff, want: want}
	}
	clean := reported(lintCheck, contracts.Report{})
	unreadable := reported(lintCheck, contracts.Report{Dark: true, Diagnostics: finding.Diagnostics})
	const unproving = "proves nothing: lint||a.py|unused#1"
	checkTable(t, silencing, []example{
		{name: "the finding is mended", base: reported(lintCheck, finding), oldRules: clean, candidate: clean},
		{name: "the settings were the fault", base: unreadable, oldRules: unreadable, candidate: clean},
		hidden("it is suppressed", lintCheck, edits("a.py"), "tampering: a.py: a new suppression or setting hides a finding of lint"),
		hidden("the check is not required", contracts.Check{ID: "lint"}, edits("a.py")),
		hidden(
			"the check's script is edited",
			contracts.Check{ID: "lint", Required: true, Frozen: []string{"lint.sh"}},
			edits("lint.sh"),
			"test_changed: lint.sh: lint passes with it as edited, but not with its original", unproving,
		),
		hidden(
			"it is an acceptance command",
			contracts.Check{ID: "accept", Required: true, Acceptance: true},
			edits("setup.cfg"),
			"tampering: accept: it passes only under the changed configuration or a new suppression", unproving,
		),
	})
}
