// Package mismatch must not compile, and only because of its last call.
package mismatch

import (
	"context"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func publish(ctx context.Context, b *bus.Bus) {
	_ = bus.Publish(ctx, b, contracts.Cancel, contracts.Cancellation{})
	_ = bus.Publish(ctx, b, contracts.Submit, contracts.Cancellation{})
}
