package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	// maxNudges is how often in a row a reply without a tool call is sent back.
	maxNudges = 2
	// maxRepeats is how often in a row the very same call is refused.
	maxRepeats = 5
)

// takeTurn makes one move for the model: it answers the next call of the last
// reply or, when all are answered, asks for the next reply.
func (d *decider) takeTurn(at contracts.Place) {
	branch := d.branch(at)
	call, waiting := branch.Turn.call()
	switch {
	case !waiting && branch.flipsBackAndForth():
		d.stuck(at, contracts.ReasonNoDescent, "The model kept changing the draft back and forth between the same trees.")
	case !waiting && branch.insists():
		d.stuck(at, contracts.ReasonNoDescent, fmt.Sprintf("The model made the same call %d times in a row, and it was refused each time.", maxRepeats))
	case !waiting && d.previewIsDue(*branch):
		d.offer(at, contracts.ForPreview, branch.Draft, "")
	case !waiting && d.hasModelFor(contracts.Planning) && d.Terms.Graph == nil && d.step(at).Approach == "":
		d.askModel(at, contracts.Planning, false)
	case !waiting:
		d.askModel(at, branch.Duty, branch.Overflowed)
	case call.Malformed:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryMalformed})
	case call.Tool == contracts.ToolSubmit:
		d.submit(at, call)
	case call.Tool == contracts.ToolGiveUp:
		d.stuck(at, contracts.ReasonGaveUp, "The model gave up: "+cmp.Or(call.Words, "it gave no reason."))
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	}
}

// submit sends back an output that the step's capability does not allow, at no cost in rejections.
func (d *decider) submit(at contracts.Place, call contracts.Intent) {
	offered := contracts.Offered{Purpose: contracts.ForGate, Candidate: d.branch(at).Draft, Summary: call.Words}
	if scope := d.step(at).Scope; scope != nil && scope.Capability != "" {
		if err := d.rules.Output(scope.Capability, call.Value); err != nil {
			d.answerCall(at, contracts.Entry{Kind: contracts.EntryFindings, Text: err.Error()})
			return
		}
		offered.Output = call.Value
	}
	d.emit(contracts.Event{Place: at, Offered: &offered})
}

func (d *decider) previewIsDue(b Branch) bool {
	return d.Terms.Cadence > 0 && (b.Risky || b.Mutations >= d.Terms.Cadence)
}

// flipsBackAndForth reports whether the draft is a tree for the third time, by a
// change that was made before. Undoing several different experiments is not that.
func (b Branch) flipsBackAndForth() bool {
	last := len(b.Trail) - 1
	visits := 0
	repeated := false
	for i, tree := range b.Trail {
		if tree == b.Trail[last] {
			visits++
			repeated = repeated || (0 < i && i < last && b.Trail[i-1] == b.Trail[last-1])
		}
	}
	return visits > 2 && repeated
}

func (b Branch) insists() bool {
	return len(b.Refusals) >= maxRepeats && len(slices.Compact(slices.Clone(b.Refusals[len(b.Refusals)-maxRepeats:]))) == 1
}

// nudgeIfIdle nudges a model whose turn held no call.
func (d *decider) nudgeIfIdle(at contracts.Place) {
	switch idle := d.branch(at).Turn.Idle; {
	case idle > maxNudges:
		d.stuck(at, contracts.ReasonGaveUp, fmt.Sprintf("The model replied %d times in a row without calling a tool. If it writes its calls as text, use --text-tools.", idle))
	case idle > 0:
		d.tell(at, contracts.Entry{Kind: contracts.EntryNudge})
	}
}

// answerCall gives the turn's next call its one result. An outside agent has no call, and is just told.
func (d *decider) answerCall(at contracts.Place, entry contracts.Entry) {
	call, _ := d.branch(at).Turn.call()
	entry.Call = call.ID
	d.tell(at, entry)
}

func (d *decider) tell(at contracts.Place, entry contracts.Entry) {
	d.emit(contracts.Event{Place: at, Told: &entry})
}
