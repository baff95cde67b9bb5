// Package provider is the contract between Pawl and a model's API.
//
// A [Provider] is a row in a table: a name, an address, where its key is, and a [Format]. The format sends a conversation
// and returns the model's next message. It does nothing else, since retries, budgets and the transcript are Pawl's.
// A service that speaks a format which Pawl has already needs only a new row, as examples/custom-build shows.
package provider

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Provider is one row of the table of providers.
type Provider struct {
	// Name is what --model has before the slash.
	Name string
	// Complete speaks the provider's wire format.
	Complete Format
	// BaseURL is its address, unless the user or URLVariable gives another. Without any, a model is refused.
	BaseURL, URLVariable string
	// KeyVariables may hold its key. The first that is set counts.
	KeyVariables []string
	// KeyOptional says that its servers may want no key.
	KeyOptional bool
	// DefaultModel is chosen when no model is named and this is the first row whose key is set. Optional.
	DefaultModel string
	// Models are those whose prices, limits and ways of thinking are known. Any other may still be named. Optional.
	Models []Model
	// TraceName is its gen_ai.provider.name, where OpenTelemetry's conventions have one that differs from Name.
	TraceName string
}

// Key returns the provider's key from the environment, or an error that says how to give one.
func (p Provider) Key() (string, error) {
	for _, name := range p.KeyVariables {
		if key := strings.TrimSpace(os.Getenv(name)); key != "" {
			return key, nil
		}
	}
	if p.KeyOptional || len(p.KeyVariables) == 0 {
		return "", nil
	}
	return "", fmt.Errorf("%s needs a key: set %s", p.Name, strings.Join(p.KeyVariables, " or "))
}

// Format makes one call, and does not retry. With an error it still returns the tokens that were spent.
type Format func(context.Context, Request) (Reply, error)

// Request is a conversation so far, and where to send it.
type Request struct {
	Model, BaseURL, Key string
	// Messages has Native only where this same model wrote it.
	Messages []contracts.Message
	Tools    []contracts.ToolSpec
	// Known is what the provider's table says of the model. It is zero for an unknown model, and after ErrParameter.
	Known Model
	// Effort is the level that the user asked for, if any. Known.Effort turns it into the one to send.
	Effort string
	// CacheKey is the same for all the calls of one goal, so that a server can route them to the same cache. It may be empty.
	CacheKey string
	// MaxOutputTokens is zero to leave the provider's own limit in force.
	MaxOutputTokens int64
	// Temperature is nil for the provider's own.
	Temperature *float64
	// Progress is called whenever more of the reply has come. A call with none for too long is given up.
	Progress func(bytes int)
	// Thinking is called when the model begins to think, and at each sign of life while it does.
	// Thinking may be silent, so Pawl then waits longer for Progress. It may be nil.
	Thinking func()
}

// Reply is the model's turn.
type Reply struct {
	Message contracts.Message
	Tokens
}

// Tokens are as the server counts them, and zero if it does not.
type Tokens struct {
	// Input includes CacheRead and CacheWrite, and Output includes reasoning.
	Input, Output, CacheRead, CacheWrite int64
}
