package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// describe returns an event's line in a transcript.
//
//nolint:gocyclo // One flat switch lets the linter check that every kind of event has a line.
func describe(e contracts.Event) string {
	switch e.Kind() {
	case contracts.EventOpened:
		return "opened"
	case contracts.EventClocked:
		return "deadline " + e.Clocked.Deadline.Format(timeLayout)
	case contracts.EventTargeted:
		return fmt.Sprintf("targeted %v by %s", e.Targeted.Patterns, e.Targeted.By)
	case contracts.EventDeferred:
		if e.Deferred.Until.IsZero() {
			return "deferred no longer"
		}
		return "deferred until " + e.Deferred.Until.Format(time.TimeOnly)
	case contracts.EventPlanned:
		return fmt.Sprintf("planned %d step", len(e.Planned.Steps))
	case contracts.EventEngaged:
		return fmt.Sprintf("engaged %s on %s", e.Engaged.Actuator, e.Engaged.Draft.Tree) + describeDuty(e.Engaged.Duty)
	case contracts.EventAsked:
		return describeAsk(e.Request, *e.Asked)
	case contracts.EventThought:
		return fmt.Sprintf("thought #%d", e.Request)
	case contracts.EventActed:
		return fmt.Sprintf("acted #%d, draft %s", e.Request, e.Acted.Draft.Tree)
	case contracts.EventTold:
		return describeEntry(*e.Told)
	case contracts.EventCompacted:
		return describeTranscript(e.Compacted.Transcript)
	case contracts.EventWaited:
		return "waited for " + string(e.Waited.Kind) + until(e.Waited.Expires)
	case contracts.EventResponded:
		return "responded " + string(e.Responded.Choice)
	case contracts.EventOpined:
		return fmt.Sprintf("opined %q", e.Opined.Objection)
	case contracts.EventOffered:
		return describeOffer(*e.Offered)
	case contracts.EventWanted:
		return fmt.Sprintf("wanted %d", len(e.Wanted.Measurements))
	case contracts.EventMeasured:
		return fmt.Sprintf("measured #%d", e.Request)
	case contracts.EventJudged:
		return fmt.Sprintf("judged #%d %s", e.Request, e.Judged.Verdict)
	case contracts.EventPushed:
		return "pushed " + e.Pushed.Branch + ": " + e.Pushed.Commit + e.Pushed.Error
	case contracts.EventEnded:
		return describeEnd(*e.Ended)
	case contracts.EventRemoved:
		return "removed"
	case contracts.EventDrafted:
		return strings.TrimSpace(fmt.Sprint("drafted ", e.Drafted.Stage, " ", strings.Join(e.Drafted.Assessed, " "), e.Drafted.Question))
	case contracts.EventSourced:
		return "sourced " + e.Sourced.Name
	case contracts.EventInterpreted:
		return "interpreted"
	case contracts.EventProposed:
		return "proposed, to " + string(e.Proposed.Mode)
	case contracts.EventAdopted:
		return fmt.Sprint("adopted version ", e.Adopted.Version)
	case contracts.EventFlagged:
		return "flagged " + e.Flagged.Event + e.Flagged.Step
	case contracts.EventDropped:
		return "dropped: " + strings.TrimSpace(e.Dropped.Why)
	case contracts.EventMoved:
		return describeMoves(e.Moved.Moves)
	case contracts.EventObserved:
		return "observed " + e.Observed.ID
	case contracts.EventReported:
		return fmt.Sprint("reported ", e.Reported.Step, " ", e.Reported.Action)
	case contracts.EventHeard:
		return strings.TrimSuffix("heard: "+oneLine(e.Heard.Refusal), ": ")
	case contracts.EventPaced:
		return describePace(*e.Paced)
	case contracts.EventBegan:
		return fmt.Sprint("began from ", e.Began.From.Tree, ", writes ", e.Began.Scope.Writes)
	case contracts.EventQueued:
		return "queued " + e.Queued.Tree
	case contracts.EventClimbed:
		return describeRung(*e.Climbed)
	case contracts.EventParked:
		return "parked, " + string(e.Parked.Reason)
	case contracts.EventChose:
		return fmt.Sprint("chose ", e.Chose.Winner)
	}
	return ""
}

// describePlace returns what stands before an event's line. That is nothing for the goal itself, or for its only step.
func describePlace(at contracts.Place) string {
	switch {
	case at.Branch > 1:
		return fmt.Sprintf("%s/%d: ", at.Step, at.Branch)
	case at.Step == "" || at.Step == "main":
		return ""
	default:
		return at.Step + ": "
	}
}

func describeOffer(offered contracts.Offered) string {
	if offered.Again {
		return "offered " + offered.Candidate.Tree + " again"
	}
	text := fmt.Sprintf("offered %s for %s", offered.Candidate.Tree, offered.Purpose)
	switch {
	case offered.Approve != "":
		return text + ", approved"
	case len(offered.Waive) > 0:
		return text + fmt.Sprint(", waiving ", offered.Waive)
	case offered.Unfinished:
		return text + ", unfinished"
	default:
		return text
	}
}

func describeEntry(entry contracts.Entry) string {
	if entry.Kind == contracts.EntryUntested {
		return "told untested " + entry.Call + ": " + strings.ReplaceAll(entry.Text, "\n", "; ")
	}
	if entry.Kind == contracts.EntryFindings {
		return "told findings: " + oneLine(entry.Text)
	}
	text := strings.TrimSpace(fmt.Sprintf("told %s %s", entry.Kind, entry.Call))
	switch {
	case entry.Kind == contracts.EntryBudget:
		return text + ": " + entry.Text
	case entry.Kind == contracts.EntryCorrection && entry.Text+entry.Reply != "":
		return fmt.Sprintf("%s, undeclared [%s], declared [%s]", text, oneLine(entry.Text), oneLine(entry.Reply))
	case entry.Tolerates:
		return text + ", with failures tolerated"
	default:
		return text
	}
}

func describeMoves(moves []contracts.Move) string {
	var each []string
	for _, move := range moves {
		each = append(each, move.Step+" "+string(move.State))
	}
	return "moved " + strings.Join(each, ", ")
}

func describePace(paced contracts.Paced) string {
	if paced.Resting {
		return "resting" + until(paced.Until)
	}
	return "working" + until(paced.Until)
}

func describeRung(rung contracts.Climbed) string {
	switch {
	case rung.Round != nil:
		return fmt.Sprintf("climbed to %d branches of %d turns", len(rung.Round.Strategies), rung.Round.Turns)
	case rung.Person:
		return "climbed to a person"
	default:
		return "climbed to the end"
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

const timeLayout = "Jan 2 15:04"

func until(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return " until " + t.Format(timeLayout)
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
	if asked.Targeting {
		text += " for targets"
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
	if r.Draft != nil {
		words = append(words, "keeps "+r.Draft.Tree)
	}
	if r.Certificate != nil {
		words = append(words, fmt.Sprintf("certificate with %d attempts", len(r.Certificate.Attempts)))
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), ", ")
}
