package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// losing returns a scene in which the candidate has lost the last of three tests, by an edit with some print.
func losing(edit contracts.Digest) scene {
	file := contracts.Span{Path: "a_test"}
	return scene{
		base:      reports{"test": suite(3, 0)},
		candidate: reports{"test": suite(2, 0)},
		diff: contracts.Diff{
			Changes: []contracts.Change{{Path: file.Path, Tests: true}},
			Edits: []contracts.TestEdit{
				{Kind: contracts.EditRewritten, Of: contracts.OfTest, Was: file, Users: []contracts.Span{file}, Before: "assert 42", Print: edit},
			},
		},
	}
}

func TestAnApprovalLiftsExactlyTheChangesThatItCovers(t *testing.T) {
	s := losing("one edit")
	refused := s.decide(t)
	require.Equal(t, contracts.Vetoed, refused.Verdict)
	require.NotNil(t, refused.Approval)
	shown := contracts.TestChange{Kind: contracts.TestLost, Subject: "t2", Before: "assert 42", Path: "a_test"}
	assert.Equal(t, []contracts.TestChange{shown}, refused.Approval.Changes)

	s.options.Approve = refused.Approval.Digest
	s.diff.Changes = append(s.diff.Changes, contracts.Change{Path: "more_code"})
	approved := s.decide(t)
	require.Equal(t, contracts.Unproven, approved.Outcome)
	assert.Equal(t, []string{"test_lost: t2"}, approved.Account.Waivers)

	further := losing("a further edit")
	further.options.Approve = refused.Approval.Digest
	again := further.decide(t)
	assert.Equal(t, contracts.Vetoed, again.Verdict)
	assert.NotEqual(t, refused.Approval.Digest, again.Approval.Digest)
	assert.Contains(t, again.Why, "These are not the changes to tests that --approve")
}

func TestNoApprovalIsOfferedWhileAnythingElseIsWrong(t *testing.T) {
	regressed := losing("one edit")
	regressed.candidate = reports{"test": suite(1, 1)}
	assert.Nil(t, regressed.decide(t).Approval)

	linted := losing("one edit")
	linted.checks = []contracts.Check{testCheck, lintCheck}
	linted.candidate["lint"] = contracts.Report{Diagnostics: []contracts.Diagnostic{{Class: "lint", Path: "a", Message: "unused"}}}
	assert.Nil(t, linted.decide(t).Approval)
}

func TestManyVetoesOfOneKindHideNoOther(t *testing.T) {
	s := scene{base: reports{"test": suite(90, 0)}, candidate: reports{"test": suite(2, 1)}}
	var kinds []contracts.VetoKind
	for _, veto := range s.decide(t).Vetoes {
		kinds = append(kinds, veto.Kind)
	}
	assert.Equal(t, []contracts.VetoKind{contracts.Regression, contracts.TestLost}, lists.SortedSet(kinds))
}

func TestAnApprovalShowsATestsOwnEditFirst(t *testing.T) {
	s := losing("own")
	s.base["test"].Tests[2].Line = 20
	own := s.diff.Edits[0]
	own.Was = contracts.Span{Path: "a_test", Line: 20, LastLine: 22}
	neighbour := own
	neighbour.Was = contracts.Span{Path: "a_test", Line: 10, LastLine: 12}
	neighbour.Before = "a neighbour"
	stranger := own
	stranger.Was.Path = "b_test"
	stranger.Before = "a stranger"
	s.diff.Edits = []contracts.TestEdit{stranger, neighbour, own}

	approval := s.decide(t).Approval
	require.NotNil(t, approval)
	assert.Equal(t, own.Before, approval.Changes[0].Before)
}
