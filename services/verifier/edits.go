package verifier

import (
	"path"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// editsOf says what a change did to the tests. The domain reads what it can as code, and any other file is compared by its lines.
// The two maps hold each file that would differ with the base's tests, or with its rules.
func editsOf(
	goal catalog.Goal, base, candidate domain.Files, changes []contracts.Change, oldTests, oldRules map[string][]byte,
) (edits []contracts.TestEdit) {
	var read []string
	if goal.Domain.Edits != nil {
		edits, read = goal.Domain.Edits(base, candidate, changes)
	}
	for _, change := range changes {
		isFrozen := slices.ContainsFunc(goal.Spec.Checks, func(c contracts.Check) bool { return slices.Contains(c.Frozen, change.Path) })
		original, isGrafted := oldTests[change.Path]
		if !isGrafted && !change.Source {
			// In source code, the rules are only its suppressions.
			original, isGrafted = oldRules[change.Path]
		}
		isNewData := change.Added && !change.Rules
		if slices.Contains(read, change.Path) || (!isFrozen && (!isGrafted || isNewData)) {
			continue
		}
		if isFrozen {
			original = []byte(base.Text(change.Path))
		}
		e := domain.EditOfText(change.Path, string(original), candidate.Text(change.Path))
		e.Users = []contracts.Span{{Path: folderOfUsers(change.Path)}}
		if slices.Contains([]string{".md", ".rst"}, path.Ext(change.Path)) {
			e.Dropped = nil
		}
		if change.Rules || isFrozen {
			e.Dropped = nil
			e.Of = contracts.OfSettings
			e.Kind = contracts.EditRewritten
			e.Users = []contracts.Span{{Path: "."}}
			// A graft may write a manifest out anew, and a person should see only the lines that the change has edited.
			shown := domain.EditOfText(change.Path, base.Text(change.Path), candidate.Text(change.Path))
			e.Is = shown.Is
			e.Before = shown.Before
			e.After = shown.After
		}
		edits = append(edits, e)
	}
	return edits
}

// ownData matches a path whose first group is the folder of the only tests that a runner or a toolchain gives the file to.
var ownData = regexp.MustCompile(`^(.*?)/(?:testdata|__snapshots__)/`)

// folderOfUsers returns the folder whose tests may read a file of data.
func folderOfUsers(name string) string {
	if found := ownData.FindStringSubmatch(name); found != nil {
		return path.Clean(found[1])
	}
	return "."
}
