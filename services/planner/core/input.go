package core

import (
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Input is something that happened to a goal, with its circumstances. If nothing happened but that time passed, it is a tick.
type Input struct {
	Now time.Time

	// At most one of these six is set, and says what happened.
	Open     *contracts.Opened
	Answer   *Answer
	Response *contracts.Response
	Report   *contracts.StepReport
	Event    *contracts.DomainEvent
	Cancel   bool

	// Resume says that nothing has run since the goal's last event.
	Resume bool
	// Slept is the time for which the planner has not run since it last decided on the goal, as when a laptop sleeps.
	Slept time.Duration
	// Fault says that what is stored of the goal cannot be read, so that it can only end.
	Fault *contracts.Failure
	// Hold keeps a goal that has yet to start waiting for its turn, with its clock not running.
	Hold bool
	// Rules holds the domain's pure hooks. Their answers go into events, so Apply needs none.
	Rules plan.Rules
}

// Answer is a worker's reply. One field is set beside Request.
type Answer struct {
	Request int
	Thought *contracts.Thought
	Effect  *contracts.Effect
	Reading *contracts.Reading
	Ruling  *contracts.Ruling
	Pushed  *contracts.Pushed
	Failure *contracts.Failure
}
