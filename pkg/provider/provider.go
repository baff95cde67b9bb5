// Package provider is the contract between Pawl and a model's API: one turn in,
// one message out. Retries, budgets and the transcript are Pawl's.
package provider

import (
	"context"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Provider is a family of models. Its Name is what --model has before the slash.
type Provider struct {
	Name string
	// Check refuses, before a goal starts, an endpoint that could never work. Optional.
	Check func(Endpoint) error
	// Complete makes one call, and does not retry.
	Complete func(context.Context, Endpoint, Request) (Reply, error)
}

// Endpoint is a model and where it is served.
type Endpoint struct {
	Model   string
	BaseURL string
}

// Request is a conversation so far.
type Request struct {
	Messages []contracts.Message
	Tools    []contracts.ToolSpec
	// MaxOutputTokens is zero when the budget leaves the provider's own limit in force.
	MaxOutputTokens int64
}

// Reply is the model's turn. Token counts are zero if the server gave none.
type Reply struct {
	Message                   contracts.Message
	InputTokens, OutputTokens int64
}

// Transient marks an error that may pass. Any other error ends the goal.
type Transient struct {
	Err error
	// After is the wait that the server asked for, or zero.
	After time.Duration
}

func (t *Transient) Error() string { return t.Err.Error() }

func (t *Transient) Unwrap() error { return t.Err }
