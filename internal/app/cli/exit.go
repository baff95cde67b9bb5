package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
)

// The exit codes that are not an outcome's.
const (
	exitRefused     = 1
	exitUsage       = 2
	exitEnvironment = 3
	exitInterrupted = 130
)

// exit is an error with the exit code that it calls for.
type exit struct {
	code int
	error
}

func (e exit) Unwrap() error { return e.error }

// withExit gives an error the exit code that follows from its blame, or else the given one.
func withExit(err error, otherwise int) error {
	if err == nil || errors.As(err, new(exit)) {
		return err
	}
	switch goals.BlameOf(err) {
	case goals.Refusal:
		return exit{exitRefused, err}
	case goals.Mistake:
		return exit{exitUsage, err}
	case goals.Environment:
		return exit{exitEnvironment, err}
	case goals.Unknown:
	}
	return exit{otherwise, err}
}

// runner is what cobra calls to run a command.
type runner = func(*cobra.Command, []string) error

// action makes a command of a function. An error that blames nobody is taken for the environment's.
func action(do func(ctx context.Context, args []string) error) runner {
	return func(cmd *cobra.Command, args []string) error {
		return withExit(do(cmd.Context(), args), exitEnvironment)
	}
}
