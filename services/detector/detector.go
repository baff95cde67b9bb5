// Package detector validates a goal, picks its domain and checks, and freezes its spec.
package detector

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Service is one detector.
type Service struct {
	Catalog  catalog.Catalog
	Blobs    blob.Store
	Store    *snapshot.Store
	Cache    *cache.Keeper
	Operator config.Operator
	// Trusting says that only the operator can submit, as in a local run.
	Trusting bool
}

// Serve adds the detector to a bus.
func (s *Service) Serve(b *bus.Bus) {
	fit := func() error { return disk.Room(os.TempDir(), s.Store.Dir()) }
	group := bus.Group{Name: "detector", Concurrency: max(runtime.NumCPU(), 4), Fit: fit}
	for _, lane := range []contracts.Topic[contracts.Submission]{contracts.Submit, contracts.SubmitBatch} {
		bus.HandleBytes(b, group, lane, func(ctx context.Context, data []byte, stamp string) error {
			opened, err := s.open(ctx, b, data, stamp)
			err = cmp.Or(fit(), err)
			if err != nil {
				return err
			}
			return bus.Publish(ctx, b, contracts.Open, opened)
		})
	}
	bus.WorkWhile(b, contracts.Push, 2, fit, s.push)
}

// open answers every submission: one that cannot start opens with a refusal.
func (s *Service) open(ctx context.Context, b *bus.Bus, data []byte, stamp string) (contracts.Opened, error) {
	submission, err := parse(data)
	o := contracts.Opened{
		ID: submission.ID, Submission: identity(submission, data, err), Trace: bus.TraceOf(ctx),
		Goal: clip.Middle(redact.Text(submission.Goal), 4*MaxGoal),
	}
	if !contracts.ValidID(o.ID) {
		// A redelivery must not start a second goal.
		o.ID = contracts.DigestOf([]byte(stamp)).Hex()[:12]
	}
	telemetry.About(ctx, o.ID)
	if contracts.ValidID(submission.Batch) {
		o.Batch = submission.Batch
	}
	switch owner, unknown := eventlog.On(b).Owner(ctx, o.ID); {
	case unknown != nil:
		return o, unknown
	case owner != "":
		// The planner tells a repeat from a clash, and needs no more than the digest for that.
		err = invalid(eventlog.ErrTaken)
	}
	var plan Plan
	if err == nil {
		plan, err = s.Plan(ctx, submission)
	}
	// What went wrong while this detector was being stopped is no fault of the goal's.
	if refusal, refused := errors.AsType[*contracts.Failure](err); refused && ctx.Err() == nil {
		o.Refusal = &contracts.Failure{Reason: refusal.Reason, Message: clip.Middle(redact.Text(refusal.Message), 4096)}
		o.Domain = plan.Spec.Domain
		if s.Trusting {
			o.Workspace = submission.Workspace
		}
		return o, nil
	}
	if err != nil {
		return o, err
	}
	spec := plan.Spec
	o.Domain = spec.Domain
	o.Workspace = spec.Workspace
	o.Model = spec.Options.Model
	o.Limits = spec.Options.Limits
	o.Actuators = actuators(spec)
	o.Rejections = spec.Energy.Budget
	o.Cadence = plan.Domain.Suite.Cadence
	o.Duties = slices.Sorted(maps.Keys(spec.Models))
	o.Start = spec.Start
	o.Acceptance = len(submission.Accept) > 0
	o.Push = spec.Push
	o.Graph = spec.Graph
	o.Ask = spec.Options.Ask
	o.Confirm = plan.Domain.Completion == domain.CompleteOnConfirmation && spec.Patch == ""
	o.Claims = claims(plan)
	o.Spec, err = s.Blobs.PutJSON(ctx, spec)
	return o, err
}

func parse(data []byte) (submission contracts.Submission, err error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&submission)
	if err == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows the first object. Publish each goal as a message of its own")
	}
	if err != nil {
		// The refusal should still reach the subject that the client listens on.
		var named struct{ ID string }
		_ = json.NewDecoder(bytes.NewReader(data)).Decode(&named)
		return contracts.Submission{ID: named.ID}, invalid(fmt.Errorf("the submission is not a valid goal: %w", strict.Explain(err)))
	}
	return submission, nil
}

// identity is the same for two submissions that differ only in how their JSON is laid out.
func identity(submission contracts.Submission, data []byte, unreadable error) contracts.Digest {
	if unreadable == nil {
		return submission.Digest()
	}
	return contracts.DigestOf(data)
}

func actuators(spec contracts.Spec) []contracts.Actuator {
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

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return contracts.Fail(contracts.ReasonInvalidGoal, err)
}
