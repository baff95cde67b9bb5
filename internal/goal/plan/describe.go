package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Describe returns what an actuator needs to know of its step.
func Describe(step contracts.LiveStep, world contracts.World) string {
	lines := []string{strings.TrimSpace(fmt.Sprintf("Step %s: %s\n%s", step.ID, step.Title, step.Detail))}
	add := func(label string, entries ...string) {
		if text := strings.Join(entries, "; "); text != "" {
			lines = append(lines, label+": "+text)
		}
	}
	add("It may add new files, and of those that exist change only", step.Writes...)
	add("It must fix", step.Targets...)
	add("Its capability", step.Capability)
	add("Its input", string(step.Input))
	add("Its data", string(step.Data))
	add("A note on it", step.Note)
	for _, ref := range step.Refs {
		add("From "+ref.Source, ref.Quote)
	}
	add("Constraints", world.Constraints...)
	for _, other := range world.Steps {
		if slices.Contains(step.After, other.ID) {
			add("The output of step "+other.ID, string(other.Output))
		}
	}
	return clip.Middle(strings.Join(lines, "\n"), contracts.MaxStepBytes)
}
