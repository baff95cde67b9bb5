package dashboard

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

type checkPage struct {
	Goal     string
	Run      *check
	Evidence contracts.Evidence
}

// worstFirst is the order in which a check's tests are listed.
var worstFirst = []contracts.Status{contracts.Failed, contracts.Blocked, contracts.Skipped, contracts.Passed}

func (s site) check(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	page, err := s.checkPageOf(r, goal)
	if err != nil {
		return err
	}
	slices.SortStableFunc(page.Evidence.Tests, func(a, b contracts.Test) int {
		return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
	})
	return s.render(w, http.StatusOK, "check", page)
}

// checkLog sends a check's log as it was stored.
func (s site) checkLog(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	page, err := s.checkPageOf(r, goal)
	if err != nil {
		return err
	}
	if page.Evidence.Log == "" {
		return problem{http.StatusNotFound, errors.New("no log was kept of this check")}
	}
	sendText(w, fmt.Sprintf("%s-check-%d.log", goal.ID, page.Run.Request), []byte(page.Evidence.Log))
	return nil
}

// checkPageOf reads only evidence that the goal's log names, so that no other blob can be had this way.
func (s site) checkPageOf(r *http.Request, goal contracts.Result) (checkPage, error) {
	records, err := s.Records(r.Context(), goal.ID)
	if err != nil {
		return checkPage{}, err
	}
	// Anything but a number gives 0, which is no request's id.
	request, _ := strconv.Atoi(r.PathValue("request"))
	c := historyOf(records).checks[request]
	if c == nil || c.Reading == nil {
		return checkPage{}, problem{http.StatusNotFound, errors.New("the goal has no such evidence")}
	}
	evidence, err := s.Evidence(r.Context(), c.Reading.Evidence)
	return checkPage{Goal: goal.ID, Run: c, Evidence: evidence}, err
}

// readableLog replaces each line that is an event of a test runner, as go test -json prints them, with the output that it carries.
func readableLog(log string) string {
	var text strings.Builder
	for line := range strings.Lines(log) {
		var event struct{ Action, Output string }
		err := json.Unmarshal([]byte(line), &event)
		if err == nil && event.Action != "" {
			line = event.Output
		}
		text.WriteString(line)
	}
	return text.String()
}
