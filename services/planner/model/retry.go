package model

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	// maxTries take a few seconds, unless the server asks for longer waits.
	maxTries = 5
	// No try begins later than this after the first. The user sees nothing of these waits, so a longer one is left to the planner.
	quietWait = 15 * time.Second
	// waitBeforeFallback is longer, because a fallback keeps the conversation, and a minute's rate limit is a poor reason to change models.
	waitBeforeFallback = 75 * time.Second
	// leastUsefulOutput is the lowest limit on output that is worth trying.
	leastUsefulOutput = 1024
)

// callWithRetries asks one model, and asks again for a short while if its failures may pass, or if the request can be mended.
func (t *thinking) callWithRetries(ctx context.Context, call *preparedCall, hasFallback bool) (contracts.Message, error) {
	deadline := time.Now().Add(quietWait)
	if hasFallback {
		deadline = time.Now().Add(waitBeforeFallback)
	}
	waits := backoff.NewExponentialBackOff()
	for try := 1; ; try++ {
		reply, err := t.callOnce(ctx, call)
		if err == nil || try == maxTries {
			return reply, err
		}
		transient, isTransient := errors.AsType[*provider.Transient](err)
		if !isTransient {
			isMended := call.mend(err, t.spec.Options.MaxOutputTokens)
			if !isMended {
				return reply, err
			}
			continue
		}
		wait := cmp.Or(transient.After, waits.NextBackOff())
		// The planner does not ask again after a garbled reply, so that gets all its tries here, however long they take.
		if wait > time.Until(deadline) && !transient.Garbled {
			return reply, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return reply, err
		}
	}
}

// mend changes a call so that the server may take it, and reports whether there was anything to change.
func (c *preparedCall) mend(err error, askedOutput int64) bool {
	if tooLarge, isTooLarge := errors.AsType[*provider.TooLarge](err); isTooLarge {
		sent := c.request.MaxOutputTokens
		lower := max(cmp.Or(tooLarge.Affordable, sent-tooLarge.Excess), leastUsefulOutput)
		c.wantedOutput = lower
		return sent == 0 || lower < sent
	}
	if errors.Is(err, provider.ErrParameter) && c.request.Known.IsKnown() {
		// A gateway may know less of a model than its maker does. What the user asked for stays.
		c.request.Known = provider.Model{}
		c.request.CacheKey = ""
		c.wantedOutput = askedOutput
		return true
	}
	return false
}
