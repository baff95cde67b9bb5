package bus

import (
	"context"
	"encoding/json"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A request may be delivered twice. What must not be done twice, such as a paid call
// or a tool with effects outside the draft, leaves a mark under the request's name.

// StoreThought keeps a model's reply under its request, so that it is paid for once.
func (b *Bus) StoreThought(ctx context.Context, ref contracts.Ref, thought contracts.Thought) error {
	return b.publishJSON(ctx, thoughtSubjects+ref.String(), thought, nil)
}

// StoredThought returns the reply kept for a request, or nil.
func (b *Bus) StoredThought(ctx context.Context, ref contracts.Ref) (*contracts.Thought, error) {
	m, err := b.Last(ctx, thoughtStream, thoughtSubjects+ref.String())
	// A message without the header was not stored by Pawl.
	if m == nil || m.Header.Get(formatHeader) == "" {
		return nil, err
	}
	thought := new(contracts.Thought)
	return thought, json.Unmarshal(m.Data, thought)
}

// Claim records that work on a request has begun, and reports whether that is for the first time.
func (b *Bus) Claim(ctx context.Context, ref contracts.Ref) (bool, error) {
	data, err := json.Marshal(ref)
	if err != nil {
		return false, err
	}
	return b.PublishAfter(ctx, claimSubjects+ref.String(), data, 0)
}

// ForgetWork removes the stored replies and the claims of a goal that has ended.
func (b *Bus) ForgetWork(ctx context.Context, goal string) error {
	marks, err := b.Stream(ctx, thoughtStream)
	if err != nil {
		return err
	}
	for _, prefix := range []string{thoughtSubjects, claimSubjects} {
		if err := persist.Purge(ctx, b.js.Conn(), marks, prefix+goal+".*"); err != nil {
			return err
		}
	}
	return nil
}
