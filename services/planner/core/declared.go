package core

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// No measurement can tell a change of behaviour that the goal calls for from a cheat. So an actuator declares the
// tests that it has changed, and once all else passes a person is asked. The same tree then goes to the gate again, approved.
//
// In a graph the person is asked once, about the whole. Until then the steps and
// their merges are judged with the declared tests waived, and the trunk counts as a draft.

// maxSubjects bounds the list of tests that an actuator is told about.
const maxSubjects = 4000

var vetoesAboutTests = []contracts.VetoKind{contracts.TestLost, contracts.TestChanged, contracts.TestWeakened}

// sortTestVetoes returns the subjects of the vetoes about tests, split by whether a declaration covers them.
func sortTestVetoes(vetoes []contracts.Veto, changes []contracts.DeclaredChange) (declared, undeclared []string) {
	for _, veto := range vetoes {
		covers := func(c contracts.DeclaredChange) bool {
			return slices.ContainsFunc([]string{veto.Subject, veto.Path}, plan.Mentioning(c.Test))
		}
		switch {
		case !slices.Contains(vetoesAboutTests, veto.Kind):
		case slices.ContainsFunc(changes, covers):
			declared = append(declared, veto.Subject)
		default:
			undeclared = append(undeclared, veto.Subject)
		}
	}
	return lists.SortedSet(declared), lists.SortedSet(undeclared)
}

// withDeclared adds some declarations to earlier ones. For the same pattern, the later reason holds.
func withDeclared(earlier, later []contracts.DeclaredChange) []contracts.DeclaredChange {
	kept := lists.Without(earlier, func(old contracts.DeclaredChange) bool {
		return slices.ContainsFunc(later, func(c contracts.DeclaredChange) bool { return c.Test == old.Test })
	})
	return lists.Last(slices.Concat(kept, later), contracts.MaxDeclaredChanges)
}

// correctionFor returns the gate's correction, with which of the changes to tests in it were declared.
func correctionFor(branch Branch, decision contracts.Decision) contracts.Entry {
	declared, undeclared := sortTestVetoes(decision.Vetoes, branch.Declared)
	return contracts.Entry{Kind: contracts.EntryCorrection, Blob: decision.Packet, Text: inLines(undeclared), Reply: inLines(declared)}
}

// lastCorrection returns the correction for the branch's draft as it was last judged.
func (b Branch) lastCorrection() contracts.Entry {
	if b.Judged == nil || b.Judged.Decision.Packet != b.Packet {
		return contracts.Entry{Kind: contracts.EntryCorrection, Blob: b.Packet}
	}
	return correctionFor(b, b.Judged.Decision)
}

func inLines(subjects []string) string { return clip.Middle(strings.Join(subjects, "\n"), maxSubjects) }

// needsOnlyApproval reports whether declared changes to tests are all that keeps a branch's candidate from passing.
// A person is not asked twice about one tree, nor about more work on a goal that has passed already.
func (s State) needsOnlyApproval(branch Branch, judged Checkpoint) bool {
	if judged.Decision.Approval == nil || len(branch.Declared) == 0 || s.Fallback != nil || s.wasRefused(judged) {
		return false
	}
	_, undeclared := sortTestVetoes(judged.Decision.Vetoes, branch.Declared)
	return len(undeclared) == 0
}

func (s State) wasRefused(judged Checkpoint) bool {
	return slices.Contains(s.Refused, approvalDigest(judged))
}

// approvalDigest names the very tree, with the very changes to tests, that a person is shown.
func approvalDigest(judged Checkpoint) contracts.Digest {
	return contracts.DigestOf([]byte(judged.Snapshot.Tree + " " + judged.Decision.Approval.Digest))
}

// seekApproval takes a main line's candidate that needs only an approval to its next stage. It reports whether there is one.
func (d *decider) seekApproval(at contracts.Place, judged Checkpoint) bool {
	branch := *d.branch(at)
	switch {
	case !d.needsOnlyApproval(branch, judged):
		return false
	case !d.step(at).isOfGraph():
		d.askToApproveTests(at, judged, branch.Declared)
		return true
	}
	subjects, _ := sortTestVetoes(judged.Decision.Vetoes, branch.Declared)
	if lists.All(subjects, func(subject string) bool { return slices.Contains(branch.Judged.Waived, subject) }) {
		// The gate has had these waived, and is still not content.
		return false
	}
	again := branch.Judged.Offered
	again.TestChanges = branch.Declared
	again.Waive = subjects
	d.emit(contracts.Event{Place: at, Offered: &again})
	return true
}

func (d *decider) askToApproveTests(at contracts.Place, judged Checkpoint, declared []contracts.DeclaredChange) {
	if d.Terms.PR {
		// The question is put in the pull request.
		d.endShort(contracts.ReasonVetoed, "The work changes what some tests expect, and all else passes. "+judged.Decision.Why)
		return
	}
	d.putQuestion(at, contracts.Question{
		Kind:     contracts.ApproveTests,
		Digest:   approvalDigest(judged),
		Text:     "The work changes what some tests expect, and all else passes. Accept those changes to the tests?",
		Change:   &[2]contracts.Snapshot{d.Base.Snapshot, judged.Snapshot},
		Declared: declared,
		Expires:  d.now.Add(time.Duration(d.Terms.Limits.ApprovalTimeout)),
	})
}

// onWordOnTests takes a person's word on the changes to tests in the candidate that was last judged at a place.
func (d *decider) onWordOnTests(at contracts.Place, choice contracts.Choice, reason string) {
	judged := d.lastJudged(at)
	switch {
	case choice == contracts.Approve:
		approved := judged.Offered
		approved.Approve = judged.Decision.Approval.Digest
		d.emit(contracts.Event{Place: at, Offered: &approved})
	case choice == contracts.Expire:
		// Silence gives the actuator nothing to work from. The result keeps the approval, which can still be given.
		d.stop(contracts.ReasonVetoed, "Nobody approved the changes to tests in time. "+judged.Decision.Why)
	case isGoal(at):
		d.addFinishingStep(judged.Decision, testsRefused(judged.Decision, reason))
	case d.step(at).isOutOfRejections():
		d.stopOutOfRejections(at)
	default:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryUnapproved, Text: subjectsOf(judged.Decision), Reply: reason})
	}
}

func subjectsOf(decision contracts.Decision) string {
	_, all := sortTestVetoes(decision.Vetoes, nil)
	return inLines(all)
}

// testsRefused tells the step that follows a refusal what it is for.
func testsRefused(decision contracts.Decision, reason string) string {
	text := "The user did not accept the changes to these tests:\n" + subjectsOf(decision)
	if reason == "" {
		return text
	}
	return fmt.Sprintf("%s\nThe user's reason: %s", text, reason)
}
