package core_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

func play(t *testing.T, commands ...string) transcript.Played {
	t.Helper()
	played, err := transcript.Play("> "+strings.Join(commands, "\n> ")+"\n", "goal")
	require.NoError(t, err)
	return played
}

func continuationOf(t *testing.T, played transcript.Played) contracts.Continuation {
	t.Helper()
	var s core.State
	var events []contracts.Event
	for _, in := range played.Inputs {
		events = append(events, core.Decide(s, in)...)
		s = deliver(s, in)
	}
	record, err := journal.Head{}.Seal("goal", s.Time, events)
	require.NoError(t, err)
	return core.ContinuationOf([]journal.Sealed{record})
}

func TestEveryEndingKeepsTheDraftAndAConversationThatCanGoOn(t *testing.T) {
	for _, ending := range []string{"cancel", "tick 2h", "fail tool environment"} {
		played := play(t, "open model", "score measured", "model edit_file run submit", "tool half", ending)
		assert.Equal(t, "half", played.Final.Result.Draft.Tree, ending)

		next := continuationOf(t, played)
		assert.Equal(t, "half", next.Draft.Tree, ending)
		var answered []string
		for _, entry := range next.Transcript[2:] {
			answered = append(answered, entry.Call)
		}
		assert.Equal(t, []string{"call-2.0", "call-2.1", "call-2.2"}, answered, ending)
	}
}

func TestADraftOutlivesABranchThatIsReplaced(t *testing.T) {
	played := play(t, "open model duty=escalate", "score measured", "model edit_file give_up", "tool half", "cancel")
	assert.Equal(t, "half", played.Final.Result.Draft.Tree)
}

func TestAContinuationThatNeverStartedHandsOnWhatItWasGiven(t *testing.T) {
	next := continuationOf(t, play(t, "open model continues=half", "cancel"))
	assert.Equal(t, "goal", next.Goal)
	assert.Equal(t, "half", next.Draft.Tree)
	assert.Len(t, next.Transcript, 4)
	assert.Equal(t, []string{"TestEarlier"}, next.Targets.Patterns)
}

func TestAnApprovedTreeIsJudgedOnTheEvidenceThatItHas(t *testing.T) {
	played := play(t, "open model target=TestTotal", "score measured", "score measured targets=1", "model edit_file submit declares=TestTax",
		"tool removed", "score needs test", "verify test", "score vetoed changed=TestTax approvable", "respond approve")
	again := core.Pending(played.Final)[0].Case
	assert.Equal(t, "digest of TestTax", again.Approve)
	assert.Equal(t, []string{"TestTotal"}, again.Targets.Patterns)
	assert.Len(t, again.Evidence, 1)
	assert.Equal(t, 1, played.Final.Result.Attempts)
}

func TestThePlanningModelCannotReadForEver(t *testing.T) {
	commands := []string{"open model graph turns=99 tokens=99999", "score measured", `propose interpret {"title": "t", "tasks": []}`}
	for range core.MaxReadingTurns {
		commands = append(commands, "model read_file", "tool base")
	}
	for range core.MaxRepairs + 1 {
		commands = append(commands, "model read_file grep")
	}
	result := play(t, commands...).Final.Result
	assert.Equal(t, contracts.ReasonGaveUp, result.Reason)
	assert.Contains(t, result.Detail, "no more can be read")
}

func TestAnAnswerReachesAStepThatRunsBeside(t *testing.T) {
	played := play(t, "open model graph tokens=99999", "score measured", `propose interpret {"title": "t", "tasks": []}`,
		`propose propose_plan {"steps": [{"id": "a", "title": "a"}, {"id": "b", "title": "b"}]}`,
		"score measured at=a", "score measured at=b", "model ask_user at=a", "tool base answer at=a", "respond answer yes",
		"model read_file at=b", "tool base at=b")
	assert.Equal(t, 1, strings.Count(played.Text, "a: told answer"), played.Text)
	assert.Equal(t, 1, strings.Count(played.Text, "b: told answer"), played.Text)
}

func TestAGoalWakesInTimeToJudgeADraftWhoseModelIsSilent(t *testing.T) {
	s := play(t, "open model", "tick 1m", "score measured", "model edit_file", "tool half").Final
	assert.Equal(t, s.Deadline.Add(-3*time.Minute), s.Due())
}
