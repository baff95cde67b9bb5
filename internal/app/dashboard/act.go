package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// request is a form that was sent to one goal.
type request struct {
	form url.Values
	// goal is as it stands now, which need not be as the page showed it.
	goal contracts.Result
	text string
	pace goals.Pace

	// The action sets these. Field is the id of the field that the text came from, and successor that of a goal which it started.
	field, successor string
}

// action does what one kind of form asks for. To send the same form again does nothing more, and is no error.
type action func(site, context.Context, *request) error

var actions = map[string]action{
	"respond":  site.respond,
	"step":     site.reportStep,
	"approve":  site.approve,
	"continue": site.goOn,
	"resume":   site.resume,
	"dismiss":  site.dismiss,
	"restore":  site.restore,
	"cancel":   site.cancel,
}

// actionsOnAll are those that a person can take on many goals at once, since none of them approves anything.
var actionsOnAll = map[string]action{"continue": site.goOn, "resume": site.resume, "dismiss": site.dismiss}

var errNoSuchAction = problem{http.StatusNotFound, errors.New("there is no such action")}

// act does what a form asks of a goal, and sends the browser back to the form's page, or on to that of a new goal.
func (s site) act(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	do := actions[r.PathValue("act")]
	if do == nil {
		return errNoSuchAction
	}
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err}
	}
	asked := &request{form: r.PostForm, text: typedIn(r.PostForm), pace: goals.AtOnce}
	err := s.perform(r.Context(), goal.ID, do, asked)
	if err != nil {
		c := complaintOf(err)
		c.field = asked.field
		c.Typed = asked.text
		return s.complain(w, r, goal.ID, c)
	}
	next := "/goals/" + goal.ID
	if filters, isFromHome := homeFiltersIn(r.PostForm); isFromHome {
		next = homeAddress(filters)
	} else if asked.successor != "" {
		next = "/goals/" + asked.successor
	}
	http.Redirect(w, r, next, http.StatusSeeOther)
	return nil
}

// perform takes one action on a goal at a time, so that the second of two clicks sees what the first has done.
func (s site) perform(ctx context.Context, id string, do action, asked *request) (err error) {
	// A browser drops its first request at the second click, and that action must still be seen through.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), actionTimeout)
	defer cancel()
	lock, _ := s.acting.LoadOrStore(id, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	asked.goal, err = s.Find(ctx, id)
	if err != nil {
		return err
	}
	return do(s, ctx, asked)
}

// actOnAll takes one action on each of the goals that a form of the first page lists. One that fails does not hold up the others.
func (s site) actOnAll(w http.ResponseWriter, r *http.Request) error {
	do := actionsOnAll[r.PathValue("act")]
	if do == nil {
		return errNoSuchAction
	}
	if err := r.ParseForm(); err != nil {
		return problem{http.StatusBadRequest, err}
	}
	var failures []string
	for _, id := range r.PostForm["goal"] {
		err := s.perform(r.Context(), id, do, &request{pace: goals.InTurn})
		if err != nil {
			failures = append(failures, id+": "+redact.Text(err.Error()))
		}
	}
	filters, _ := homeFiltersIn(r.PostForm)
	if len(failures) > 0 {
		text := fmt.Sprintf("That did not go through for %s.\n%s", counted(len(failures), "goal"), strings.Join(failures, "\n"))
		return s.complainAtHome(w, r, filters, &complaint{status: http.StatusConflict, Text: text})
	}
	http.Redirect(w, r, homeAddress(filters), http.StatusSeeOther)
	return nil
}

// complain sends the page that a form was on, as things now stand, with what was wrong.
func (s site) complain(w http.ResponseWriter, r *http.Request, id string, c *complaint) error {
	if filters, isFromHome := homeFiltersIn(r.PostForm); isFromHome {
		return s.complainAtHome(w, r, filters, c)
	}
	goal, err := s.Find(r.Context(), id)
	if err != nil {
		return errors.Join(c, err)
	}
	e, err := s.entry(r.Context(), goal)
	if err != nil {
		return errors.Join(c, err)
	}
	page, err := s.goalPageOf(r.Context(), e, c)
	if err != nil {
		return errors.Join(c, err)
	}
	return s.render(w, c.status, "goal", page)
}

func (s site) complainAtHome(w http.ResponseWriter, r *http.Request, filters url.Values, c *complaint) error {
	entries, err := s.entries(r.Context())
	if err != nil {
		return errors.Join(c, err)
	}
	return s.render(w, c.status, "home", s.homePageOf(r.Context(), entries, filters, c))
}
