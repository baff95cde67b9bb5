package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const tooLong = "The prompt does not fit in the model's context window, and cannot be made shorter. Use a model with a larger one."

// askModel reserves a share of the budget and calls a model.
func (d *decider) askModel(at contracts.Place, duty contracts.Duty, compact bool) {
	left := d.share(at)
	limits := d.Terms.Limits
	used := d.Result.Usage
	// A submission on the last turn is still judged.
	needsTurn := duty != contracts.Adjudicating
	switch {
	case (left.turns > 0 || !needsTurn) && left.Tokens > 0 && (limits.MaxCost == 0 || left.Cost > 0):
		d.request(at, contracts.Asked{Job: contracts.Think.Name, Reserved: &left.Reserve, Duty: duty, Compact: compact})
	case inRound(at):
		d.stopWork(at, contracts.ReasonBudget, "Its share of the budget ran out.")
	case used.ModelCalls >= limits.MaxTurns && needsTurn:
		d.stopWork(at, contracts.ReasonBudget, fmt.Sprintf("The budget of %d turns ran out. Raise it with --max-turns.", limits.MaxTurns))
	case limits.MaxCost > 0 && used.Cost >= limits.MaxCost:
		d.stopWork(at, contracts.ReasonBudget, fmt.Sprintf("The budget of $%g ran out. Raise it with --max-cost.", limits.MaxCost))
	case used.Tokens() >= limits.MaxTokens || d.reserved() == (allowance{}):
		d.stopWork(at, contracts.ReasonBudget, fmt.Sprintf("The budget of %d tokens ran out. Raise it with --max-tokens.", limits.MaxTokens))
	default:
		// Others hold what is left, and may not spend all of it.
	}
}

func (d *decider) onThought(ask Ask, thought contracts.Thought) {
	at := ask.Place
	if at.Step == "" {
		d.onPlanningReply(ask, thought)
		return
	}
	d.emit(contracts.Event{Place: at, Request: ask.ID, Thought: &thought})
	switch {
	case thought.Failure != nil && (inRound(at) || thought.Failure.Reason == contracts.ReasonBudget):
		d.stopWork(at, thought.Failure.Reason, thought.Failure.Message)
	case thought.Failure != nil:
		d.fail(*thought.Failure)
	case thought.Overflow && (!ask.isTurn() || !slices.ContainsFunc(d.branch(at).Transcript, isReply)):
		d.stopWork(at, contracts.ReasonBudget, tooLong)
	case thought.Overflow:
		// The next move compacts the transcript.
	case ask.Compact:
		d.emit(contracts.Event{Place: at, Compacted: &contracts.Compacted{Transcript: compacted(d.branch(at).Transcript, thought.Message)}})
	case ask.Duty == contracts.Planning:
		d.tell(at, contracts.Entry{Kind: contracts.EntryApproach, Blob: thought.Message})
	case ask.Duty == contracts.Adjudicating:
		d.emit(contracts.Event{Place: at, Opined: &contracts.Opinion{Objection: thought.Objection}})
	default:
		d.nudgeIfIdle(at)
	}
}

func isReply(e contracts.Entry) bool { return e.Kind == contracts.EntryModel }

// compacted keeps the task, the approach, a person's words and the last correction. The summary stands for the rest.
func compacted(transcript []contracts.Entry, summary contracts.Digest) (kept []contracts.Entry) {
	var correction []contracts.Entry
	for _, entry := range transcript {
		entry.Call = ""
		switch entry.Kind {
		case contracts.EntryBrief, contracts.EntryStep, contracts.EntryStrategy, contracts.EntryApproach, contracts.EntryAnswer, contracts.EntryAdvice:
			kept = append(kept, entry)
		case contracts.EntryCorrection:
			correction = []contracts.Entry{entry}
		default:
		}
	}
	return slices.Concat(kept, []contracts.Entry{{Kind: contracts.EntrySummary, Blob: summary}}, correction)
}
