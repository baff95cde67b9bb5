package model

import (
	"encoding/json"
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

func estimate(content any) int64 {
	data, _ := json.Marshal(content) // it came from JSON
	return int64(len(data)/bytesPerToken) + 1
}

// afford refuses a call whose input alone would overspend, and returns the limit to put on its output.
func afford(call provider.Request, reserved contracts.Reserve, price *contracts.Price) (int64, error) {
	input := estimate(call)
	output := reserved.Tokens - input
	if output <= 0 {
		return 0, fmt.Errorf("the next call needs about %d tokens, and %d are left. Raise the budget with --max-tokens", input, reserved.Tokens)
	}
	if reserved.Cost > 0 && price != nil {
		left := reserved.Cost - float64(input)*price.Input/perMillion
		if left < price.Output/perMillion {
			return 0, fmt.Errorf("the next call would cost more than the $%.4f that is left. Raise the budget with --max-cost", reserved.Cost)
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

// usage estimates the counts that a server leaves out, so that the budgets still bind.
func usage(call provider.Request, reply provider.Reply, price *contracts.Price) contracts.Usage {
	u := contracts.Usage{ModelCalls: 1, InputTokens: max(reply.InputTokens, 0), OutputTokens: max(reply.OutputTokens, 0)}
	if u.Tokens() == 0 {
		u.InputTokens, u.OutputTokens = estimate(call), estimate(reply.Message)
	}
	if price != nil {
		u.Cost = (float64(u.InputTokens)*price.Input + float64(u.OutputTokens)*price.Output) / perMillion
	}
	return u
}
