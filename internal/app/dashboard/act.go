package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// act does what a form on a goal's page asks for, and sends the browser back to that page, or on to a new goal's.
func (s site) act(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err}
	}
	text := strings.TrimSpace(strings.ReplaceAll(r.PostForm.Get("text"), "\r\n", "\n"))
	if len(text) > contracts.MaxResponse {
		return problem{http.StatusBadRequest, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), contracts.MaxResponse)}
	}

	next := goal.ID
	var err error
	switch r.PathValue("act") {
	case "respond":
		response := responseOf(goal.ID, r.PostForm, text)
		if response.Choice == contracts.Tell && text == "" {
			return problem{http.StatusBadRequest, errors.New("the answer is empty")}
		}
		err = s.Respond(r.Context(), goal, response)
	case "approve":
		// Without the digest, nothing would tie the click to the changes that the page showed.
		if r.PostForm.Get("digest") == "" {
			return problem{http.StatusBadRequest, errors.New("the form has no digest")}
		}
		next, err = s.Approve(r.Context(), goal, r.PostForm.Get("digest"))
	case "step":
		err = s.Report(r.Context(), goal, stepReportOf(goal.ID, r.PostForm, text))
	case "cancel":
		if goal.Ended.IsZero() {
			_, err = s.Cancel(r.Context(), goal.ID)
		}
	default:
		return problem{http.StatusNotFound, errors.New("there is no such action")}
	}
	if err != nil {
		return problem{http.StatusConflict, err}
	}
	http.Redirect(w, r, "/goals/"+next, http.StatusSeeOther)
	return nil
}

// responseOf reads a response to the question that the page showed, which need not be the one that is open by now.
func responseOf(goal string, form url.Values, text string) contracts.Response {
	// Anything but a number gives 0, which is no question's id.
	question, _ := strconv.Atoi(form.Get("question"))
	return contracts.Response{
		Goal:     goal,
		Question: question,
		Digest:   contracts.Digest(form.Get("digest")),
		Choice:   contracts.Choice(form.Get("choice")),
		Text:     text,
	}
}

func stepReportOf(goal string, form url.Values, note string) contracts.StepReport {
	return contracts.StepReport{Goal: goal, Step: form.Get("step"), Action: contracts.StepAction(form.Get("action")), Note: note}
}
