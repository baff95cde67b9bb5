// Package transcript plays the planner's test transcripts: text files in which
// each "> " line is an input and the indented lines under it are the events
// that Decide returns. The tests of the core and of the driver share them.
package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// Played is a transcript after one pass with no faults.
type Played struct {
	// Text is the transcript with the events that were really decided.
	Text   string
	Inputs []core.Input
	Final  core.State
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
		played.Inputs = append(played.Inputs, in)
		for _, e := range core.Decide(played.Final, in) {
			played.Final = core.Apply(played.Final, e, in.Now)
			fmt.Fprintf(&out, "  %s\n", describe(e))
		}
	}
	played.Text = out.String()
	return played, nil
}

func describe(e contracts.Event) string {
	switch {
	case e.Opened != nil:
		return "opened"
	case e.Clocked != nil:
		return "deadline " + e.Clocked.Deadline.Format("Jan 2 15:04")
	case e.Planned != nil:
		return fmt.Sprintf("planned %d step", len(e.Planned.Steps))
	case e.Engaged != nil:
		return fmt.Sprintf("engaged %s on %s", e.Engaged.Actuator, e.Engaged.Draft.Tree) + describeDuty(e.Engaged.Duty)
	case e.Asked != nil:
		return describeAsk(e.Request, *e.Asked)
	case e.Thought != nil:
		return fmt.Sprintf("thought #%d", e.Request)
	case e.Acted != nil:
		return fmt.Sprintf("acted #%d, draft %s", e.Request, e.Acted.Draft.Tree)
	case e.Told != nil:
		return strings.TrimSpace(fmt.Sprintf("told %s %s", e.Told.Kind, e.Told.Call))
	case e.Compacted != nil:
		return describeTranscript(e.Compacted.Transcript)
	case e.Waited != nil:
		return fmt.Sprintf("waited for %s until %s", e.Waited.Kind, e.Waited.Expires.Format("Jan 2 15:04"))
	case e.Responded != nil:
		return "responded " + string(e.Responded.Choice)
	case e.Opined != nil:
		return fmt.Sprintf("opined %q", e.Opined.Objection)
	case e.Offered != nil:
		return fmt.Sprintf("offered %s for %s", e.Offered.Candidate.Tree, e.Offered.Purpose)
	case e.Wanted != nil:
		return fmt.Sprintf("wanted %d", len(e.Wanted.Measurements))
	case e.Measured != nil:
		return fmt.Sprintf("measured #%d", e.Request)
	case e.Judged != nil:
		return fmt.Sprintf("judged #%d %s", e.Request, e.Judged.Verdict)
	default:
		return describeEnd(*e.Ended)
	}
}

func describeTranscript(entries []contracts.Entry) string {
	text := "compacted to"
	for _, entry := range entries {
		text += " " + string(entry.Kind) + entry.Call
	}
	return text
}

func describeDuty(duty contracts.Duty) string {
	if duty == "" || duty == contracts.Acting {
		return ""
	}
	return " to " + string(duty)
}

func describeAsk(id int, asked contracts.Asked) string {
	text := fmt.Sprintf("asked #%d %s", id, asked.Job) + describeDuty(asked.Duty)
	if asked.Compact {
		text += " to summarize"
	}
	if asked.Measurement != nil {
		text += " " + asked.Measurement.Check.ID
	}
	if asked.Reserved != nil {
		text += fmt.Sprintf(", %d tokens reserved", asked.Reserved.Tokens)
	}
	return text
}

func describeEnd(r contracts.Result) string {
	words := []string{"ended " + string(r.Outcome), string(r.Reason)}
	if r.Delivered != nil {
		words = append(words, "delivers "+r.Delivered.Tree)
	}
	if r.Certificate != nil {
		words = append(words, fmt.Sprintf("certificate with %d attempts", len(r.Certificate.Attempts)))
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), ", ")
}
