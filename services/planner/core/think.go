package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// think reserves what is left of the budget and calls a model.
func (d *decider) think(at contracts.Place, duty contracts.Duty, compact bool) {
	limits, used := d.Terms.Limits, d.Result.Usage
	left := contracts.Reserve{Tokens: limits.MaxTokens - used.Tokens()}
	if limits.MaxCost > 0 {
		left.Cost = limits.MaxCost - used.Cost
	}
	switch {
	// A submission on the last turn is still judged.
	case used.ModelCalls >= limits.MaxTurns && duty != contracts.Adjudicating:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of %d turns ran out. Raise it with --max-turns.", limits.MaxTurns))
	case left.Tokens <= 0:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of %d tokens ran out. Raise it with --max-tokens.", limits.MaxTokens))
	case limits.MaxCost > 0 && left.Cost <= 0:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The budget of $%g ran out. Raise it with --max-cost.", limits.MaxCost))
	default:
		d.request(at, contracts.Asked{Job: contracts.Think.Name, Reserved: &left, Duty: duty, Compact: compact})
	}
}

func (d *decider) thought(ask Ask, thought contracts.Thought) {
	at := ask.Place
	d.emit(contracts.Event{Place: at, Request: ask.ID, Thought: &thought})
	switch {
	case thought.Failure != nil:
		d.fail(*thought.Failure)
	case thought.Overflow && (!ask.isTurn() || !slices.ContainsFunc(d.branch(at).Transcript, isReply)):
		d.stop(contracts.ReasonBudget, "The prompt does not fit in the model's context window, and cannot be made shorter. Use a model with a larger one.")
	case thought.Overflow:
		// The next move compacts the transcript.
	case ask.Compact:
		d.emit(contracts.Event{Place: at, Compacted: &contracts.Compacted{Transcript: compacted(d.branch(at).Transcript, thought.Message)}})
	case ask.Duty == contracts.Planning:
		d.tell(at, contracts.Entry{Kind: contracts.EntryApproach, Blob: thought.Message})
	case ask.Duty == contracts.Adjudicating:
		d.emit(contracts.Event{Place: at, Opined: &contracts.Opinion{Objection: thought.Objection}})
	default:
		d.replied(at)
	}
}

func isReply(e contracts.Entry) bool { return e.Kind == contracts.EntryModel }

// compacted keeps the goal, the approach, a person's answers and the last correction. The summary stands for the rest.
func compacted(transcript []contracts.Entry, summary contracts.Digest) (kept []contracts.Entry) {
	var correction []contracts.Entry
	for _, entry := range transcript {
		switch entry.Call = ""; entry.Kind {
		case contracts.EntryBrief, contracts.EntryApproach, contracts.EntryAnswer:
			kept = append(kept, entry)
		case contracts.EntryCorrection:
			correction = []contracts.Entry{entry}
		default:
		}
	}
	return slices.Concat(kept, []contracts.Entry{{Kind: contracts.EntrySummary, Blob: summary}}, correction)
}
