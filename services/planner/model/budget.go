package model

import (
	"cmp"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	bytesPerToken = 4
	perMillion    = 1e6
	// safeOutputLimit is an output limit that every model allows. Servers refuse one above the model's own, which Pawl does not know.
	safeOutputLimit = 4096
)

// tokensIn estimates the tokens in a text of some length.
func tokensIn(bytes int) int64 { return int64(bytes/bytesPerToken) + 1 }

// outputLimit returns the limit to put on a call's output so that it stays within the reserve, or 0 if there is ample room.
// It returns an error if the input alone would overspend.
func outputLimit(input int64, reserved contracts.Reserve, spent contracts.Usage, price *contracts.Price) (int64, error) {
	tokens := reserved.Tokens - spent.Tokens()
	output := tokens - input
	if output <= 0 {
		return 0, fmt.Errorf("the next call needs about %d tokens, and %d are left. Raise the budget with --max-tokens", input, max(tokens, 0))
	}
	if reserved.Cost > 0 && price != nil {
		dollars := reserved.Cost - spent.Cost
		forOutput := dollars - float64(input)*price.Input/perMillion
		if forOutput < price.Output/perMillion {
			return 0, fmt.Errorf("the next call would cost more than the $%.4f that is left. Raise the budget with --max-cost", max(dollars, 0))
		}
		if price.Output > 0 {
			output = int64(min(float64(output), forOutput/price.Output*perMillion))
		}
	}
	if output > safeOutputLimit {
		return 0, nil
	}
	return output, nil
}

// usageOf prices a server's counts. It takes none below zero, and no more cached tokens than there was input.
func usageOf(t provider.Tokens, price *contracts.Price) contracts.Usage {
	input := max(t.Input, 0)
	output := max(t.Output, 0)
	cacheRead := min(max(t.CacheRead, 0), input)
	cacheWrite := min(max(t.CacheWrite, 0), input-cacheRead)
	usage := contracts.Usage{InputTokens: input, OutputTokens: output, CachedTokens: cacheRead}
	if price == nil {
		return usage
	}
	cost := float64(input-cacheRead-cacheWrite) * price.Input
	cost += float64(output) * price.Output
	cost += float64(cacheRead) * cmp.Or(price.CacheRead, price.Input)
	cost += float64(cacheWrite) * cmp.Or(price.CacheWrite, price.Input)
	usage.Cost = cost / perMillion
	return usage
}
