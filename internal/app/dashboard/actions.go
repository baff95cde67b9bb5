package dashboard

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// respond passes on a response to the question that the page showed, which need not be the one that is open by now.
func (s site) respond(ctx context.Context, r *request) error {
	// Anything but a number gives 0, which is no question's id.
	question, _ := strconv.Atoi(r.form.Get("question"))
	r.field = answerFieldID(r.goal.ID, question)
	response := contracts.Response{
		Goal:     r.goal.ID,
		Question: question,
		Digest:   contracts.Digest(r.form.Get("digest")),
		Choice:   contracts.Choice(r.form.Get("choice")),
		Text:     r.text,
	}
	open := r.goal.Question
	switch {
	case open == nil || open.ID != question || open.Digest != response.Digest:
		return s.explainClosed(ctx, response)
	case open.Expired(time.Now()):
		return tooLate()
	case response.Choice == contracts.Tell && r.text == "":
		return badField("Type an answer first, or press Reject to go on without one.")
	case len(r.text) > contracts.MaxResponse:
		return tooLong(r.text)
	default:
		return s.Respond(ctx, r.goal, response)
	}
}

// explainClosed says why a question takes no response. It returns nil if this very response is the one that closed it.
func (s site) explainClosed(ctx context.Context, response contracts.Response) error {
	records, err := s.Records(ctx, response.Goal)
	if err != nil {
		return err
	}
	closing, found := lastEvent(records, func(e contracts.Event) bool {
		return e.Responded != nil && e.Responded.Question == response.Question && e.Responded.Digest == response.Digest
	})
	switch {
	case found && closing.Responded.Choice == contracts.Expire:
		return tooLate()
	case found && closing.Responded.Choice == response.Choice && isSameText(*closing.Responded, response):
		return nil
	case found:
		const text = "That question had been settled already (%s), so this changed nothing."
		return &complaint{status: http.StatusConflict, Text: fmt.Sprintf(text, closing.Responded.Choice)}
	default:
		return &complaint{status: http.StatusConflict, Text: "That question is no longer open, so this changed nothing."}
	}
}

// isSameText allows for the approval of a plan, whose words are not recorded.
func isSameText(recorded, sent contracts.Response) bool {
	return recorded.Text == sent.Text || sent.Choice == contracts.Approve
}

// tooLate is no fault of the person's nor of the goal's, so its page has no status of an error.
func tooLate() error {
	const text = "The question expired before your response came. That counts as a rejection, and the goal has gone on."
	return &complaint{status: http.StatusOK, Text: text}
}

func tooLong(text string) error {
	return badField("This has %s, and the limit is %s. Shorten it.", counted(len(text), "byte"), grouped(contracts.MaxResponse))
}

func (s site) reportStep(ctx context.Context, r *request) error {
	report := contracts.StepReport{Goal: r.goal.ID, Step: r.form.Get("step"), Action: contracts.StepAction(r.form.Get("action")), Note: r.text}
	r.field = noteFieldID(r.goal.ID, report.Step)
	if isOffered(r.goal, report) {
		if length := utf8.RuneCountInString(r.text); length > contracts.MaxNote {
			return badField("This has %s, and a note may have %d. Shorten it.", counted(length, "character"), contracts.MaxNote)
		}
		return s.Report(ctx, r.goal, report)
	}
	records, err := s.Records(ctx, r.goal.ID)
	if err != nil {
		return err
	}
	last, found := lastEvent(records, func(e contracts.Event) bool { return e.Reported != nil && e.Reported.Step == report.Step })
	if found && last.Reported.Action == report.Action && last.Reported.Note == clip.Line(report.Note, contracts.MaxNote) {
		return nil
	}
	// The planner says best why it cannot take the report.
	return s.Report(ctx, r.goal, report)
}

// isOffered reports whether the goal's page, as it is now, has a button for a report.
func isOffered(goal contracts.Result, report contracts.StepReport) bool {
	if goal.World == nil || !goal.Ended.IsZero() {
		return false
	}
	step, found := plan.Find(*goal.World, report.Step)
	return found && slices.Contains(actionsOf(step), report.Action)
}

func lastEvent(records []journal.Sealed, isWanted func(contracts.Event) bool) (last contracts.Event, found bool) {
	for _, record := range records {
		for _, e := range record.Events {
			if isWanted(e) {
				last = e
				found = true
			}
		}
	}
	return last, found
}

// approve accepts the changes to tests that a goal ended with.
func (s site) approve(ctx context.Context, r *request) (err error) {
	// Without the digest, nothing would tie the click to the changes that the page showed.
	if r.form.Get("digest") == "" {
		return &complaint{status: http.StatusBadRequest, Text: "The form has no digest, so nothing was approved."}
	}
	r.successor, err = s.Approve(ctx, r.goal, r.form.Get("digest"), r.sequel())
	return withCommand(err, "pawl approve "+r.goal.ID)
}

// goOn starts a goal that continues an ended one.
func (s site) goOn(ctx context.Context, r *request) (err error) {
	r.field = followUpFieldID(r.goal.ID)
	hasPassed := !r.goal.Ended.IsZero() && r.goal.Outcome.ExitCode(false) == 0
	switch {
	case hasPassed && r.text == "":
		return badField("This goal has passed, so say what more you want.")
	case len(r.text) > contracts.MaxResponse:
		return tooLong(r.text)
	}
	r.successor, err = s.Continue(ctx, r.goal, r.text, r.sequel())
	return withCommand(err, "pawl continue "+r.goal.ID)
}

func (r *request) sequel() goals.Sequel {
	return goals.Sequel{After: r.form.Get("after"), Pace: r.pace}
}

// withCommand names another way to do what has failed, if the fault may be the dashboard's own. Its user on a bus may lack the right.
func withCommand(err error, command string) error {
	if blame := goals.BlameOf(err); err == nil || blame == goals.Refusal || blame == goals.Mistake {
		return err
	}
	return fmt.Errorf("%w\nAt a terminal, this does the same: %s", err, command)
}

func (s site) resume(ctx context.Context, r *request) error { return s.Resume(ctx, r.goal, r.pace) }

func (s site) dismiss(ctx context.Context, r *request) error { return s.Dismiss(ctx, r.goal.ID, true) }

func (s site) restore(ctx context.Context, r *request) error { return s.Dismiss(ctx, r.goal.ID, false) }

func (s site) cancel(ctx context.Context, r *request) error {
	if !r.goal.Ended.IsZero() {
		return nil
	}
	_, err := s.Cancel(ctx, r.goal.ID)
	return err
}
