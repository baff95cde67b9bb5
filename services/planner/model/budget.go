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
	// Servers refuse an output limit above the model's own, which Pawl does not
	// know. Every model allows this much.
	safeOutputLimit = 4096
)

func tokensIn(bytes int) int64 { return int64(bytes/bytesPerToken) + 1 }

// outputLimit refuses a call whose input alone would overspend, and returns the limit to put on its output.
func outputLimit(input int64, reserved contracts.Reserve, spent contracts.Usage, price *contracts.Price) (int64, error) {
	tokens := reserved.Tokens - spent.Tokens()
	dollars := reserved.Cost - spent.Cost
	output := tokens - input
	if output <= 0 {
		return 0, fmt.Errorf("the next call needs about %d tokens, and %d are left. Raise the budget with --max-tokens", input, max(tokens, 0))
	}
	if reserved.Cost > 0 && price != nil {
		left := dollars - float64(input)*price.Input/perMillion
		if left < price.Output/perMillion {
			return 0, fmt.Errorf("the next call would cost more than the $%.4f that is left. Raise the budget with --max-cost", max(dollars, 0))
		}
		if price.Output > 0 {
			output = int64(min(float64(output), left/price.Output*perMillion))
		}
	}
	if output > safeOutputLimit {
		return 0, nil
	}
	return output, nil
}

func usage(t provider.Tokens, price *contracts.Price) contracts.Usage {
	u := contracts.Usage{InputTokens: max(t.Input, 0), OutputTokens: max(t.Output, 0)}
	u.CachedTokens = min(max(t.CacheRead, 0), u.InputTokens)
	written := min(max(t.CacheWrite, 0), u.InputTokens-u.CachedTokens)
	if price != nil {
		u.Cost = (float64(u.InputTokens-u.CachedTokens-written)*price.Input + float64(u.OutputTokens)*price.Output +
			float64(u.CachedTokens)*cmp.Or(price.CacheRead, price.Input) + float64(written)*cmp.Or(price.CacheWrite, price.Input)) / perMillion
	}
	return u
}
