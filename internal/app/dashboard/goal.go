package dashboard

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A page shows only the latest attempts, and the start of a long patch.
const (
	maxAttempts  = 100
	maxDiffBytes = 256 << 10
	maxStory     = 128 << 10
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
	Number   int
	Actuator contracts.Actuator
	Checks   []*check
	// Decision is nil while the evidence is gathered.
	Decision *contracts.Decision
}

type check struct {
	Request       int
	Name, Variant string
	contracts.Measurement
	// Reading is nil while the check runs.
	Reading *contracts.Reading
}

// Tone is neutral for the trees on which a failure can be the good news.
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
	isCandidate := a.Purpose == contracts.ForGate || a.Purpose == contracts.ForMerge
	if isCandidate {
		h.candidates++
		a.Number = h.candidates
	}
	if isCandidate || a.Purpose == contracts.ForBaseline {
		h.attempts = append(h.attempts, a)
	}
}

func (h *history) addCheck(a *attempt, request int, m contracts.Measurement) {
	c := &check{Request: request, Name: view.CheckName(m), Variant: view.Variant(m, a.Offered), Measurement: m}
	h.checks[request] = c
	a.Checks = append(a.Checks, c)
}

func (s site) goal(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	if unchanged(w, r, goal) {
		return nil
	}
	records, errRecords := s.Records(r.Context(), goal.ID)
	patch, _, errPatch := s.Patch(r.Context(), goal)
	if err := errors.Join(errRecords, errPatch); err != nil {
		return err
	}
	attempts := historyOf(records).attempts
	p := goalPage{Result: goal, Stalled: s.Stalled(goal), Queued: len(attempts) == 0 && goal.Ended.IsZero(), Plan: planOf(goal), Story: story(goal.ID, records)}
	p.Diff = diffLines(patch[:min(len(patch), maxDiffBytes)])
	p.DiffCut = len(patch) > maxDiffBytes
	if goal.Sandbox != "" {
		p.Chart = chartOf(goal, attempts)
	}
	p.Attempts = slices.DeleteFunc(attempts[max(0, len(attempts)-maxAttempts):], func(a *attempt) bool { return a.Decision != nil && a.Number+len(a.Checks) == 0 })
	slices.Reverse(p.Attempts)
	return s.render(w, http.StatusOK, "goal", p)
}

func story(id string, records []journal.Sealed) string {
	text := clip.NewBuffer(maxStory)
	progress := view.NewProgress(view.Screen{Writer: text}, id)
	defer progress.Close()
	for _, record := range records {
		progress.Observe(record)
	}
	return text.String()
}

type diffLine struct{ Kind, Text string }

func diffLines(patch []byte) (lines []diffLine) {
	inHunk := false
	for line := range strings.Lines(strings.ToValidUTF8(string(patch), "\uFFFD")) {
		l := diffLine{"same", strings.TrimSuffix(line, "\n")}
		switch {
		case strings.HasPrefix(line, "diff --git "):
			// The two paths are the same, but for their first letters.
			paths := strings.TrimPrefix(l.Text, "diff --git ")
			inHunk = false
			l = diffLine{"file", strings.Replace(paths[:len(paths)/2], "a/", "", 1)}
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			l.Kind = "hunk"
		case !inHunk && (strings.Contains(line, " mode ") || line == "GIT binary patch\n"):
			l.Kind = "hunk"
		case !inHunk:
			continue
		case line[0] == '+':
			l.Kind = "added"
		case line[0] == '-':
			l.Kind = "removed"
		}
		lines = append(lines, l)
	}
	return lines
}

// check shows only evidence that the goal's log names, so that no other blob can be read this way.
func (s site) check(w http.ResponseWriter, r *http.Request, goal contracts.Result) error {
	records, err := s.Records(r.Context(), goal.ID)
	if err != nil {
		return err
	}
	checks := historyOf(records).checks
	request, _ := strconv.Atoi(r.PathValue("request")) // no request has the id 0
	c := checks[request]
	if c == nil || c.Reading == nil {
		return problem{http.StatusNotFound, errors.New("the goal has no such evidence")}
	}
	evidence, err := s.Evidence(r.Context(), c.Reading.Evidence)
	if err != nil {
		return err
	}
	order := []contracts.Status{contracts.Failed, contracts.Blocked, contracts.Skipped, contracts.Passed}
	slices.SortStableFunc(evidence.Tests, func(a, b contracts.Test) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
	return s.render(w, http.StatusOK, "check", struct {
		Goal     string
		Run      *check
		Evidence contracts.Evidence
	}{goal.ID, c, evidence})
}
