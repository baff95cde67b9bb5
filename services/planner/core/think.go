package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const promptTooLong = "The prompt does not fit in the model's context window, and cannot be made shorter. Use a model with a larger one."

// askModel calls the model that has the duty.
func (d *decider) askModel(at contracts.Place, duty contracts.Duty) {
	d.requestWithinBudget(at, contracts.Asked{Job: contracts.Think.Name, Duty: duty})
}

// askForSummary has the model that has the duty sum up the branch's transcript, which has grown too long for it.
func (d *decider) askForSummary(at contracts.Place, duty contracts.Duty) {
	d.requestWithinBudget(at, contracts.Asked{Job: contracts.Think.Name, Duty: duty, Compact: true})
}

// requestWithinBudget reserves a share of the budget for a model call and makes it. It stops the work if a budget has run out.
func (d *decider) requestWithinBudget(at contracts.Place, asked contracts.Asked) {
	share := d.share(at)
	limits := d.Terms.Limits
	used := d.Result.Usage
	// The adjudicator needs no turn, so that a submission on the last turn is still judged.
	needsTurn := asked.Duty != contracts.Adjudicating
	hasTurn := share.turns > 0 || !needsTurn
	hasMoney := share.cost > 0 || limits.MaxCost == 0
	if hasTurn && hasMoney && share.tokens > 0 {
		asked.Reserved = new(share.reserve())
		d.request(at, asked)
		return
	}

	isAnyReserved := d.reserved() != allowance{}
	switch {
	case asked.Targeting:
		d.onChoiceOfTargets(nil)
	case inRound(at):
		d.stopWork(at, contracts.ReasonBudget, "Its share of the budget ran out.")
	case needsTurn && used.ModelCalls >= limits.MaxTurns:
		d.runOut(at, fmt.Sprintf("The budget of %d turns ran out. Raise it with --max-turns.", limits.MaxTurns))
	case limits.MaxCost > 0 && used.Cost >= limits.MaxCost:
		d.runOut(at, fmt.Sprintf("The budget of $%g ran out. Raise it with --max-cost.", limits.MaxCost))
	case used.Budgeted() >= limits.MaxTokens || !isAnyReserved:
		d.runOut(at, fmt.Sprintf("The budget of %d tokens ran out. Raise it with --max-tokens.", limits.MaxTokens))
	default:
		// Other calls have reserved what is left. They may not spend all of it, so this one waits for them.
	}
}

// onThought takes a model's reply, whatever it was asked for.
func (d *decider) onThought(ask Ask, thought contracts.Thought) {
	at := ask.Place
	if d.waitOut(ask, thought) {
		return
	}
	if isGoal(at) && !ask.Targeting {
		d.onPlanningReply(ask, thought)
		return
	}
	d.emit(contracts.Event{Place: at, Request: ask.ID, Thought: &thought})
	switch {
	case ask.Targeting:
		d.onChoiceOfTargets(thought.Targets)
	case thought.Failure != nil:
		d.onModelFailure(at, *thought.Failure)
	case thought.Overflow:
		d.onOverflow(ask)
	case ask.Compact:
		shorter := compacted(d.branch(at).Transcript, thought.Message)
		d.emit(contracts.Event{Place: at, Compacted: &contracts.Compacted{Transcript: shorter}})
	case ask.Duty == contracts.Planning:
		d.tell(at, contracts.Entry{Kind: contracts.EntryApproach, Blob: thought.Message})
	case ask.Duty == contracts.Adjudicating:
		d.emit(contracts.Event{Place: at, Opined: &contracts.Opinion{Objection: thought.Objection}})
	case thought.CutOff && len(thought.Calls) == 0:
		d.tell(at, contracts.Entry{Kind: contracts.EntryCutOff})
	default:
		d.nudgeIfIdle(at, thought.Said)
	}
}

// onModelFailure ends the goal as an error, unless only a budget ran out or only a branch of a round is lost.
func (d *decider) onModelFailure(at contracts.Place, failure contracts.Failure) {
	switch {
	case failure.Reason == contracts.ReasonBudget:
		d.runOut(at, failure.Message)
	case inRound(at):
		d.stopWork(at, failure.Reason, failure.Message)
	default:
		d.fail(failure)
	}
}

// onOverflow stops the work if a prompt that was too long has no replies in it to sum up. If it has, startTurn asks for the summary.
func (d *decider) onOverflow(ask Ask) {
	canShrink := ask.isTurn() && slices.ContainsFunc(d.branch(ask.Place).Transcript, isReply)
	if !canShrink {
		d.runOut(ask.Place, promptTooLong)
	}
}

func isReply(e contracts.Entry) bool { return e.Kind == contracts.EntryModel }

// compacted keeps the task, the approach, a person's words and the last correction. The summary stands for the rest.
func compacted(transcript []contracts.Entry, summary contracts.Digest) []contracts.Entry {
	var kept, lastCorrection []contracts.Entry
	for _, entry := range transcript {
		// The reply that made the call is not kept, so nothing may answer it.
		entry.Call = ""
		switch entry.Kind {
		case contracts.EntryBrief, contracts.EntryStep, contracts.EntryStrategy, contracts.EntryApproach,
			contracts.EntryAnswer, contracts.EntryAdvice, contracts.EntryUntested, contracts.EntryUnapproved, contracts.EntryContinued:
			kept = append(kept, entry)
		case contracts.EntryCorrection:
			lastCorrection = []contracts.Entry{entry}
		default:
		}
	}
	kept = append(kept, contracts.Entry{Kind: contracts.EntrySummary, Blob: summary})
	return append(kept, lastCorrection...)
}
