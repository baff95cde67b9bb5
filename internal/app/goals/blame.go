package goals

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Blame says whose fault an error is. Each face turns that into its own terms, such as an exit code.
type Blame int

// The kinds of blame.
const (
	// Unknown is for an error that says nothing of this.
	Unknown Blame = iota
	// Refusal means that the request was understood, and that the goal or the folder is in no state for it.
	Refusal
	// Mistake means that the request itself is wrong.
	Mistake
	// Environment means that the bus or the disk is at fault.
	Environment
)

type blamed struct {
	error
	blame Blame
}

func (b blamed) Unwrap() error { return b.error }

// BlameOf returns the blame that was put on an error, or on one that it wraps.
func BlameOf(err error) Blame {
	found, _ := errors.AsType[blamed](err)
	return found.blame
}

// Refused marks an error as a Refusal, unless it is nil or has been blamed.
func Refused(err error) error { return withBlame(err, Refusal) }

// Mistaken marks an error as a Mistake, unless it is nil, has been blamed, or is the bus's or the disk's.
func Mistaken(err error) error {
	if errors.Is(err, persist.ErrFull) || errors.Is(err, persist.ErrUnavailable) || errors.Is(err, syscall.ENOSPC) {
		return withBlame(err, Environment)
	}
	return withBlame(err, Mistake)
}

// MistakenIfInvalid marks an error as a Mistake if it is the detector's refusal of an invalid goal.
func MistakenIfInvalid(err error) error {
	if failure, isFailure := errors.AsType[*contracts.Failure](err); isFailure && failure.Reason == contracts.ReasonInvalidGoal {
		return Mistaken(err)
	}
	return err
}

func withBlame(err error, blame Blame) error {
	if err == nil || BlameOf(err) != Unknown {
		return err
	}
	return blamed{error: err, blame: blame}
}

func refuse(format string, args ...any) error { return Refused(fmt.Errorf(format, args...)) }

func mistake(format string, args ...any) error { return Mistaken(fmt.Errorf(format, args...)) }

// AlreadyEnded returns the refusal of something that only an open goal can do.
func AlreadyEnded(r contracts.Result) error {
	return refuse("goal %s has already ended, as %s", r.ID, r.Outcome)
}
