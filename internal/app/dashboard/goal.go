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

// history returns a goal's attempts, oldest first, and its checks by their requests.
func history(records []journal.Sealed) (attempts []*attempt, checks map[int]*check) {
	open := map[contracts.Place]*attempt{}
	actuators := map[contracts.Place]contracts.Actuator{}
	checks = map[int]*check{}
	candidates := 0
	for _, record := range records {
		for _, e := range record.Events {
			switch a := open[e.Place]; {
			case e.Engaged != nil:
				actuators[e.Place] = e.Engaged.Actuator
			case e.Offered != nil:
				a = &attempt{Offered: *e.Offered, Place: e.Place, Actuator: actuators[e.Place]}
				open[e.Place] = a
				if a.Purpose == contracts.ForGate || a.Purpose == contracts.ForMerge {
					candidates++
					a.Number = candidates
				}
				if a.Number > 0 || a.Purpose == contracts.ForBaseline {
					attempts = append(attempts, a)
				}
			case a == nil:
			case e.Asked != nil && e.Asked.Measurement != nil && e.Asked.Measurement.Check != nil:
				m := *e.Asked.Measurement
				checks[e.Request] = &check{Request: e.Request, Name: view.CheckName(m), Variant: view.Variant(m, a.Offered), Measurement: m}
				a.Checks = append(a.Checks, checks[e.Request])
			case e.Measured != nil && checks[e.Request] != nil:
				checks[e.Request].Reading = e.Measured
			case e.Judged != nil:
				a.Decision = e.Judged
			}
		}
	}
	return attempts, checks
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
	attempts, _ := history(records)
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
	_, checks := history(records)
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
