package core

import (
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// wait puts a question to a person. Nothing runs meanwhile: the wait is state.
func (d *decider) wait(at contracts.Place, id int, q contracts.Question) {
	q.ID, q.Expires = id, d.now.Add(time.Duration(d.Terms.Limits.ApprovalTimeout))
	d.emit(contracts.Event{Place: at, Waited: &q})
}

// respond counts a response only for the very question that is open.
func (d *decider) respond(r contracts.Response) {
	if q := d.Result.Question; q != nil && r.Question == q.ID && r.Digest == q.Digest && q.Takes(r.Choice) && d.now.Before(q.Expires) {
		d.release(r.Choice, clip.Middle(r.Text, contracts.MaxResponse))
	}
}

// release ends the wait.
func (d *decider) release(choice contracts.Choice, text string) {
	at, q := d.WaitsAt, *d.Result.Question
	held, actuator := *d.branch(at).Held, d.branch(at).Actuator
	d.discountIdleTime()
	d.emit(contracts.Event{Place: at, Responded: &contracts.Response{Goal: d.Terms.ID, Question: q.ID, Digest: q.Digest, Choice: choice, Text: text}})
	switch {
	case choice == contracts.Approve && q.Kind == contracts.ApproveCall:
		// The next move makes the call again, now with the approval.
	case choice == contracts.Approve:
		held.Question, held.Stored = nil, 0
		d.acted(at, 0, held)
	case choice == contracts.Tell:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryAnswer, Text: q.Text, Reply: text})
	case readsTheGoal(actuator):
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryDeclined, Text: q.Text, Reply: text})
	case actuator == contracts.Mechanical:
		d.handOver(at, d.step(at).Checkpoint)
	default:
		d.stop(contracts.ReasonVetoed, "The change was not approved: "+q.Text)
	}
}
