package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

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
		return "waited for " + string(e.Waited.Kind) + until(e.Waited.Expires)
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
	case e.Ended != nil:
		return describeEnd(*e.Ended)
	default:
		return ""
	}
}

// place leaves out that of a goal's only step.
func place(at contracts.Place) string {
	switch {
	case at.Branch > 1:
		return fmt.Sprintf("%s/%d: ", at.Step, at.Branch)
	case at.Step == "" || at.Step == "main":
		return ""
	default:
		return at.Step + ": "
	}
}

func describePlanning(e contracts.Event) string {
	switch {
	case e.Drafted != nil:
		return strings.TrimSpace(fmt.Sprint("drafted ", e.Drafted.Stage, " ", strings.Join(e.Drafted.Assessed, " "), e.Drafted.Question))
	case e.Sourced != nil:
		return "sourced " + e.Sourced.Name
	case e.Interpreted != nil:
		return "interpreted"
	case e.Proposed != nil:
		return "proposed, to " + string(e.Proposed.Mode)
	case e.Adopted != nil:
		return fmt.Sprint("adopted version ", e.Adopted.Version)
	case e.Flagged != nil:
		return "flagged " + e.Flagged.Event + e.Flagged.Step
	case e.Dropped != nil:
		return "dropped: " + strings.TrimSpace(e.Dropped.Why)
	case e.Observed != nil:
		return "observed " + e.Observed.ID
	case e.Reported != nil:
		return fmt.Sprint("reported ", e.Reported.Step, " ", e.Reported.Action)
	case e.Heard != nil:
		return strings.TrimSuffix("heard: "+strings.Join(strings.Fields(e.Heard.Refusal), " "), ": ")
	case e.Told != nil && e.Told.Kind == contracts.EntryFindings:
		return "told findings: " + strings.Join(strings.Fields(e.Told.Text), " ")
	default:
		return describeWork(e)
	}
}

func describeWork(e contracts.Event) string {
	switch {
	case e.Moved != nil:
		var moves []string
		for _, move := range e.Moved.Moves {
			moves = append(moves, move.Step+" "+string(move.State))
		}
		return "moved " + strings.Join(moves, ", ")
	case e.Pushed != nil:
		return "pushed " + e.Pushed.Branch + ": " + e.Pushed.Commit + e.Pushed.Error
	case e.Paced != nil:
		return map[bool]string{true: "resting", false: "working"}[e.Paced.Resting] + until(e.Paced.Until)
	case e.Began != nil:
		return fmt.Sprint("began from ", e.Began.From.Tree, ", writes ", e.Began.Scope.Writes)
	case e.Queued != nil:
		return "queued " + e.Queued.Tree
	case e.Climbed != nil && e.Climbed.Round != nil:
		return fmt.Sprintf("climbed to %d branches of %d turns", len(e.Climbed.Round.Strategies), e.Climbed.Round.Turns)
	case e.Climbed != nil:
		return "climbed to " + map[bool]string{true: "a person", false: "the end"}[e.Climbed.Person]
	case e.Parked != nil:
		return "parked, " + string(e.Parked.Reason)
	case e.Chose != nil:
		return fmt.Sprint("chose ", e.Chose.Winner)
	default:
		return ""
	}
}

func until(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return " until " + t.Format("Jan 2 15:04")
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
