package core

import "github.com/pawl-dev/pawl/pkg/contracts"

// offer starts the judging of a tree at a place.
func (d *decider) offer(at contracts.Place, purpose contracts.Purpose, candidate contracts.Snapshot) {
	d.emit(contracts.Event{Place: at, Offered: &contracts.Offered{Purpose: purpose, Candidate: candidate}})
}

func (d *decider) advanceGoalJudging() {
	if d.Judging != nil {
		d.advanceJudging(atGoal)
	}
}

// advanceJudging has all that the scorer wants measured at once, and asks the scorer again when all of that is in.
func (d *decider) advanceJudging(at contracts.Place) {
	judging := d.judging(at)
	switch {
	case len(judging.Wanted) > 0:
		for _, measurement := range judging.Wanted {
			d.measure(at, measurement)
		}
	case d.isBusyAt(at):
		// A verifier, the adjudicator or the scorer has yet to answer.
	case judging.Review != "" && judging.Opinion == nil:
		d.askModel(at, contracts.Adjudicating)
	default:
		d.request(at, contracts.Asked{Job: contracts.Score.Name})
	}
}

// onRuling takes the scorer's reply, which is either a list of what it still needs or a decision.
func (d *decider) onRuling(ask Ask, ruling contracts.Ruling) {
	at := ask.Place
	if ruling.Decision == nil {
		d.emit(contracts.Event{Place: at, Request: ask.ID, Wanted: &contracts.Wanted{Measurements: ruling.Needs, Review: ruling.Review}})
		return
	}
	offered := d.judging(at).Offered
	judged := checkpointOf(offered, *ruling.Decision)
	stepBefore := d.step(at)
	d.emit(contracts.Event{Place: at, Request: ask.ID, Judged: ruling.Decision})

	switch offered.Purpose {
	case contracts.ForBaseline:
		d.afterBaseline(judged.Decision)
	case contracts.ForStep:
		d.engage(mainLine(at.Step), d.Terms.Actuators[0], judged)
	case contracts.ForPreview:
		d.tell(at, contracts.Entry{Kind: contracts.EntryPreview, Blob: judged.Decision.Packet})
	case contracts.ForMerge:
		d.afterMerge(at, judged)
	case contracts.ForGate:
		switch {
		case isGoal(at):
			d.afterGateOnTrunk(judged)
		case offered.Unfinished:
			d.afterGateOnUnfinished(at, offered, judged.Decision)
		case inRound(at):
			// The branch is now parked, and endRound acts on the best decision of them all.
		default:
			d.afterGate(at, judged, stepBefore.Last)
		}
	}
}
