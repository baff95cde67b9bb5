package core

import "github.com/pawl-dev/pawl/pkg/contracts"

// MaxOutstanding caps a goal's unanswered requests, so that one goal with many
// checks cannot fill the queue.
const MaxOutstanding = 16

func (d *decider) offer(at contracts.Place, purpose contracts.Purpose, candidate contracts.Snapshot, summary string) {
	d.emit(contracts.Event{Place: at, Offered: &contracts.Offered{Purpose: purpose, Candidate: candidate, Summary: summary}})
}

// gather fans out what the scorer wants, and asks it again once all of that is in.
func (d *decider) gather(at contracts.Place) {
	wanted := (*d.judging(at)).Wanted
	for _, measurement := range wanted {
		if len(d.Outstanding) >= MaxOutstanding {
			break
		}
		d.request(at, contracts.Asked{Job: contracts.Verify.Name, Measurement: &measurement})
	}
	switch judging := *d.judging(at); {
	case len(wanted) > 0 || d.busyAt(at):
	case judging.Review != "" && judging.Opinion == nil:
		d.think(at, contracts.Adjudicating, false)
	default:
		d.request(at, contracts.Asked{Job: contracts.Score.Name})
	}
}

func (d *decider) ruled(ask Ask, ruling contracts.Ruling) {
	if ruling.Decision == nil {
		d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Wanted: &contracts.Wanted{Measurements: ruling.Needs, Review: ruling.Review}})
		return
	}
	offered := (*d.judging(ask.Place)).Offered
	d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Judged: ruling.Decision})
	switch offered.Purpose {
	case contracts.ForBaseline:
		if ruling.Decision.Outcome == contracts.NoChange {
			d.end(contracts.NoChange, "", ruling.Decision.Why)
		} else {
			d.plan()
		}
	case contracts.ForPreview:
		d.tell(ask.Place, contracts.Entry{Kind: contracts.EntryPreview, Blob: ruling.Decision.Packet})
	case contracts.ForGate:
		d.gated(ask.Place, Checkpoint{Snapshot: offered.Candidate, Decision: *ruling.Decision})
	}
}
