package core

import (
	"cmp"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxOutstanding caps a goal's unanswered requests, so that one goal with many
// checks cannot fill the queue.
const MaxOutstanding = 16

func (d *decider) offer(at contracts.Place, purpose contracts.Purpose, candidate contracts.Snapshot, summary string) {
	d.emit(contracts.Event{Place: at, Offered: &contracts.Offered{Purpose: purpose, Candidate: candidate, Summary: summary}})
}

// advanceJudging fans out what the scorer wants, and asks it again once all of that is in.
func (d *decider) advanceJudging(at contracts.Place) {
	wanted := (*d.judging(at)).Wanted
	for _, measurement := range wanted {
		d.measure(at, measurement)
	}
	switch judging := *d.judging(at); {
	case len(wanted) > 0 || d.isBusyAt(at):
	case judging.Review != "" && judging.Opinion == nil:
		d.askModel(at, contracts.Adjudicating, false)
	default:
		d.request(at, contracts.Asked{Job: contracts.Score.Name})
	}
}

func (d *decider) onRuling(ask Ask, ruling contracts.Ruling) {
	if ruling.Decision == nil {
		d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Wanted: &contracts.Wanted{Measurements: ruling.Needs, Review: ruling.Review}})
		return
	}
	offered := (*d.judging(ask.Place)).Offered
	earlier := cmp.Or(d.step(ask.Place), &Step{}).Last
	d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Judged: ruling.Decision})
	judged := Checkpoint{Snapshot: offered.Candidate, Decision: *ruling.Decision, Output: offered.Output}
	switch at := ask.Place; {
	case offered.Purpose == contracts.ForBaseline:
		d.afterBaseline(judged.Decision)
	case offered.Purpose == contracts.ForPreview:
		d.tell(at, contracts.Entry{Kind: contracts.EntryPreview, Blob: judged.Decision.Packet})
	case offered.Purpose == contracts.ForStep:
		d.engage(mainLine(at.Step), d.Terms.Actuators[0], judged)
	case offered.Purpose == contracts.ForMerge:
		d.afterMerge(at, judged)
	case at.Step == "":
		d.afterGateOnTrunk(judged.Decision)
	case !inRound(at):
		d.afterGate(at, judged, earlier)
	}
}

// afterBaseline goes on from the base.
func (d *decider) afterBaseline(base contracts.Decision) {
	switch {
	case base.Outcome == contracts.NoChange:
		d.end(contracts.NoChange, "", base.Why)
	case d.Terms.Graph != nil:
		d.startPlanning()
	default:
		d.planOneStep()
	}
}
