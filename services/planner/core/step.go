package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const needsModel = "Mechanical fixers cannot repair what is left. Name a model: --model openai-compatible/NAME --base-url URL"

// engage hands a branch to an actuator, which starts from the given tree.
func (d *decider) engage(at contracts.Place, actuator contracts.Actuator, from Checkpoint) {
	if actuator == contracts.Mechanical && from.Decision.Targets == 0 && d.hasModel() {
		actuator = contracts.Model
	}
	d.emit(contracts.Event{Place: at, Engaged: &contracts.Engaged{Actuator: actuator, Draft: from.Snapshot, Packet: from.Decision.Packet}})
	switch {
	case actuator == contracts.Model:
		d.tell(at, contracts.Entry{Kind: contracts.EntryBrief, Blob: from.Decision.Packet})
	case actuator == contracts.Mechanical && from.Decision.Targets == 0:
		d.offer(at, contracts.ForGate, from.Snapshot, "")
	}
}

func (d *decider) hasModel() bool { return slices.Contains(d.Terms.Actuators, contracts.Model) }

func (d *decider) advanceBranch(at contracts.Place) {
	for !d.Ended() {
		branch := d.branch(at)
		switch {
		case branch.Judging != nil:
			d.gather(at)
			return
		case d.waitsAt(at):
			return
		case branch.Actuator == contracts.Model:
			d.takeTurn(at)
		default:
			d.request(at, contracts.Asked{Job: contracts.Act.Name})
		}
	}
}

func (d *decider) acted(ask Ask, effect contracts.Effect) {
	at, before := ask.Place, *d.branch(ask.Place)
	d.emit(contracts.Event{Place: at, Request: ask.ID, Acted: &effect})
	switch {
	case before.Actuator == contracts.Model:
		d.answerCall(at, contracts.EntryOutput, effect.Output)
	case before.Actuator == contracts.Mechanical && effect.Draft.Tree == before.Draft.Tree:
		d.handOver(at, d.step(at).Checkpoint)
	default:
		d.offer(at, contracts.ForGate, effect.Draft, effect.Summary)
	}
}

// handOver passes the branch on when the mechanical fixers have done all they can.
func (d *decider) handOver(at contracts.Place, from Checkpoint) {
	if d.hasModel() {
		d.engage(at, contracts.Model, from)
	} else {
		d.stop(contracts.ReasonNeedsModel, needsModel)
	}
}

// gated acts on the gate's decision about a candidate.
func (d *decider) gated(at contracts.Place, judged Checkpoint) {
	actuator, decision := d.branch(at).Actuator, judged.Decision
	switch {
	case decision.Verdict == contracts.HardPass && actuator == contracts.Mechanical && d.hasModel() && !d.Terms.Acceptance:
		// Fixers cannot read the goal, so their work is only the first checkpoint.
		d.engage(at, contracts.Model, judged)
	case decision.Verdict == contracts.HardPass:
		d.end(decision.Outcome, "", decision.Why)
	case actuator == contracts.Patch:
		d.stop(reasonFor(decision.Verdict), decision.Why)
	case len(d.step(at).Rejected) >= d.Terms.Rejections:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The gate rejected %d candidates, which is the whole budget.", d.Terms.Rejections))
	case actuator == contracts.Mechanical:
		d.gatedFixers(at, judged)
	default:
		d.gatedModel(at, judged)
	}
}

func (d *decider) gatedFixers(at contracts.Place, judged Checkpoint) {
	checkpoint := d.step(at).Checkpoint
	switch verdict := judged.Decision.Verdict; {
	case verdict == contracts.Descent:
		// What the repair revealed may be mechanical too.
		d.engage(at, contracts.Mechanical, judged)
	case verdict == contracts.NoDescent && judged.Decision.Energy < checkpoint.Decision.Energy:
		// Too small a step to keep, but still work that the model need not repeat.
		d.handOver(at, judged)
	default:
		d.handOver(at, checkpoint)
	}
}

// gatedModel sends the correction, unless another try would be a blind one.
func (d *decider) gatedModel(at contracts.Place, judged Checkpoint) {
	decision, rejected := judged.Decision, !judged.Decision.Verdict.Accepted()
	switch {
	case rejected && d.step(at).timesRejected(judged.Snapshot.Tree) > 1:
		d.stop(reasonFor(decision.Verdict), "The model submitted the same tree again after it was rejected. "+decision.Why)
	case rejected && !decision.Directed:
		d.stop(contracts.ReasonNoDirection, "The domain has no direction for what is left. "+decision.Why)
	default:
		d.answerCall(at, contracts.EntryCorrection, decision.Packet)
	}
}

func (s Step) timesRejected(tree string) (n int) {
	for _, attempt := range s.Rejected {
		if attempt.Tree == tree && attempt.Actuator == contracts.Model {
			n++
		}
	}
	return n
}

func reasonFor(verdict contracts.Verdict) contracts.Reason {
	switch verdict {
	case contracts.Vetoed:
		return contracts.ReasonVetoed
	case contracts.NoDescent:
		return contracts.ReasonNoDescent
	default:
		return ""
	}
}
