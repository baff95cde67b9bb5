package toolexec

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxExplanation bounds the bytes of an agent's summary.
const maxExplanation = 4000

// submission is what an outside agent says of its work. It has the arguments of a model's submit.
type submission struct {
	Summary     string                     `json:"summary"`
	TestChanges []contracts.DeclaredChange `json:"test_changes"`
}

// takeSubmission returns what the agent has written of its work, without any secret that it was granted.
func (a *action) takeSubmission(ctx context.Context, site *worksite.Site) (submission, error) {
	content, err := site.TakeSubmitFile(ctx)
	if err != nil || content == nil {
		return submission{}, err
	}
	maskGranted := a.Worker.Masker(ctx, a.draft)
	return parseSubmission(content, func(text string) string {
		return maskGranted(redact.Values(text, site.AgentVariables()))
	})
}

// parseSubmission reads an agent's file. With an error it still returns the summary, if that could be read.
func parseSubmission(content []byte, mask func(string) string) (submission, error) {
	var written submission
	err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &written)
	s := submission{Summary: clip.Middle(mask(strings.TrimSpace(written.Summary)), maxExplanation)}
	switch {
	case errors.As(err, new(*json.UnmarshalTypeError)):
		return s, errors.New("summary must be text, and test_changes a list of {test, why}")
	case err != nil:
		return s, fmt.Errorf("it is not JSON: %w", err)
	case len(written.TestChanges) > contracts.MaxDeclaredChanges:
		return s, fmt.Errorf("it has over %d test_changes: use * in their patterns", contracts.MaxDeclaredChanges)
	}
	var changes []contracts.DeclaredChange
	for _, change := range written.TestChanges {
		test := strings.TrimSpace(change.Test)
		why := strings.TrimSpace(change.Why)
		if test == "" || why == "" || len(test) > contracts.MaxDeclaredBytes {
			return s, fmt.Errorf("each of test_changes needs a why, and a test of at most %d bytes", contracts.MaxDeclaredBytes)
		}
		changes = append(changes, contracts.DeclaredChange{Test: mask(test), Why: clip.Line(mask(why), contracts.MaxDeclaredBytes)})
	}
	s.TestChanges = changes
	return s, nil
}
