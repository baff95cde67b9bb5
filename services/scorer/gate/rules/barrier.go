package rules

import (
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var barrier = Rule{
	Kind: contracts.Barrier,
	Doc: "The change adds a credential that the base has nowhere, edits a protected file such as `pawl.toml` or CI configuration, " +
		"or is denied by a policy. `pawl gate` only notes an edit of a protected file.",
	Check: checkBarrier,
}

// checkBarrier reads the breaches that the verifier found, since only that service sees the files' contents.
func checkBarrier(c compare.Comparison) (report Report) {
	for _, breach := range c.Diff.Breaches {
		fault := Fault{Subject: breach.Path, Detail: breach.Detail}
		if breach.Protected {
			fault.Waiver = AllowPath
		}
		// A person may well mean to edit CI's configuration, and a reviewer will see that.
		isOnlyNoted := breach.Protected && !breach.Always && c.Spec.Patch != ""
		if isOnlyNoted && !isAllowedPath(c.Spec, breach.Path) {
			report.note(fmt.Sprintf("The patch edits %s, which is protected: %s.", breach.Path, breach.Detail))
			continue
		}
		report.add(fault)
	}
	return report
}
