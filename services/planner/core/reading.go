package core

import (
	"errors"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The planning model may read the trunk before it proposes a plan or a patch, so that its steps name the right files.

// MaxReadingTurns is how many of its replies in one conversation may be spent on that.
const MaxReadingTurns = 12

var errReadEnough = errors.New("no more can be read: make your proposal from what you have seen")

// isReading reports whether a reply of the planning model asks only to read, at a stage where it may.
func (s State) isReading(thought contracts.Thought) bool {
	isRead := func(call contracts.Intent) bool { return plan.IsReadingTool(call.Tool) }
	return len(thought.Calls) > 0 && lists.All(thought.Calls, isRead) && s.Drafting.Case.Stage.MayRead() && !s.isUnmeasured()
}

// onReading takes such a reply. Its calls are carried out by readNext, unless the model has read for long enough.
func (d *decider) onReading(ask Ask, thought contracts.Thought) {
	d.emit(contracts.Event{Request: ask.ID, Thought: &thought})
	readingTurns := d.Drafting.Spent.ModelCalls - d.repairs()
	if readingTurns <= MaxReadingTurns {
		return
	}
	for range thought.Calls[1:] {
		d.answerCall(atGoal, contracts.Entry{Kind: contracts.EntryUnanswered})
	}
	d.sendBack(errReadEnough)
}

// readNext carries out the planning model's next call.
func (d *decider) readNext() {
	if call, _ := d.Drafting.Turn.nextCall(); call.Malformed {
		d.answerCall(atGoal, contracts.Entry{Kind: contracts.EntryMalformed})
		return
	}
	d.request(atGoal, contracts.Asked{Job: contracts.Act.Name})
}

// onRead gives the planning model what it asked to see. A plan is not worth a question, so a call that needs a person is declined.
func (d *decider) onRead(request int, effect contracts.Effect) {
	result := contracts.Entry{Kind: contracts.EntryOutput, Blob: effect.Output}
	if effect.Question != nil {
		result = contracts.Entry{Kind: contracts.EntryDeclined, Text: effect.Question.Text}
		effect.Question = nil
	}
	d.emit(contracts.Event{Request: request, Acted: &effect})
	d.answerCall(atGoal, result)
}
