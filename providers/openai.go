package providers

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/wire"
)

// openAIOrGateway picks the format by the address. Only the Responses API keeps a model's reasoning
// from one call to the next, but a gateway is sure to have only Chat Completions.
func openAIOrGateway(ctx context.Context, r provider.Request) (provider.Reply, error) {
	if isOpenAI(r.BaseURL) {
		return wire.Responses(ctx, r)
	}
	if !r.Known.IsKnown() {
		r.CacheKey = ""
	}
	if slices.ContainsFunc(r.Messages, wire.IsFromResponses) {
		return wire.Responses(ctx, r)
	}

	// In Chat Completions, OpenAI's newer models refuse a level of effort beside tools. So only the user's own is sent.
	plain := r
	plain.Known.DefaultEffort = ""
	reply, err := wire.Chat{LimitField: "max_completion_tokens", SendsCacheKey: true}.Complete(ctx, plain)
	pointsToResponses := errors.Is(err, provider.ErrParameter) && strings.Contains(err.Error(), "/v1/responses")
	if !pointsToResponses {
		return reply, err
	}
	reply, second := wire.Responses(ctx, r)
	if second != nil {
		// The gateway may have no such API, and then the first error is the one that explains it.
		return reply, fmt.Errorf("%s\nThere: %w", err.Error(), second)
	}
	return reply, nil
}

// isOpenAI reports whether an address is OpenAI's own, or that of one of its regions, however it is spelt.
func isOpenAI(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	return strings.HasSuffix("."+strings.ToLower(parsed.Hostname()), ".api.openai.com")
}

// responsesElsewhere is the Responses API at a user's own server, which gets OpenAI's extras only for one of OpenAI's models.
func responsesElsewhere(ctx context.Context, r provider.Request) (provider.Reply, error) {
	if !r.Known.IsKnown() {
		r.CacheKey = ""
	}
	return wire.Responses(ctx, r)
}
