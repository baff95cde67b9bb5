package dashboard

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	mainLine  = contracts.Place{Step: "s", Branch: 1}
	otherLine = contracts.Place{Step: "s", Branch: 2}
)

func engaged(at contracts.Place, actuator contracts.Actuator) contracts.Event {
	return contracts.Event{Place: at, Engaged: &contracts.Engaged{Actuator: actuator, Draft: baseTree}}
}

func thought(at contracts.Place, tools ...string) contracts.Event {
	t := &contracts.Thought{Message: "sha256:1"}
	for _, tool := range tools {
		t.Calls = append(t.Calls, contracts.Intent{Tool: tool})
	}
	return contracts.Event{Place: at, Thought: t}
}

func acted(at contracts.Place, tree string) contracts.Event {
	return contracts.Event{Place: at, Request: 1, Acted: &contracts.Effect{Draft: contracts.Snapshot{Tree: tree}}}
}

func answered(at contracts.Place) contracts.Event {
	return contracts.Event{Place: at, Told: &contracts.Entry{Kind: contracts.EntryOutput, Call: "call"}}
}

// changesIn returns the trees that each call of some turns went from and to.
func changesIn(turns []*turn) (changes []string) {
	for _, t := range turns {
		for _, c := range t.Calls {
			if c.Effect != nil {
				changes = append(changes, c.Before.Tree+" to "+c.Effect.Draft.Tree)
			}
		}
	}
	return changes
}

func TestEachCallIsPairedWithItsOwnChangeWhileBranchesRunSideBySide(t *testing.T) {
	turns := turnsOf(logOf(
		engaged(mainLine, contracts.Model), engaged(otherLine, contracts.Model),
		thought(mainLine, "edit_file", "run"), thought(otherLine, "write_file"),
		acted(mainLine, "a"), acted(otherLine, "x"), answered(otherLine), answered(mainLine),
		acted(mainLine, "b"), answered(mainLine),
	))
	assert.Equal(t, []string{"base to a", "a to b", "base to x"}, changesIn(turns))
}

func TestAChangeThatIsRejectedLeavesTheDraftAsItWas(t *testing.T) {
	held := acted(mainLine, "held")
	held.Acted.Question = &contracts.Question{Kind: contracts.ApproveChange}
	rejection := &contracts.Response{Choice: contracts.Reject}
	turns := turnsOf(logOf(
		engaged(mainLine, contracts.Model),
		thought(mainLine, "run"), held, contracts.Event{Place: mainLine, Responded: rejection}, answered(mainLine),
		thought(mainLine, "run"), acted(mainLine, "a"),
	))
	assert.Equal(t, []string{"base to held", "base to a"}, changesIn(turns))
	assert.Equal(t, rejection, turns[0].Calls[0].Response)
}

func TestAnAgentsRoundIsOneTurnAndIdleFixersAreNone(t *testing.T) {
	held := acted(mainLine, "a")
	held.Acted.Question = &contracts.Question{Kind: contracts.ApproveChange}
	released := acted(mainLine, "a")
	released.Request = 0
	decision := &contracts.Decision{Verdict: contracts.HardPass}
	turns := turnsOf(logOf(
		engaged(mainLine, contracts.Mechanical), acted(mainLine, "base"),
		engaged(mainLine, contracts.Agent), held, released,
		contracts.Event{Place: mainLine, Offered: &contracts.Offered{Purpose: contracts.ForGate}},
		contracts.Event{Place: mainLine, Judged: decision},
	))
	require.Len(t, turns, 1)
	assert.Equal(t, []string{"base to a"}, changesIn(turns))
	assert.Equal(t, 1, turns[0].Calls[0].Attempt)
	assert.Equal(t, decision, turns[0].Calls[0].Decision)
}

func TestTurnsArePaged(t *testing.T) {
	all := make([]*turn, turnsPerPage+1)
	assert.Equal(t, 2, turnsPageOf(entry{}, all, -3).Later)
	last := turnsPageOf(entry{}, all, 99)
	assert.Len(t, last.Turns, 1)
	assert.Equal(t, []int{1, 2, 0}, []int{last.Earlier, last.Page, last.Later})
	assert.Empty(t, turnsPageOf(entry{}, nil, 1).Turns)
}
