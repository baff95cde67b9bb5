package eventlog

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ErrTaken says that an id belongs to a goal with other content.
var ErrTaken = errors.New("belongs to another goal: submit this one under a new id")

// Owner returns the digest of the submission that has an id, or "" if the id is free.
func (l Log) Owner(ctx context.Context, goal string) (contracts.Digest, error) {
	for e, err := range l.Entries(ctx, goal, 0) {
		if err != nil || e.IsRecord() {
			return e.Submission(), err
		}
	}
	return "", nil
}

// Submit publishes a goal that has an id, unless another goal has that id. One that has a log already starts nothing.
func (l Log) Submit(ctx context.Context, submission contracts.Submission) error {
	if !contracts.ValidID(submission.ID) {
		return errors.New("id: it must be 1 to 64 letters, digits, - or _")
	}
	owner, err := l.Owner(ctx, submission.ID)
	if err != nil {
		return err
	}
	if owner != "" && owner != submission.Digest() {
		return fmt.Errorf("the id %s %w", submission.ID, ErrTaken)
	}
	lane := contracts.Submit
	if submission.Batch != "" {
		lane = contracts.SubmitBatch
	}
	err = bus.Publish(ctx, l.bus, lane, submission)
	if errors.Is(err, nats.ErrMaxPayload) {
		limit := l.bus.JetStream().Conn().MaxPayload()
		return fmt.Errorf("the goal is over the bus's limit of %d KiB for one message: %w", limit>>10, err)
	}
	return err
}
