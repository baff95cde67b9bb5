package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// afterCutOff returns what can be kept of a reply that reached the limit on output, or an error if the model is to count as failed.
// Its calls are never kept. The last is incomplete, and the others may make sense only with it.
func (t *thinking) afterCutOff(call *preparedCall, reply contracts.Message) (contracts.Message, error) {
	// Its count of tokens goes too, since that includes what is dropped.
	kept := contracts.Message{Text: reply.Text}
	isProse := len(call.request.Tools) == 0 && strings.TrimSpace(reply.Text) != ""
	switch {
	case isProse:
		// Most of a summary, or of some advice, is better than none.
		return kept, nil
	case call.isCappedByBudget:
		spent := fmt.Errorf("the reply was cut off after %d tokens, which was all that was left of %s",
			call.request.MaxOutputTokens, t.budgetFlags())
		return kept, contracts.Fail(contracts.ReasonBudget, spent)
	case t.isTurn() && !t.wasCutOffLastTime():
		t.thought.CutOff = true
		return kept, nil
	default:
		return kept, provider.ErrCutOff
	}
}

func (t *thinking) budgetFlags() string {
	if t.Body.Reserved.Cost > 0 {
		return "--max-cost or --max-tokens"
	}
	return "--max-tokens"
}

// wasCutOffLastTime reports whether the model has just been told that its reply was cut off.
func (t *thinking) wasCutOffLastTime() bool {
	for _, entry := range slices.Backward(t.Body.Transcript) {
		if entry.Kind == contracts.EntryCutOff || entry.Kind == contracts.EntryModel {
			return entry.Kind == contracts.EntryCutOff
		}
	}
	return false
}

// withAdvice adds to an error what the user can do about it, where the format could not know that.
func (c *preparedCall) withAdvice(err error) error {
	isAtModelsLimit := c.known.MaxOutput > 0 && c.request.MaxOutputTokens >= c.known.MaxOutput
	switch {
	case errors.Is(err, provider.ErrKey):
		return fmt.Errorf("%w. Set %s to one that the server accepts", err, strings.Join(c.provider.KeyVariables, " or "))
	case errors.Is(err, provider.ErrRefused):
		return fmt.Errorf("%w. Reword the goal, or name another model with --model or --fallback-model", err)
	case errors.Is(err, provider.ErrQuota):
		return fmt.Errorf("%w. See to the account, or name another model with --model or --fallback-model", err)
	case errors.Is(err, provider.ErrCutOff) && isAtModelsLimit:
		return fmt.Errorf("%w. The model takes no higher --max-output-tokens than %d, so lower --effort", err, c.known.MaxOutput)
	case errors.Is(err, provider.ErrCutOff):
		return fmt.Errorf("%w. Raise that with --max-output-tokens, or lower --effort", err)
	case errors.Is(err, provider.ErrParameter) && (c.request.Effort != "" || c.wantedOutput > 0):
		return fmt.Errorf("%w. Check that this model takes the --effort and --max-output-tokens that were given", err)
	default:
		return err
	}
}
