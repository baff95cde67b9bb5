package provider

import (
	"errors"
	"time"
)

// The errors that Pawl acts on. After any error that is not mended, the next model of the fallback chain is tried.
var (
	// ErrOverflow makes Pawl compact the conversation.
	ErrOverflow = errors.New("the conversation is longer than the model's context window")
	// ErrKey makes Pawl tell the user which variable to set.
	ErrKey = errors.New("the key was refused")
	// ErrCutOff comes with as much of the reply as there is. Pawl runs none of its calls, and tells the model.
	ErrCutOff = errors.New("the reply was cut off at the limit on output")
	// ErrRefused says that the model or a safety filter declined. The same model is not asked again.
	ErrRefused = errors.New("the model or its provider's safety filter refused")
	// ErrQuota says that the account has no credit left, or has used up a day's allowance.
	ErrQuota = errors.New("the account's credit or quota is used up")
	// ErrParameter makes Pawl send the request again as it would to an unknown model.
	ErrParameter = errors.New("the server refused a setting")
)

// Transient marks an error that may pass. Pawl tries again a few times, and then waits for the outage to end.
type Transient struct {
	Err error
	// After is the wait that the server asked for, or zero.
	After time.Duration
	// Garbled says that the server is up, and its reply was unusable. Another try may do better, but a long wait will not.
	Garbled bool
}

func (t *Transient) Error() string { return t.Err.Error() }

func (t *Transient) Unwrap() error { return t.Err }

// TooLarge says that a request's input and its limit on output together are more than the account may ask for at once.
// No wait mends that, so Pawl tries again with a lower limit.
type TooLarge struct {
	Err error
	// Affordable is the limit that the server would take, and Excess is by how many tokens the request is over. A server gives one of them.
	Affordable, Excess int64
}

func (t *TooLarge) Error() string { return t.Err.Error() }

func (t *TooLarge) Unwrap() error { return t.Err }
