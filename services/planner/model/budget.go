package model

import (
	"cmp"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const perMillion = 1e6

// affordableOutput returns how many tokens a call may write, and stay within the reserve.
// It returns an error if the input alone would overspend.
func affordableOutput(input provider.Tokens, reserved contracts.Reserve, spent contracts.Usage, price *contracts.Price) (int64, error) {
	needed := usageOf(input, price)
	tokens := reserved.Tokens - spent.Budgeted()
	output := tokens - needed.Budgeted()
	if output <= 0 {
		return 0, fmt.Errorf("the next call needs about %d tokens, and %d are left of --max-tokens", needed.Budgeted(), max(tokens, 0))
	}
	if reserved.Cost > 0 && price != nil {
		dollars := reserved.Cost - spent.Cost
		forOutput := dollars - needed.Cost
		if forOutput < price.Output/perMillion {
			return 0, fmt.Errorf("the next call would cost more than the $%.4f that is left of --max-cost", max(dollars, 0))
		}
		if price.Output > 0 {
			output = int64(min(float64(output), forOutput/price.Output*perMillion))
		}
	}
	return output, nil
}

// priceFor returns the price of a call with so many tokens of input. An operator's own price stands as it is, with no surcharge.
func priceFor(input int64, price *contracts.Price, known provider.Model) *contracts.Price {
	isListPrice := price != nil && known.Price != nil && *price == *known.Price
	extra := known.Surcharge
	if !isListPrice || extra.Above == 0 || input <= extra.Above {
		return price
	}
	return &contracts.Price{
		Input:      price.Input * extra.Input,
		Output:     price.Output * extra.Output,
		CacheRead:  price.CacheRead * extra.Input,
		CacheWrite: price.CacheWrite * extra.Input,
	}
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
