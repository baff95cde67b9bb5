package gate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// newlyPassing is one check's fixes and witnesses, with what was seen when they ran by themselves.
type newlyPassing struct {
	tests  []contracts.Test
	report contracts.Report
	seen   sightings
}

// passedAgain reports whether every test passed in that run. One that did not may have stopped short of the changed code.
func (n newlyPassing) passedAgain() bool {
	passed := map[string]bool{}
	for _, t := range n.report.Tests {
		passed[t.ID] = t.Status == contracts.Passed
	}
	return len(n.tests) <= maxNamed && lists.All(n.tests, func(t contracts.Test) bool { return passed[t.ID] })
}

// findIdle returns the tests that cannot owe their passing to a change of production code, and a note for the result.
// Wherever coverage may have overlooked the reason, the tests keep their credit.
func findIdle(c Case, trees compare.Trees, n newlyPassing) (idle []string, note string) {
	if n.seen.has(lineRun) {
		return nil, ""
	}
	var ids, unseen []string
	for _, t := range n.tests {
		ids = append(ids, t.ID)
	}
	hasMissed := n.seen.has(lineMissed)
	for _, change := range trees.Diff.Changes {
		// New code brings imports and empty files with it. Only where there is no such code can they be the change itself.
		if isBeyondCoverage(c, change, n.seen) || (!hasMissed && onlyRewires(change)) {
			unseen = append(unseen, change.Path)
		}
	}

	switch {
	case len(unseen) > 0:
		return nil, fmt.Sprintf("Coverage cannot see the change to %s, so it is not known whether %s ran it.", someOf(unseen), someOf(ids))
	case !hasMissed:
		// A test that failed on the base can be mended without a change to any code.
		idle = lists.Without(ids, trees.Base.Failed)
		if len(idle) == 0 {
			return nil, ""
		}
		return idle, fmt.Sprintf("No production code has changed, so nothing is proved by %s.", someOf(idle))
	case !n.passedAgain():
		return nil, fmt.Sprintf("It could not be measured whether %s ran the changed code.", someOf(ids))
	default:
		return ids, fmt.Sprintf("Nothing is proved by %s, which ran none of the changed code.", someOf(ids))
	}
}

// isBeyondCoverage reports whether a file has a change that could make a test pass without any changed line being seen to run.
func isBeyondCoverage(c Case, change contracts.Change, seen sightings) bool {
	if !change.Source {
		isManifest := c.Domain.Suite.Risky != nil && c.Domain.Suite.Risky(change.Path)
		isTestData := change.Tests && !change.Rules
		return isManifest || (!isTestData && !isProse(change.Path))
	}
	losesDeclaration := len(change.Removed) > 0 && len(change.Beside) > 0
	if losesDeclaration || (change.Deleted && !change.Tests) {
		return true
	}
	return slices.ContainsFunc(linesAndBeside(change), func(line int) bool { return seen[change.Path][line] < lineMissed })
}

// onlyRewires reports whether a change to production code has no line to show for it: it is in the imports, or the file is empty.
func onlyRewires(change contracts.Change) bool {
	// A file with nothing but new comments is Reimported too.
	hasOtherImports := change.Reimported && !change.Cosmetic
	return change.Source && !change.Tests && (hasOtherImports || change.Added || len(change.Removed) > 0)
}

var (
	proseExtensions = []string{".md", ".mdx", ".markdown", ".rst", ".adoc"}
	proseNames      = []string{"readme", "changelog", "changes", "history", "news", "license", "notice", "authors", "contributors"}
	proseFolders    = []string{"doc", "docs", ".github", ".changeset", "changelog", "changelog.d", "changes", "news", "newsfragments"}
)

// isProse reports whether a file is only for people to read. Markdown that lies among the code may well be a template.
func isProse(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	isMarkup := slices.Contains(proseExtensions, extension)
	if !isMarkup && extension != ".txt" && extension != "" {
		return false
	}
	folders := strings.Split(path.Dir(name), "/")
	isAmongProse := slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(proseFolders, folder) })
	hasProseName := slices.Contains(proseNames, strings.TrimSuffix(path.Base(name), extension))
	return isAmongProse || hasProseName || (isMarkup && path.Dir(name) == ".")
}

// someOf names the first few of a list, and counts the others.
func someOf(names []string) string {
	const shown = 3
	text := strings.Join(lists.First(names, shown), ", ")
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}
