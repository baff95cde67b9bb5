// Package transcript plays the planner's test transcripts: text files in which
// each "> " line is an input and the indented lines under it are the events
// that Decide returns. The tests of the core and of the driver share them.
package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/plan"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// Played is a transcript after one pass with no faults.
type Played struct {
	// Text is the transcript with the events that were really decided.
	Text   string
	Inputs []core.Input
	Final  core.State
	Rules  plan.Rules
}

// Play runs a transcript's inputs through Decide and Apply, for the goal with the given id.
func Play(text, goal string) (Played, error) {
	var played Played
	var out strings.Builder
	reader := reader{goal: goal, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		out.WriteString(line)
		command, isInput := strings.CutPrefix(line, "> ")
		if !isInput {
			continue
		}
		in, err := reader.input(played.Final, strings.Fields(command))
		if err != nil {
			return played, fmt.Errorf("%q: %w, after:\n%s", command, err, &out)
		}
		played.Inputs, played.Rules = append(played.Inputs, in), in.Rules
		for _, e := range core.Decide(played.Final, in) {
			played.Final = core.Apply(played.Final, e, in.Now)
			fmt.Fprintf(&out, "  %s%s\n", place(e.Place), cmp.Or(describePlanning(e), describe(e)))
		}
	}
	played.Text = out.String()
	return played, nil
}
