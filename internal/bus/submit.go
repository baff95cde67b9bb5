package bus

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ErrTaken says that an id belongs to a goal with other content.
var ErrTaken = errors.New("belongs to another goal: submit this one under a new id")

// Submit publishes a goal that has an id. One that the bus has had already starts nothing.
func (b *Bus) Submit(ctx context.Context, submission contracts.Submission) error {
	if !contracts.ValidID(submission.ID) {
		return errors.New("id: it must be 1 to 64 letters, digits, - or _")
	}
	owner, err := b.Owner(ctx, submission.ID)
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
	if err = Publish(ctx, b, lane, submission); errors.Is(err, nats.ErrMaxPayload) {
		return fmt.Errorf("the goal is over the bus's limit of %d KiB for one message: %w", b.js.Conn().MaxPayload()>>10, err)
	}
	return err
}

// NewID returns an id for a goal or a batch.
func NewID() string {
	id := make([]byte, 5)
	_, _ = rand.Read(id) // it never fails
	return hex.EncodeToString(id)
}
