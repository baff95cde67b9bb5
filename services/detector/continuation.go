package detector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxCarriedText bounds each text that a goal takes over, in bytes, since its result and its prompts repeat them.
const maxCarriedText = 4 * intake.MaxGoal

// addContinuation gives a spec what its goal takes over from an earlier one. Anyone on the bus can write that, so none of it is
// trusted: the draft is judged against the base as any candidate is, and here it is only seen to be whole.
func (s *Service) addContinuation(ctx context.Context, spec *contracts.Spec, given *contracts.Continuation) error {
	if given == nil {
		return nil
	}
	if err := checkContinuation(*given, spec.Patch != ""); err != nil {
		return invalid(fmt.Errorf("continues: %w", err))
	}
	if given.Draft != nil {
		if _, err := s.Store.Load(ctx, *given.Draft); err != nil {
			return unusable(ctx, "continues.draft", err)
		}
	}
	for _, entry := range given.Transcript {
		if entry.Blob == "" {
			continue
		}
		isStored, err := s.Blobs.Has(ctx, entry.Blob)
		if err != nil {
			return err
		}
		if !isStored {
			return invalid(fmt.Errorf("continues: %s of the conversation is not in the blob store", entry.Blob))
		}
	}
	taken := *given
	taken.More = redact.Text(given.More)
	taken.Ending = redact.Text(given.Ending)
	taken.Summary = redact.Text(given.Summary)
	spec.Continues = &taken
	return nil
}

func checkContinuation(c contracts.Continuation, isPatch bool) error {
	hasBadBlob := func(e contracts.Entry) bool { return e.Blob != "" && !e.Blob.Valid() }
	switch {
	case !contracts.ValidID(c.Goal):
		return errors.New("its goal must be an id")
	case isPatch && (c.Draft != nil || len(c.Transcript) > 0):
		return errors.New("a patch is judged against the base, so it takes over no draft and no conversation")
	case max(len(c.More), len(c.Ending), len(c.Summary)) > maxCarriedText:
		return fmt.Errorf("each of its texts may have %d bytes", maxCarriedText)
	case !slices.Contains([]contracts.Actuator{"", contracts.Model, contracts.Agent}, c.SummaryBy):
		return errors.New("its summary must be by a model or an agent")
	case slices.ContainsFunc(c.Transcript, hasBadBlob):
		return errors.New("its conversation names a blob by something that is no digest")
	case c.Targets != nil && len(c.Targets.Patterns) > contracts.MaxTargets:
		return fmt.Errorf("it has over %d targets", contracts.MaxTargets)
	default:
		return nil
	}
}
