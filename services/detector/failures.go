package detector

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// invalid blames the goal for an error, unless that is nil.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return contracts.Fail(contracts.ReasonInvalidGoal, err)
}

// unusable blames the environment for an error about some field, unless it came of this detector's being stopped.
func unusable(ctx context.Context, field string, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(*contracts.Failure)) {
		return err
	}
	return contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("%s: %w", field, err))
}
