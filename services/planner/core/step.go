package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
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
	d.brief(at, engaged)
	if engaged.Actuator == contracts.Mechanical && from.Decision.Targets == 0 {
		d.offer(at, contracts.ForGate, from.Snapshot, "")
	}
}

// brief starts a branch afresh, and tells an actuator that can read what it is to do.
func (d *decider) brief(at contracts.Place, engaged contracts.Engaged, more ...contracts.Entry) {
	d.emit(contracts.Event{Place: at, Engaged: &engaged})
	if !readsTheGoal(engaged.Actuator) {
		return
	}
	d.tell(at, contracts.Entry{Kind: contracts.EntryBrief, Blob: engaged.Packet})
	if world := d.Result.World; world != nil {
		step, _ := plan.Find(*world, at.Step)
		step.Writes = d.step(at).Scope.Writes
		d.tell(at, contracts.Entry{Kind: contracts.EntryStep, Text: plan.Describe(step, *world)})
	}
	for _, entry := range more {
		d.tell(at, entry)
	}
}

func readsTheGoal(a contracts.Actuator) bool { return a == contracts.Model || a == contracts.Agent }

// reader returns the goal's model or outside agent.
func (d *decider) reader() (contracts.Actuator, bool) {
	last := d.Terms.Actuators[len(d.Terms.Actuators)-1]
	return last, readsTheGoal(last)
}

func (d *decider) advanceSteps() {
	for _, step := range d.Steps {
		at := contracts.Place{Step: step.ID}
		if now := d.step(at); now != nil && !d.Ended() {
			d.advanceStep(at, *now)
		}
	}
}

func (d *decider) advanceStep(at contracts.Place, step Step) {
	switch {
	case step.Judging != nil:
		d.advanceJudging(at)
	case step.Queued:
		d.merge(at)
	case step.Rung == nil:
		d.advanceBranch(mainLine(step.ID))
	case step.Rung.Round != nil:
		d.advanceRound(at)
	}
}

// advanceBranch makes one move, if the branch has one.
func (d *decider) advanceBranch(at contracts.Place) {
	switch branch := d.branch(at); {
	case branch.Judging != nil:
		d.advanceJudging(at)
	case d.isBusyAt(at) || branch.Held != nil || branch.Parked != nil:
	case branch.Actuator == contracts.Model:
		d.takeTurn(at)
	case branch.Actuator == contracts.Agent && branch.Rounds >= d.Terms.Limits.MaxRounds:
		d.stuck(at, contracts.ReasonBudget, fmt.Sprintf("The agent's budget of %d rounds ran out. Raise it with --max-rounds.", branch.Rounds))
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	}
}

func (d *decider) onEffect(at contracts.Place, request int, effect contracts.Effect) {
	before := d.branch(at)
	d.emit(contracts.Event{Place: at, Request: request, Acted: &effect})
	if before == nil {
		d.emit(contracts.Event{Place: at, Offered: &contracts.Offered{Purpose: contracts.ForMerge, Candidate: effect.Draft, Conflicts: effect.Conflicts}})
		return
	}
	switch unchanged := effect.Draft.Tree == before.Draft.Tree; {
	case effect.Question != nil:
		// It is put to a person when its turn comes.
	case before.Actuator == contracts.Model:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryOutput, Blob: effect.Output})
	case before.Actuator == contracts.Mechanical && unchanged:
		d.handToReader(at, d.step(at).Checkpoint)
	case before.Actuator == contracts.Agent && effect.Refused:
		d.tell(at, contracts.Entry{Kind: contracts.EntryRefusal, Blob: effect.Output})
	default:
		d.offer(at, contracts.ForGate, effect.Draft, effect.Summary)
	}
}

// handToReader passes the branch on when the mechanical fixers have done all they can.
func (d *decider) handToReader(at contracts.Place, from Checkpoint) {
	if reader, exists := d.reader(); exists {
		d.engage(at, reader, from)
	} else {
		d.stopWork(at, contracts.ReasonNeedsModel, needsModel)
	}
}

// afterGate acts on the gate's decision about a candidate. Earlier is the rejection before it.
func (d *decider) afterGate(at contracts.Place, judged Checkpoint, earlier contracts.Decision) {
	step := d.step(at)
	actuator := d.branch(at).Actuator
	decision := judged.Decision
	switch reader, hasReader := d.reader(); {
	case decision.Verdict == contracts.HardPass && actuator == contracts.Mechanical && hasReader && (!d.Terms.Acceptance || step.Scope != nil):
		// Fixers cannot read the goal, so their work is only the first checkpoint.
		d.engage(at, reader, judged)
	case decision.Verdict == contracts.HardPass && step.Scope != nil:
		d.emit(contracts.Event{Place: contracts.Place{Step: at.Step}, Queued: &judged.Snapshot})
	case decision.Verdict == contracts.HardPass:
		d.pass()
	case actuator == contracts.Patch:
		d.stop(reasonFor(decision.Verdict), decision.Why)
	case step.isOutOfRejections():
		d.outOfRejections(at)
	case actuator == contracts.Mechanical:
		d.afterGateOnFixers(at, judged)
	default:
		d.afterGateOnReader(at, judged, earlier)
	}
}

func (s Step) isOutOfRejections() bool { return len(s.Rejected) >= s.Budget }

func (d *decider) outOfRejections(at contracts.Place) {
	d.stopWork(at, contracts.ReasonBudget, fmt.Sprintf("The gate rejected %d candidates, which is the whole budget.", d.step(at).Budget))
}

func (d *decider) afterGateOnFixers(at contracts.Place, judged Checkpoint) {
	checkpoint := d.step(at).Checkpoint
	switch verdict := judged.Decision.Verdict; {
	case verdict == contracts.Descent:
		// What the repair revealed may be mechanical too.
		d.engage(at, contracts.Mechanical, judged)
	case verdict == contracts.NoDescent && judged.Decision.Energy < checkpoint.Decision.Energy:
		// Too small a step to keep, but still work that the model need not repeat.
		d.handToReader(at, judged)
	default:
		d.handToReader(at, checkpoint)
	}
}

// afterGateOnReader sends the correction, unless another try would be a blind one.
func (d *decider) afterGateOnReader(at contracts.Place, judged Checkpoint, earlier contracts.Decision) {
	decision := judged.Decision
	rejected := !judged.Decision.Verdict.Accepted()
	actuator := d.branch(at).Actuator
	again := func(alike func(contracts.Attempt) bool) bool {
		tried := d.step(at).Rejected
		return rejected && slices.ContainsFunc(tried[:len(tried)-1], func(a contracts.Attempt) bool { return a.Actuator == actuator && alike(a) })
	}
	switch {
	case again(func(a contracts.Attempt) bool { return a.Tree == judged.Snapshot.Tree }):
		d.stuck(at, reasonFor(decision.Verdict), fmt.Sprintf("The %s submitted the same tree again after it was rejected. %s", actuator, decision.Why))
	case rejected && !decision.Directed:
		d.stuck(at, contracts.ReasonNoDirection, "The domain has no direction for what is left. "+decision.Why)
	case again(func(a contracts.Attempt) bool { return a.Why == decision.Why }) && (d.canEscalate(at) || decision.Failure == earlier.Failure):
		d.climb(at, contracts.Impasse{Reason: reasonFor(decision.Verdict), Detail: "The same failure came back. " + decision.Why, Recurring: true})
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
