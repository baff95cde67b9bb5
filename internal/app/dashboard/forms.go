package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/redact"
)

// complaint says why a form did nothing. The page that the form was on is sent again with it, and with what was typed.
type complaint struct {
	status int
	Text   string
	Typed  string
	// field is the id of the field that was typed in. If isAboutField, the complaint stands beside that, and otherwise at the top.
	field        string
	isAboutField bool
}

func (c *complaint) Error() string { return c.Text }

// badField returns a complaint about what was typed.
func badField(format string, args ...any) error {
	return &complaint{status: http.StatusBadRequest, Text: fmt.Sprintf(format, args...), isAboutField: true}
}

// complaintOf explains an error of an action to the person who asked for it.
func complaintOf(err error) *complaint {
	if known, isComplaint := errors.AsType[*complaint](err); isComplaint {
		return known
	}
	c := &complaint{status: http.StatusConflict, Text: "That did not go through: " + redact.Text(err.Error())}
	if blame := goals.BlameOf(err); blame != goals.Refusal && blame != goals.Mistake {
		c.status = http.StatusBadGateway
	}
	return c
}

// asNotice returns the complaint if it belongs at the top of the page, and otherwise nil.
func (c *complaint) asNotice() *complaint {
	if c == nil || c.isAboutField {
		return nil
	}
	return c
}

// field is a place to type in. Its id names the question or the step, so that typed words never pass to another.
type field struct {
	ID, Label        string
	Typed, Complaint string
}

func answerFieldID(goal string, question int) string {
	return fmt.Sprint("answer-", goal, "-", question)
}

func noteFieldID(goal, step string) string { return "note-" + goal + "-" + step }

func followUpFieldID(goal string) string { return "more-" + goal }

// AnswerField returns the field for an answer to the goal's question, or for the reason to reject it.
func (e entry) AnswerField(label string) field {
	return e.field(answerFieldID(e.ID, e.Question.ID), label)
}

// NoteField returns the field for a note on a step.
func (e entry) NoteField(step string) field {
	return e.field(noteFieldID(e.ID, step), "A note, if you like")
}

// FollowUpField returns the field for what more is asked of a goal that has ended.
func (e entry) FollowUpField(label string) field { return e.field(followUpFieldID(e.ID), label) }

func (e entry) field(id, label string) field {
	f := field{ID: id, Label: label}
	if e.Complaint == nil || e.Complaint.field != id {
		return f
	}
	f.Typed = e.Complaint.Typed
	if e.Complaint.isAboutField {
		f.Complaint = e.Complaint.Text
	}
	return f
}

// typedIn returns a form's text, with the line ends that a browser adds taken out again.
func typedIn(form url.Values) string {
	text := strings.ReplaceAll(form.Get("text"), "\r\n", "\n")
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
}

// homeFiltersIn returns the filters of the first page, if that is where a form was. No form can send a person elsewhere.
func homeFiltersIn(form url.Values) (filters url.Values, isFromHome bool) {
	from, err := url.Parse(form.Get("from"))
	if err != nil || from.Path != "/" {
		return nil, false
	}
	return from.Query(), true
}
