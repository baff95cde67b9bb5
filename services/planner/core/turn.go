package core

import (
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxNudges is how often in a row a reply without a tool call is sent back.
const maxNudges = 2

// takeTurn makes one move for the model: it answers the next call of the last
// reply or, when all are answered, asks for the next reply.
func (d *decider) takeTurn(at contracts.Place) {
	branch := d.branch(at)
	call, waiting := branch.Turn.call()
	switch {
	case !waiting && d.previewIsDue(*branch):
		d.offer(at, contracts.ForPreview, branch.Draft, "")
	case !waiting:
		d.think(at)
	case call.Malformed:
		d.answerCall(at, contracts.EntryMalformed, "")
	case call.Tool == contracts.ToolSubmit:
		d.offer(at, contracts.ForGate, branch.Draft, call.Words)
	case call.Tool == contracts.ToolGiveUp:
		d.stop(contracts.ReasonGaveUp, "The model gave up: "+call.Words)
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	}
}

func (d *decider) previewIsDue(b Branch) bool {
	return d.Terms.Cadence > 0 && (b.Risky || b.Mutations >= d.Terms.Cadence)
}

// think reserves what is left of the budget and calls the model.
func (d *decider) think(at contracts.Place) {
	limits, used := d.Terms.Limits, d.Result.Usage
	left := contracts.Reserve{Tokens: limits.MaxTokens - used.Tokens()}
	if limits.MaxCost > 0 {
		left.Cost = limits.MaxCost - used.Cost
	}
	switch {
	case used.ModelCalls >= limits.MaxTurns:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of %d turns ran out. Raise it with --max-turns.", limits.MaxTurns))
	case left.Tokens <= 0:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of %d tokens ran out. Raise it with --max-tokens.", limits.MaxTokens))
	case limits.MaxCost > 0 && left.Cost <= 0:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of $%g ran out. Raise it with --max-cost.", limits.MaxCost))
	default:
		d.request(at, contracts.Asked{Job: contracts.Think.Name, Reserved: &left})
	}
}

func (d *decider) thought(ask Ask, thought contracts.Thought) {
	d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Thought: &thought})
	switch idle := d.branch(ask.Place).Turn.Idle; {
	case idle > maxNudges:
		d.stop(contracts.ReasonGaveUp, fmt.Sprintf("The model replied %d times in a row without calling a tool. Use a model that supports tool calls.", idle))
	case idle > 0:
		d.tell(ask.Place, contracts.Entry{Kind: contracts.EntryNudge})
	}
}

// answerCall gives the turn's next call its one result.
func (d *decider) answerCall(at contracts.Place, kind contracts.EntryKind, blob contracts.Digest) {
	call, _ := d.branch(at).Turn.call()
	d.tell(at, contracts.Entry{Kind: kind, Blob: blob, Call: call.ID})
}

func (d *decider) tell(at contracts.Place, entry contracts.Entry) {
	d.emit(contracts.Event{Place: at, Told: &entry})
}
