package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A page lists only the latest attempts, and has the diffs of still fewer. Each attempt has a page of its own.
const (
	maxAttempts     = 100
	maxAttemptDiffs = 10
	maxStoryBytes   = 128 << 10
)

type goalPage struct {
	entry
	Notice   *complaint
	Attempts []*attempt
	// Findings are what kept the last attempt from passing.
	Findings []finding
	Said     []remark
	Turns    int
	Chart    *chart
	Plan     *planView
	// Change is the patch, Held is the change that a question is about, and Unaccepted is the last draft. Each may be nil.
	Change, Held, Unaccepted *diffView
	DraftWarning             string
	Next                     []view.Hint
	Story                    string
}

// IsMeasured reports whether the gate has had its say on the goal, so that it makes sense to speak of proof.
func (p goalPage) IsMeasured() bool {
	return p.Sandbox != "" && (p.State == ended || len(p.Files) > 0) && p.Removed.IsZero()
}

// IsWaitingItsTurn reports whether a cluster has opened the goal, and has yet to find room for it.
func (p goalPage) IsWaitingItsTurn() bool {
	return p.State == running && len(p.Attempts) == 0 && p.World == nil
}

// AsksAboutPlan reports whether the plan belongs with the question.
func (p goalPage) AsksAboutPlan() bool { return p.Asks() && p.Question.Kind == contracts.ApprovePlan }

func (s site) goal(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	e, err := s.entry(r.Context(), goal)
	if err != nil {
		return err
	}
	return renderUnlessHeld(w, r, versionOf(e), func() error {
		page, err := s.goalPageOf(r.Context(), e, nil)
		if err != nil {
			return err
		}
		return s.render(w, http.StatusOK, "goal", page)
	})
}

// goalPageOf returns a goal's page, with a complaint about one of its forms if that is not nil.
func (s site) goalPageOf(ctx context.Context, e entry, c *complaint) (goalPage, error) {
	goal := e.Result
	records, err := s.Records(ctx, goal.ID)
	if err != nil {
		return goalPage{}, err
	}
	e.Way = s.WayOn(ctx, goal)
	e.Complaint = c
	h := historyOf(records)
	report := view.Report{Program: "pawl", HasDraft: s.HasDraft(ctx, goal), IsOnCluster: !s.IsLocal()}
	page := goalPage{
		entry:    e,
		Notice:   c.asNotice(),
		Attempts: lists.Without(lists.Last(h.attempts, maxAttempts), (*attempt).isEmptyBaseline),
		Findings: lastFindings(goal),
		Said:     h.remarks,
		Turns:    len(turnsOf(records)),
		Plan:     planOf(goal, h.remarks),
		Next:     nextCommands(goal, report),
		Story:    storyOf(goal.ID, records),
	}
	slices.Reverse(page.Attempts)
	// A goal that has no sandbox has run no check, so its energy says nothing. Nor does a curve of the base alone.
	if goal.Sandbox != "" && len(h.attempts) > 1 {
		page.Chart = chartOf(goal, h.attempts)
	}
	s.addDiffs(ctx, &page)
	if report.HasDraft {
		draft, err := s.Work(ctx, goal, goals.Which{Draft: true})
		if err != nil {
			return goalPage{}, err
		}
		page.Unaccepted = s.diffOf(ctx, goal, goal.Workspace.Snapshot, draft.Tree, maxDiffBytes)
		page.DraftWarning = draft.Warning
	}
	return page, nil
}

// addDiffs gives a page the goal's patch, the change that is held back, and the diffs of the latest attempts.
func (s site) addDiffs(ctx context.Context, page *goalPage) {
	goal := page.Result
	base := goal.Workspace.Snapshot
	page.Change = s.diffOf(ctx, goal, base, goal.Delivered, maxDiffBytes)
	if page.Asks() && goal.Question.Change != nil {
		page.Held = s.diffOf(ctx, goal, &goal.Question.Change[0], &goal.Question.Change[1], maxDiffBytes)
	}
	numbered := lists.Only(page.Attempts, func(a *attempt) bool { return a.Number > 0 })
	for _, a := range lists.First(numbered, maxAttemptDiffs) {
		a.Diff = s.diffOf(ctx, goal, base, &a.Candidate, maxSmallDiffBytes)
	}
}

// nextCommands returns what is done at a terminal, because it writes to the user's folder or takes flags.
func nextCommands(goal contracts.Result, report view.Report) (hints []view.Hint) {
	// A local goal with a ref judged commits, which the repository already has.
	judgedCommits := goal.Workspace.Ref != "" && goal.Workspace.Git == ""
	if goal.Delivered != nil && !judgedCommits {
		hints = append(hints, view.Hint{Command: "pawl apply " + goal.ID, Purpose: "write the change into the workspace"})
	}
	return append(hints, view.Unfinished(goal, report)...)
}

// storyOf returns what the command line printed while the goal ran.
func storyOf(id string, records []journal.Sealed) string {
	text := clip.NewBuffer(maxStoryBytes)
	progress := view.NewProgress(view.Screen{Writer: text}, id)
	defer progress.Close()
	for _, record := range records {
		progress.Observe(record)
	}
	return text.String()
}

// patch sends a goal's patch or, with ?draft or ?attempt=N, other work of its. The name of the file says if that is not accepted.
func (s site) patch(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	name := goal.ID
	which := goals.Which{Draft: r.URL.Query().Has("draft")}
	if r.URL.Query().Has("attempt") {
		// Anything but a number gives 0, which is no attempt's.
		number, _ := strconv.Atoi(r.URL.Query().Get("attempt"))
		which.Attempt = &number
		name += "-attempt-" + strconv.Itoa(number)
	}
	diff, err := s.Diff(r.Context(), goal, which)
	if goals.BlameOf(err) == goals.Mistake {
		return problem{http.StatusNotFound, err}
	}
	if err != nil {
		return err
	}
	if !diff.Exists {
		return problem{http.StatusNotFound, errors.New("the goal has no patch")}
	}
	if diff.Warning != "" {
		name += "-not-accepted"
	}
	sendText(w, name+".patch", diff.Patch)
	return nil
}

func result(w http.ResponseWriter, _ *http.Request, goal contracts.Result) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(goal)
}
