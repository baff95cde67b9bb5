package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const needsModel = "Mechanical fixers cannot repair what is left. Set a provider's key, or name a model or an agent: --model openai-compatible/NAME --base-url URL, or --agent CMD"

// engage hands a branch to an actuator, which starts from the given tree.
func (d *decider) engage(at contracts.Place, actuator contracts.Actuator, from Checkpoint) {
	engaged := contracts.Engaged{Actuator: actuator, Draft: from.Snapshot, Packet: from.Decision.Packet}
	if reader, exists := d.reader(); actuator == contracts.Mechanical && from.Decision.Targets == 0 && exists {
		engaged.Actuator = reader
	}
	if engaged.Actuator == contracts.Model {
		engaged.Duty = contracts.Acting
	}
	d.emit(contracts.Event{Place: at, Engaged: &engaged})
	switch {
	case readsTheGoal(engaged.Actuator):
		d.tell(at, contracts.Entry{Kind: contracts.EntryBrief, Blob: from.Decision.Packet})
	case engaged.Actuator == contracts.Mechanical && from.Decision.Targets == 0:
		d.offer(at, contracts.ForGate, from.Snapshot, "")
	}
}

func readsTheGoal(a contracts.Actuator) bool { return a == contracts.Model || a == contracts.Agent }

// reader returns the goal's model or outside agent.
func (d *decider) reader() (contracts.Actuator, bool) {
	last := d.Terms.Actuators[len(d.Terms.Actuators)-1]
	return last, readsTheGoal(last)
}

func (d *decider) advanceBranch(at contracts.Place) {
	for !d.Ended() {
		branch := d.branch(at)
		switch {
		case branch.Judging != nil:
			d.gather(at)
			return
		case d.busyAt(at) || branch.Held != nil:
			return
		case branch.Actuator == contracts.Model:
			d.takeTurn(at)
		case branch.Actuator == contracts.Agent && branch.Rounds >= d.Terms.Limits.MaxRounds:
			d.stuck(at, contracts.ReasonBudget, fmt.Sprintf("The agent's budget of %d rounds ran out. Raise it with --max-rounds.", branch.Rounds))
		default:
			d.request(at, contracts.Asked{Job: contracts.Act.Name})
		}
	}
}

func (d *decider) acted(at contracts.Place, request int, effect contracts.Effect) {
	before := *d.branch(at)
	d.emit(contracts.Event{Place: at, Request: request, Acted: &effect})
	switch unchanged := effect.Draft.Tree == before.Draft.Tree; {
	case effect.Question != nil:
		d.wait(at, request, *effect.Question)
	case before.Actuator == contracts.Model:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryOutput, Blob: effect.Output})
	case before.Actuator == contracts.Mechanical && unchanged:
		d.handOver(at, d.step(at).Checkpoint)
	case before.Actuator == contracts.Agent && effect.Refused:
		d.tell(at, contracts.Entry{Kind: contracts.EntryRefusal, Blob: effect.Output})
	default:
		d.offer(at, contracts.ForGate, effect.Draft, effect.Summary)
	}
}

// handOver passes the branch on when the mechanical fixers have done all they can.
func (d *decider) handOver(at contracts.Place, from Checkpoint) {
	if reader, exists := d.reader(); exists {
		d.engage(at, reader, from)
	} else {
		d.stop(contracts.ReasonNeedsModel, needsModel)
	}
}

// stuck gives the step to the stronger model, which starts from the checkpoint, or else ends it.
func (d *decider) stuck(at contracts.Place, reason contracts.Reason, detail string) {
	if !d.canEscalate(at) {
		d.stop(reason, detail)
		return
	}
	from := d.step(at).Checkpoint
	d.emit(contracts.Event{Place: at, Engaged: &contracts.Engaged{
		Actuator: contracts.Model, Duty: contracts.Escalating, Draft: from.Snapshot, Packet: from.Decision.Packet,
	}})
	d.tell(at, contracts.Entry{Kind: contracts.EntryBrief, Blob: from.Decision.Packet})
	d.tell(at, contracts.Entry{Kind: contracts.EntryTakeover, Text: detail})
}

func (d *decider) canEscalate(at contracts.Place) bool {
	return d.has(contracts.Escalating) && d.branch(at).Duty != contracts.Escalating
}

// gated acts on the gate's decision about a candidate.
func (d *decider) gated(at contracts.Place, judged Checkpoint) {
	actuator, decision := d.branch(at).Actuator, judged.Decision
	switch reader, hasReader := d.reader(); {
	case decision.Verdict == contracts.HardPass && actuator == contracts.Mechanical && hasReader && !d.Terms.Acceptance:
		// Fixers cannot read the goal, so their work is only the first checkpoint.
		d.engage(at, reader, judged)
	case decision.Verdict == contracts.HardPass:
		d.end(decision.Outcome, "", decision.Why)
	case actuator == contracts.Patch:
		d.stop(reasonFor(decision.Verdict), decision.Why)
	case len(d.step(at).Rejected) >= d.Terms.Rejections:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The gate rejected %d candidates, which is the whole budget.", d.Terms.Rejections))
	case actuator == contracts.Mechanical:
		d.gatedFixers(at, judged)
	default:
		d.gatedReader(at, judged)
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

// gatedReader sends the correction, unless another try would be a blind one.
func (d *decider) gatedReader(at contracts.Place, judged Checkpoint) {
	decision, rejected, actuator := judged.Decision, !judged.Decision.Verdict.Accepted(), d.branch(at).Actuator
	again := func(alike func(contracts.Attempt) bool) bool {
		earlier := d.step(at).Rejected
		return rejected && slices.ContainsFunc(earlier[:len(earlier)-1], func(a contracts.Attempt) bool { return a.Actuator == actuator && alike(a) })
	}
	switch {
	case again(func(a contracts.Attempt) bool { return a.Tree == judged.Snapshot.Tree }):
		d.stuck(at, reasonFor(decision.Verdict), fmt.Sprintf("The %s submitted the same tree again after it was rejected. %s", actuator, decision.Why))
	case rejected && !decision.Directed:
		d.stuck(at, contracts.ReasonNoDirection, "The domain has no direction for what is left. "+decision.Why)
	case d.canEscalate(at) && again(func(a contracts.Attempt) bool { return a.Why == decision.Why }):
		d.stuck(at, reasonFor(decision.Verdict), "The same failure came back. "+decision.Why)
	default:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryCorrection, Blob: decision.Packet})
	}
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
