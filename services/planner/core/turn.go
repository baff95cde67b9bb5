package core

import (
	"cmp"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// maxNudges is how often in a row a reply without a tool call is sent back.
	maxNudges = 2
	// maxRepeats is how often in a row the very same call is refused before the model counts as stuck.
	maxRepeats = 5
)

// takeTurn makes one move for the model: it answers the next call of the last
// reply or, when all are answered, goes on to the next reply.
func (d *decider) takeTurn(at contracts.Place) {
	call, hasCall := d.branch(at).Turn.nextCall()
	switch {
	case !hasCall:
		d.startTurn(at)
	case call.Malformed:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryMalformed})
	case call.Tool == contracts.ToolSubmit:
		d.submit(at, call)
	case call.Tool == contracts.ToolGiveUp:
		d.stuck(at, contracts.ReasonGaveUp, gaveUp(call))
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	}
}

// gaveUp says why a model called the tool for giving up.
func gaveUp(call contracts.Intent) string {
	return "The model gave up: " + cmp.Or(call.Words, "it gave no reason.")
}

// startTurn asks for the model's next reply, unless the model is going in circles or something else comes first.
func (d *decider) startTurn(at contracts.Place) {
	branch := d.branch(at)
	needsApproach := d.hasModelFor(contracts.Planning) && d.Terms.Graph == nil && d.step(at).Approach == ""
	switch {
	case d.mustJudgeNow(at):
		d.runOut(at, d.timeRanOut())
	case branch.flipsBackAndForth():
		d.stuck(at, contracts.ReasonNoDescent, "The model kept changing the draft back and forth between the same trees.")
	case branch.repeatsARefusedCall():
		detail := fmt.Sprintf("The model made the same call %d times in a row, and it was refused each time.", maxRepeats)
		d.stuck(at, contracts.ReasonNoDescent, detail)
	case d.isPreviewDue(*branch):
		d.offer(at, contracts.ForPreview, branch.Draft)
	case needsApproach:
		d.askModel(at, contracts.Planning)
	case branch.Overflowed:
		d.askForSummary(at, branch.Duty)
	default:
		d.tellNews(at)
		d.askModel(at, branch.Duty)
	}
}

// tellNews tells the model what has happened since its last turn, apart from the results of its calls.
func (d *decider) tellNews(at contracts.Place) {
	d.tellWords(at)
	if left := d.shortage(at); left != "" {
		d.tell(at, contracts.Entry{Kind: contracts.EntryBudget, Text: left})
	}
}

// submit offers the draft to the gate. An output that the step's capability does not allow is sent back, at no cost in rejections.
func (d *decider) submit(at contracts.Place, call contracts.Intent) {
	if d.Fallback != nil && d.branch(at).Draft.Tree == d.Fallback.Snapshot.Tree {
		d.fallBack()
		return
	}
	offered := contracts.Offered{
		Purpose:     contracts.ForGate,
		Candidate:   d.branch(at).Draft,
		Summary:     call.Words,
		By:          contracts.Model,
		TestChanges: call.TestChanges,
	}
	if scope := d.step(at).Scope; scope != nil && scope.Capability != "" {
		if err := d.rules.Output(scope.Capability, call.Value); err != nil {
			d.answerCall(at, contracts.Entry{Kind: contracts.EntryFindings, Text: err.Error()})
			return
		}
		offered.Output = call.Value
	}
	d.emit(contracts.Event{Place: at, Offered: &offered})
}

// isPreviewDue reports whether the draft has changed enough for the quick checks to run on it.
func (s State) isPreviewDue(b Branch) bool {
	return s.Terms.Cadence > 0 && (b.Risky || b.Mutations >= s.Terms.Cadence)
}

// flipsBackAndForth reports whether the draft has become the same tree for the third time, by a change
// that was made before. So A B A B A counts, while A B A C A, which undoes two different experiments, does not.
func (b Branch) flipsBackAndForth() bool {
	last := len(b.Trail) - 1
	visits := 0
	cameTheSameWay := false
	for i, tree := range b.Trail {
		if tree != b.Trail[last] {
			continue
		}
		visits++
		if 0 < i && i < last && b.Trail[i-1] == b.Trail[last-1] {
			cameTheSameWay = true
		}
	}
	return visits > 2 && cameTheSameWay
}

// repeatsARefusedCall reports whether the last maxRepeats calls were all the same, and all refused.
func (b Branch) repeatsARefusedCall() bool {
	latest := lists.Last(b.Refusals, maxRepeats)
	return len(latest) == maxRepeats && lists.All(latest, func(call contracts.Digest) bool { return call == latest[0] })
}

// nudgeIfIdle sends back a reply that held no call, until the model has had maxNudges.
func (d *decider) nudgeIfIdle(at contracts.Place, said string) {
	idle := d.branch(at).Turn.Idle
	switch {
	case idle > maxNudges:
		detail := fmt.Sprintf("The model replied %d times in a row without calling a tool. It last said: %q.", idle, said)
		d.stuck(at, contracts.ReasonGaveUp, detail+" If it writes its calls as text, use --text-tools.")
	case idle > 0:
		d.tell(at, contracts.Entry{Kind: contracts.EntryNudge})
	}
}

// answerCall gives the turn's next call its one result. An outside agent has no call, and is just told.
func (d *decider) answerCall(at contracts.Place, entry contracts.Entry) {
	call, _ := d.branch(at).Turn.nextCall()
	entry.Call = call.ID
	d.tell(at, entry)
}

// tell adds an entry to the branch's transcript.
func (d *decider) tell(at contracts.Place, entry contracts.Entry) {
	d.emit(contracts.Event{Place: at, Told: &entry})
}
