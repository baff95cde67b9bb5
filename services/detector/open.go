package detector

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const maxRefusal = 4096

// open answers every submission: one that cannot start opens with a refusal.
// The stamp is the same for each delivery of the message.
func (s *Service) open(ctx context.Context, log eventlog.Log, data []byte, stamp string) (contracts.Opened, error) {
	submission, unreadable := parse(data)
	opened := identify(submission, stamp)
	opened.Trace = bus.TraceOf(ctx)
	if unreadable != nil {
		opened.Submission = contracts.DigestOf(data)
	}
	telemetry.About(ctx, opened.ID)

	owner, err := log.Owner(ctx, opened.ID)
	if err != nil {
		return opened, err
	}
	var plan Plan
	switch {
	case owner != "":
		// The planner tells a repeat from a clash, and needs no more than the digest for that.
		err = invalid(eventlog.ErrTaken)
	case unreadable != nil:
		err = unreadable
	default:
		submission.ID = opened.ID
		plan, err = s.Plan(ctx, submission)
	}
	opened.Domain = plan.Spec.Domain

	// What went wrong while this detector was being stopped is no fault of the goal's.
	if refusal, isRefused := errors.AsType[*contracts.Failure](err); isRefused && ctx.Err() == nil {
		opened.Refusal = &contracts.Failure{Reason: refusal.Reason, Message: clip.Middle(redact.Text(refusal.Message), maxRefusal)}
		if s.Local {
			opened.Workspace = submission.Workspace
		}
		return opened, nil
	}
	if err != nil {
		return opened, err
	}
	opened = withTerms(opened, plan)
	opened.Acceptance = len(submission.Accept) > 0
	opened.Spec, err = s.Blobs.PutJSON(ctx, plan.Spec)
	return opened, err
}

// parse reads a submission. With an error it still returns the id, so that the refusal reaches the subject that the client listens on.
func parse(data []byte) (submission contracts.Submission, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&submission)
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows the first object. Publish each goal as a message of its own")
	}
	if err == nil {
		return submission, nil
	}
	var named struct{ ID string }
	_ = json.NewDecoder(bytes.NewReader(data)).Decode(&named)
	return contracts.Submission{ID: named.ID}, invalid(fmt.Errorf("the submission is not a valid goal: %w", strict.Explain(err)))
}

// identify returns as much of a goal's first event as even a refused goal has.
func identify(submission contracts.Submission, stamp string) contracts.Opened {
	opened := contracts.Opened{
		ID:         submission.ID,
		Submission: submission.Digest(),
		Goal:       clip.Middle(redact.Text(intake.GoalOf(submission)), utf8.UTFMax*intake.MaxGoal),
	}
	if !contracts.ValidID(opened.ID) {
		// The id follows from the message, so that a redelivery starts no second goal.
		opened.ID = contracts.DigestOf([]byte(stamp)).Hex()[:12]
	}
	if contracts.ValidID(submission.Batch) {
		opened.Batch = submission.Batch
	}
	return opened
}

// withTerms adds the parts of a spec that the planner decides by. It never reads the spec itself on replay.
func withTerms(opened contracts.Opened, plan Plan) contracts.Opened {
	spec := plan.Spec
	opened.Workspace = spec.Workspace
	opened.Start = spec.Start
	opened.Model = spec.Options.Model
	opened.Actuators = actuatorsOf(spec)
	opened.Duties = slices.Sorted(maps.Keys(spec.Models))
	opened.Limits = spec.Options.Limits
	opened.Rejections = spec.Energy.Budget
	opened.Cadence = plan.Domain.Suite.Cadence
	opened.Graph = spec.Graph
	opened.Ask = spec.Options.Ask
	opened.Confirm = plan.Domain.Completion == domain.CompleteOnConfirmation && spec.Patch == ""
	opened.Claims = claimsOf(plan)
	opened.Push = spec.Push
	opened.PR = spec.PRBase != ""
	opened.Continues = spec.Continues
	return opened
}

// actuatorsOf returns those that work on a goal, in the order in which they get their turn.
func actuatorsOf(spec contracts.Spec) []contracts.Actuator {
	switch {
	case spec.Patch != "":
		return []contracts.Actuator{contracts.Patch}
	case spec.Options.Agent != "":
		return []contracts.Actuator{contracts.Mechanical, contracts.Agent}
	case spec.Options.Model != "":
		return []contracts.Actuator{contracts.Mechanical, contracts.Model}
	default:
		return []contracts.Actuator{contracts.Mechanical}
	}
}

func claimsOf(plan Plan) *contracts.Claims {
	barrier := contracts.Claim{NotClaimed: plan.Domain.Barrier.NotClaimed}
	if barrier.NotClaimed == "" {
		barrier.Claimed = "each changed file passes the domain's barrier"
	}
	return &contracts.Claims{Stability: plan.Spec.Energy.Stability, Barrier: barrier}
}
