package dashboard

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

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
	Diff            []diffLine
	DiffCut         bool
	Story           string
}

// attempt is one tree that was put before the gate.
type attempt struct {
	contracts.Offered
	contracts.Place
	// Number counts the candidates from 1. It is 0 for a baseline.
	Number   int
	Actuator contracts.Actuator
	Checks   []*check
	// Decision is nil while the evidence is gathered.
	Decision *contracts.Decision
}

func (a *attempt) isCandidate() bool {
	return a.Purpose == contracts.ForGate || a.Purpose == contracts.ForMerge
}

// isEmptyBaseline reports whether the attempt is a baseline that was decided with no check, as that of a plan for people is.
func (a *attempt) isEmptyBaseline() bool {
	return !a.isCandidate() && a.Decision != nil && len(a.Checks) == 0
}

// check is one run of a check for an attempt.
type check struct {
	Request       int
	Name, Variant string
	contracts.Measurement
	// Reading is nil while the check runs.
	Reading *contracts.Reading
}

// Tone returns the class of the check's badge. That is neutral for a variant, on whose tree a failure can be the good news.
func (c check) Tone() string {
	switch r := c.Reading; {
	case r == nil:
		return "running"
	case c.Variant != "":
		return "neutral"
	case r.Diagnostics+r.Tests.Failed > 0:
		return "failed"
	case r.Blocked > 0:
		return "partial"
	default:
		return "passed"
	}
}

// history is what a goal's log says of its attempts.
type history struct {
	// attempts holds the baseline and the candidates, oldest first. It leaves out the previews of a draft.
	attempts []*attempt
	// checks holds every check that was run, by its request.
	checks map[int]*check

	// latest holds the last tree that was offered at each place, and actuators what works there now.
	latest     map[contracts.Place]*attempt
	actuators  map[contracts.Place]contracts.Actuator
	candidates int
}

func historyOf(records []journal.Sealed) *history {
	h := &history{
		checks:    map[int]*check{},
		latest:    map[contracts.Place]*attempt{},
		actuators: map[contracts.Place]contracts.Actuator{},
	}
	for _, record := range records {
		for _, e := range record.Events {
			h.add(e)
		}
	}
	return h
}

func (h *history) add(e contracts.Event) {
	current := h.latest[e.Place]
	switch e.Kind() {
	case contracts.EventEngaged:
		h.actuators[e.Place] = e.Engaged.Actuator
	case contracts.EventOffered:
		h.addAttempt(e.Place, *e.Offered)
	case contracts.EventAsked:
		m := e.Asked.Measurement
		if current != nil && m != nil && m.Check != nil {
			h.addCheck(current, e.Request, *m)
		}
	case contracts.EventMeasured:
		if current != nil && h.checks[e.Request] != nil {
			h.checks[e.Request].Reading = e.Measured
		}
	case contracts.EventJudged:
		if current != nil {
			current.Decision = e.Judged
		}
	default:
		// No other event is about an attempt.
	}
}

func (h *history) addAttempt(at contracts.Place, offered contracts.Offered) {
	a := &attempt{Offered: offered, Place: at, Actuator: h.actuators[at]}
	h.latest[at] = a
	if a.isCandidate() {
		h.candidates++
		a.Number = h.candidates
	}
	if a.isCandidate() || a.Purpose == contracts.ForBaseline {
		h.attempts = append(h.attempts, a)
	}
}

func (h *history) addCheck(a *attempt, request int, m contracts.Measurement) {
	c := &check{Request: request, Name: view.CheckName(m), Variant: view.Variant(m, a.Offered), Measurement: m}
	h.checks[request] = c
	a.Checks = append(a.Checks, c)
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
	patch, _, err := s.Patch(ctx, goal)
	if err != nil {
		return goalPage{}, err
	}
	attempts := historyOf(records).attempts
	page := goalPage{
		Result:   goal,
		Stalled:  s.Stalled(goal),
		Queued:   len(attempts) == 0 && goal.Ended.IsZero(),
		Attempts: lists.Without(lists.Last(attempts, maxAttempts), (*attempt).isEmptyBaseline),
		Plan:     planOf(goal),
		Diff:     diffLines(lists.First(patch, maxDiffBytes)),
		DiffCut:  len(patch) > maxDiffBytes,
		Story:    storyOf(goal.ID, records),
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

// diffLine is one line of a patch. Its Kind is the class that colours it.
type diffLine struct{ Kind, Text string }

// diffLines returns the lines of a patch that are worth reading. Of a file's header, those are its name and its mode.
func diffLines(patch []byte) (lines []diffLine) {
	inHunk := false
	for line := range strings.Lines(strings.ToValidUTF8(string(patch), "\uFFFD")) {
		text := strings.TrimSuffix(line, "\n")
		paths, startsFile := strings.CutPrefix(text, "diff --git ")
		switch {
		case startsFile:
			inHunk = false
			// The two paths are the same, but for their first letters.
			name := strings.Replace(paths[:len(paths)/2], "a/", "", 1)
			lines = append(lines, diffLine{Kind: "file", Text: name})
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		case inHunk:
			lines = append(lines, diffLine{Kind: kindInHunk(line), Text: text})
		case strings.Contains(line, " mode ") || line == "GIT binary patch\n":
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		}
	}
	return lines
}

func kindInHunk(line string) string {
	switch line[0] {
	case '+':
		return "added"
	case '-':
		return "removed"
	default:
		return "same"
	}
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
