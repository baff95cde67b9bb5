package compare

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Trees is what the gate has gathered on a candidate: the surveys of every tree that bears on it.
// The package gate's comment has a table of them. One that was not needed is empty.
type Trees struct {
	// Standing holds the base and the checkpoint.
	survey.Standing
	Candidate survey.Survey
	// Diff is how the candidate differs from the base.
	Diff contracts.Diff

	// OldTests is the candidate's code with the base's tests, and NewTests is the base's code with the candidate's tests.
	OldTests, NewTests survey.Survey
	// CrossedUnits holds, by check, the units that those two trees ran. An empty list stands for all.
	CrossedUnits map[string][]string
	// OldRules is the candidate under the base's settings, and without its new suppressions.
	OldRules survey.Survey
	// OldSettings is the candidate under the base's settings, with its own suppressions.
	OldSettings survey.Survey
}

// Change returns what the candidate did to a file, which is the zero value if it did nothing.
func (t Trees) Change(path string) contracts.Change {
	byPath := func(c contracts.Change, path string) int { return strings.Compare(c.Path, path) }
	i, found := slices.BinarySearchFunc(t.Diff.Changes, path, byPath)
	if !found {
		return contracts.Change{}
	}
	return t.Diff.Changes[i]
}

// Changed reports whether a file differs between the base and the candidate.
func (t Trees) Changed(path string) bool { return t.Change(path).Path != "" }

// IsFlaky reports whether a test, or one of its cases, is known to be flaky.
func (t Trees) IsFlaky(test string) bool {
	isIt := func(id string) bool { return id == test }
	return slices.ContainsFunc(t.Flaky, func(flaky string) bool { return t.Candidate.IsUnder(flaky, isIt) })
}

// StoppedOnBoth reports whether a required check ran to its end neither on the base nor on the candidate.
func (t Trees) StoppedOnBoth(run *survey.Run) bool {
	before := t.Base.Run(run.Check.ID)
	return run.Check.Required && before != nil && before.Stopped() && run.Stopped()
}

// Vanished returns the diagnostics of the base that were worth mending, and that the candidate does not have.
func (t Trees) Vanished(spec contracts.Spec) []survey.Residual {
	isLeft := survey.IDs(t.Candidate.Residuals)
	isTolerated := survey.Matching(spec.Options.Tolerate)
	return lists.Only(t.Original(), func(r survey.Residual) bool {
		return !r.Test && WorthMending(r, spec) && !isLeft[r.ID] && !isTolerated(r.Subject)
	})
}

// WorthMending reports whether to mend one of the base's residuals is a fix.
// Tidying that the project does not ask for proves nothing of a patch.
func WorthMending(r survey.Residual, spec contracts.Spec) bool {
	return r.Required && (!r.Advice || spec.Patch == "")
}

// WithFlaky returns the trees with some more tests known to be flaky, and with no failure of any flaky test.
func (t Trees) WithFlaky(tests []string, scale survey.Scale) Trees {
	t.Standing = t.Standing.WithFlaky(tests, scale)
	t.Candidate.Residuals = t.Steady(t.Candidate.Residuals)
	t.NewTests.Residuals = t.Steady(t.NewTests.Residuals)
	return t
}
