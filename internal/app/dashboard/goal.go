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

// A page shows only the latest attempts, and the start of a long patch.
const (
	maxAttempts   = 100
	maxDiffBytes  = 256 << 10
	maxStoryBytes = 128 << 10
)

type goalPage struct {
	contracts.Result
	Stalled, Queued bool
	Attempts        []*attempt
	Chart           *chart
	Plan            *planView
	// Change is the patch, or what the goal wants approved. Unaccepted is its last draft, if that is something else.
	Change, Unaccepted diffView
	Next               []view.Hint
	Story              string
}

// diffView is the start of a patch.
type diffView struct {
	Lines   []diffLine
	IsCut   bool
	Warning string
}

func (s site) goal(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	return renderUnlessHeld(w, r, versionOf(goal), func() error {
		page, err := s.pageOf(r.Context(), goal)
		if err != nil {
			return err
		}
		return s.render(w, http.StatusOK, "goal", page)
	})
}

func (s site) pageOf(ctx context.Context, goal contracts.Result) (goalPage, error) {
	records, err := s.Records(ctx, goal.ID)
	if err != nil {
		return goalPage{}, err
	}
	change, err := s.Diff(ctx, goal, goals.Which{})
	if err != nil {
		return goalPage{}, err
	}
	report := view.Report{Program: "pawl", HasDraft: s.HasDraft(ctx, goal), IsOnCluster: !s.IsLocal()}
	var draft goals.Diff
	if report.HasDraft {
		draft, err = s.Diff(ctx, goal, goals.Which{Draft: true})
		if err != nil {
			return goalPage{}, err
		}
	}
	attempts := historyOf(records).attempts
	page := goalPage{
		Result:   goal,
		Stalled:  s.Stalled(goal),
		Queued:   len(attempts) == 0 && goal.Ended.IsZero(),
		Attempts: lists.Without(lists.Last(attempts, maxAttempts), (*attempt).isEmptyBaseline),
		Plan:     planOf(goal),
		Change:   diffView{Lines: diffLines(lists.First(change.Patch, maxDiffBytes), missedOf(goal)), IsCut: len(change.Patch) > maxDiffBytes},
		Unaccepted: diffView{
			Lines:   diffLines(lists.First(draft.Patch, maxDiffBytes), nil),
			IsCut:   len(draft.Patch) > maxDiffBytes,
			Warning: draft.Warning,
		},
		Next:  view.Unfinished(goal, report),
		Story: storyOf(goal.ID, records),
	}
	slices.Reverse(page.Attempts)
	// A goal that has no sandbox has run no check, so its energy says nothing.
	if goal.Sandbox != "" {
		page.Chart = chartOf(goal, attempts)
	}
	return page, nil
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

type checkPage struct {
	Goal     string
	Run      *check
	Evidence contracts.Evidence
}

// worstFirst is the order in which a check's tests are listed.
var worstFirst = []contracts.Status{contracts.Failed, contracts.Blocked, contracts.Skipped, contracts.Passed}

// check shows only evidence that the goal's log names, so that no other blob can be read this way.
func (s site) check(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	records, err := s.Records(r.Context(), goal.ID)
	if err != nil {
		return err
	}
	// Anything but a number gives 0, which is no request's id.
	request, _ := strconv.Atoi(r.PathValue("request"))
	c := historyOf(records).checks[request]
	if c == nil || c.Reading == nil {
		return problem{http.StatusNotFound, errors.New("the goal has no such evidence")}
	}
	evidence, err := s.Evidence(r.Context(), c.Reading.Evidence)
	if err != nil {
		return err
	}
	slices.SortStableFunc(evidence.Tests, func(a, b contracts.Test) int {
		return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status)
	})
	return s.render(w, http.StatusOK, "check", checkPage{Goal: goal.ID, Run: c, Evidence: evidence})
}

// patch sends a goal's patch or, with ?draft or ?attempt=N, other work of its. The name of the file says if that is not accepted.
func (s site) patch(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	which := goals.Which{Draft: r.URL.Query().Has("draft")}
	if r.URL.Query().Has("attempt") {
		// Anything but a number gives 0, which is no attempt's.
		number, _ := strconv.Atoi(r.URL.Query().Get("attempt"))
		which.Attempt = &number
	}
	diff, err := s.Diff(r.Context(), goal, which)
	if goals.BlameOf(err) == goals.Mistake {
		return problem{http.StatusNotFound, err}
	}
	if err != nil {
		return err
	}
	name := goal.ID
	if diff.Warning != "" {
		name += "-not-accepted"
	}
	if !diff.Exists {
		return problem{http.StatusNotFound, errors.New("the goal has no patch")}
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment; filename="+name+".patch")
	// The write fails only if the reader has left.
	_, _ = w.Write(diff.Patch)
	return nil
}

func result(w http.ResponseWriter, _ *http.Request, goal contracts.Result) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(goal)
}
