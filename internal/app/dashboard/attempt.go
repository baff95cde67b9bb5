package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// finding is something that is wrong with an attempt.
type finding struct {
	contracts.Residual
	// IsNew says that the attempt brought it in.
	IsNew bool
}

// lastFindings returns what is wrong with a goal's last attempt if that was rejected, with what the attempt brought in first.
func lastFindings(goal contracts.Result) []finding {
	// The certificate is about the checkpoint that the attempt started from, and never about the attempt itself.
	knowsCheckpoint := goal.Certificate != nil && goal.Omitted["residuals"] == 0
	var fresh, old []finding
	for _, r := range goal.Obstacles {
		isVetoed := slices.ContainsFunc(goal.Vetoes, func(v contracts.Veto) bool {
			return v.Kind == contracts.Regression && v.Subject == r.Subject
		})
		isSame := func(other contracts.Residual) bool { return other.ID == r.ID }
		if isVetoed || (knowsCheckpoint && !slices.ContainsFunc(goal.Certificate.Residuals, isSame)) {
			fresh = append(fresh, finding{Residual: r, IsNew: true})
		} else {
			old = append(old, finding{Residual: r})
		}
	}
	return slices.Concat(fresh, old)
}

type attemptPage struct {
	entry
	Attempt *attempt
}

// attempt shows one candidate: what the gate said of it, and its diff.
func (s site) attempt(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	records, err := s.Records(r.Context(), goal.ID)
	if err != nil {
		return err
	}
	// Anything but a number gives 0, which is no attempt's.
	number, _ := strconv.Atoi(r.PathValue("number"))
	a, found := lists.Find(historyOf(records).attempts, func(a *attempt) bool { return a.Number == number })
	if !found || number == 0 {
		return problem{http.StatusNotFound, errors.New("the goal has no such attempt")}
	}
	entries, err := s.entriesOf([]contracts.Result{goal})
	if err != nil {
		return err
	}
	a.Diff = s.diffOf(r.Context(), goal, goal.Workspace.Snapshot, &a.Candidate, maxDiffBytes)
	return s.render(w, http.StatusOK, "attempt", attemptPage{entry: entries[0], Attempt: a})
}
