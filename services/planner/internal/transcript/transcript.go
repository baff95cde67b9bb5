// Package transcript plays the planner's test transcripts: text files in which
// each "> " line is an input and the indented lines under it are the events
// that Decide returns. The tests of the core and of the driver share them.
package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// Played is a transcript after one pass with no faults.
type Played struct {
	// Text is the transcript with the events that were really decided.
	Text   string
	Inputs []core.Input
	Final  core.State
	Rules  plan.Rules

	reader reader
}

// Start returns a transcript that has no input yet, for the goal with the given id.
func Start(goal string) *Played {
	return &Played{reader: reader{goal: goal, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}}
}

// Step runs one input through Decide and Apply, and shows the state after each event.
func (p *Played) Step(command string, show func(core.State)) error {
	p.Text += "> " + command + "\n"
	in, err := p.reader.input(p.Final, strings.Fields(command))
	if err != nil {
		return fmt.Errorf("%w, at the end of:\n%s", err, p.Text)
	}
	p.Inputs = append(p.Inputs, in)
	p.Rules = in.Rules
	for _, e := range core.Decide(p.Final, in) {
		p.Final = core.Apply(p.Final, e, in.Now)
		p.Text += fmt.Sprintf("  %s%s\n", describePlace(e.Place), describe(e))
		show(p.Final)
	}
	return nil
}

// Play runs all of a transcript's inputs.
func Play(text, goal string) (Played, error) {
	played := Start(goal)
	for line := range strings.Lines(text) {
		command, isInput := strings.CutPrefix(line, "> ")
		isEvent := strings.HasPrefix(line, "  ")
		switch {
		case isInput:
			if err := played.Step(strings.TrimSuffix(command, "\n"), func(core.State) {}); err != nil {
				return *played, err
			}
		case !isEvent:
			// Comments and blank lines are kept, while Step writes the events anew.
			played.Text += line
		}
	}
	return *played, nil
}
