package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

const digestLength = 16

// approvalOf returns what a person would accept by lifting some vetoes about tests. It returns nil if there are none.
//
// Its digest covers the edits behind those vetoes, and nothing of the code or of the lines that they are on.
// For a test that is lost with no edit, as when the code makes it skip itself, the digest covers its name.
func approvalOf(trees compare.Trees, vetoes []contracts.Veto) *contracts.Approval {
	if len(vetoes) == 0 {
		return nil
	}
	var changes, others []contracts.TestChange
	var prints []string
	for _, veto := range vetoes {
		edits := editsBehind(trees, veto)
		if len(edits) == 0 {
			prints = append(prints, veto.Subject)
			changes = append(changes, changeWithoutEdit(trees, veto))
		}
		for i, e := range edits {
			switch {
			case i == 0:
				changes = append(changes, changeOf(veto.Kind, veto.Subject, e))
			case !slices.Contains(prints, string(e.Print)):
				others = append(others, changeOf(veto.Kind, cmp.Or(e.Was.Path, e.Is.Path), e))
			}
			prints = append(prints, string(e.Print))
		}
	}
	digest := contracts.DigestOf([]byte(strings.Join(lists.SortedSet(prints), "\n")))
	approval := &contracts.Approval{Digest: digest.Hex()[:digestLength], Changes: slices.Concat(changes, others)}
	return approval.Fitted()
}

// editsBehind returns the edits that a veto may be about, with the most likely first.
func editsBehind(trees compare.Trees, veto contracts.Veto) compare.Edits {
	edits := trees.EditsOf(veto.Subject)
	original := trees.OriginalOf(veto.Subject)
	if original.ID == "" {
		edits = editsOfFileOrUnit(trees, veto.Subject)
	}
	slices.SortStableFunc(edits, func(a, b contracts.TestEdit) int {
		return cmp.Or(rankOf(a)-rankOf(b), distanceOf(a, original)-distanceOf(b, original))
	})
	return edits
}

// distanceOf is 0 for an edit around a test's own line, 1 for another in its file, and 2 for any other.
func distanceOf(e contracts.TestEdit, test contracts.Test) int {
	switch {
	case test.Path == "" || e.Was.Path != test.Path:
		return 2
	case e.Was.Line <= test.Line && test.Line <= e.Was.LastLine:
		return 0
	default:
		return 1
	}
}

// editsOfFileOrUnit returns the edits of a file, or of a unit's files. For anything else, such as a whole check, it returns them all.
func editsOfFileOrUnit(trees compare.Trees, subject string) compare.Edits {
	files := []string{subject}
	for _, run := range slices.Concat(trees.OldTests.Checks, trees.Candidate.Checks) {
		unit, _ := run.Unit(subject)
		files = append(files, unit.Files...)
	}
	edits := lists.Only(trees.Diff.Edits, func(e contracts.TestEdit) bool {
		return slices.Contains(files, e.Was.Path) || slices.Contains(files, e.Is.Path)
	})
	if len(edits) == 0 {
		return slices.Clone(trees.Diff.Edits)
	}
	return edits
}

// rankOf puts the edits that can change an expectation first, and of those a test's own.
func rankOf(e contracts.TestEdit) int {
	parts := []contracts.TestPart{contracts.OfTest, contracts.OfHelper, contracts.OfData, contracts.OfSettings}
	rank := slices.Index(parts, e.Of)
	if e.Of.IsCode() && e.Kind != contracts.EditRewritten {
		rank += len(parts)
	}
	return rank
}

func changeOf(kind contracts.VetoKind, subject string, e contracts.TestEdit) contracts.TestChange {
	place := cmp.Or(e.Is, e.Was)
	return contracts.TestChange{
		Kind:    kind,
		Subject: clip.Line(subject, survey.MaxSubject),
		Before:  e.Before,
		After:   e.After,
		Path:    place.Path,
		Line:    place.Line,
	}
}

// changeWithoutEdit describes a test whose own text is as it was.
func changeWithoutEdit(trees compare.Trees, veto contracts.Veto) contracts.TestChange {
	before := "It ran."
	if trees.Checkpoint.Failed(veto.Subject) {
		before = "It ran, and failed."
	}
	return contracts.TestChange{
		Kind:    veto.Kind,
		Subject: clip.Line(veto.Subject, survey.MaxSubject),
		Before:  before,
		After:   "Now " + sentence(veto.Detail),
		Path:    veto.Path,
		Line:    veto.Line,
	}
}
