package dashboard

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// state says where a goal stands. It tells apart what the outcomes "running" and "waiting" lump together.
type state string

const (
	running state = "running"
	// queued is for a goal that this dashboard will run once it has room.
	queued state = "queued"
	// notStarted is for a local goal that was submitted, and that no process has begun.
	notStarted  state = "not_started"
	interrupted state = "interrupted"
	waiting     state = "waiting"
	// expired is for a goal whose question no longer takes a response, and which has yet to go on.
	expired state = "expired"
	ended   state = "ended"
)

// need is what a goal wants of a person. The zero value is nothing.
type need string

const (
	needsApproval need = "approvals"
	needsAnswer   need = "questions"
	needsSteps    need = "plans"
	needsRetry    need = "errors"
	needsResuming need = "interrupted"
)

// recentFor is how long a goal that has ended stays on the first page. It stays in the list for good.
const recentFor = 7 * 24 * time.Hour

// entry is a goal as every page shows it: its result, and what is known of it beside that.
type entry struct {
	contracts.Result
	State state
	Need  need
	// Obstacle says why this dashboard cannot run the goal.
	Obstacle string
	// Successor is the latest goal that went on from this one.
	Successor   string
	IsDismissed bool
	// IsRecent says that the goal is open, or has ended within recentFor.
	IsRecent bool

	// These are set only where a page shows the goal's forms. From is the address to go back to, if that is not the goal's own.
	Way       goals.Way
	From      string
	Complaint *complaint
}

// circumstances are what an entry is made of, beside the goal's result.
type circumstances struct {
	now  time.Time
	note goals.Note
	// isStalled says that the goal has work to do, and no process runs it.
	isStalled bool
	obstacle  string
	// continuation is the latest goal that says that it continues this one.
	continuation string
}

func entryOf(r contracts.Result, c circumstances) entry {
	e := entry{
		Result:      r,
		State:       stateOf(r, c),
		Obstacle:    c.obstacle,
		Successor:   cmp.Or(c.note.Successor, c.continuation),
		IsDismissed: c.note.IsDismissed,
		IsRecent:    r.Ended.IsZero() || c.now.Sub(r.Ended) < recentFor,
	}
	e.Need = needOf(e)
	return e
}

func stateOf(r contracts.Result, c circumstances) state {
	switch {
	case !r.Ended.IsZero():
		return ended
	case c.isStalled && c.note.IsTakenUp && c.obstacle == "":
		return queued
	case c.isStalled && r.Head == "":
		return notStarted
	case c.isStalled:
		return interrupted
	case r.Question != nil && r.Question.Expired(c.now):
		return expired
	case r.Outcome == contracts.Waiting:
		return waiting
	default:
		return running
	}
}

func needOf(e entry) need {
	switch {
	case e.Asks() && e.Question.Takes(contracts.Tell):
		return needsAnswer
	case e.Asks():
		return needsApproval
	case e.CanResume():
		return needsResuming
	case len(e.OpenSteps()) > 0:
		return needsSteps
	case !e.isUnsettled():
		return ""
	case e.CanBeApproved():
		return needsApproval
	case e.Outcome == contracts.Errored:
		return needsRetry
	default:
		return ""
	}
}

// isUnsettled reports whether the goal has ended lately, and nobody has gone on from it or dismissed it.
func (e entry) isUnsettled() bool {
	return e.State == ended && e.IsRecent && e.Successor == "" && !e.IsDismissed && e.Removed.IsZero()
}

// Asks reports whether the goal has a question that still takes a response.
func (e entry) Asks() bool { return e.Question != nil && !e.Question.Expired(time.Now()) }

// CanResume reports whether the goal stands still until a person has it go on.
func (e entry) CanResume() bool { return e.State == interrupted || e.State == notStarted }

// HasPassed reports whether the goal has ended with a hard pass.
func (e entry) HasPassed() bool { return e.State == ended && e.Outcome.ExitCode(false) == 0 }

// OpenSteps returns the steps that a person can report on.
func (e entry) OpenSteps() []node {
	if e.World == nil || e.State == ended {
		return nil
	}
	var open []node
	for _, step := range e.World.Steps {
		if actions := actionsOf(step); actions != nil {
			open = append(open, node{LiveStep: step, Actions: actions})
		}
	}
	return open
}

// Badge returns the one word for the goal: its outcome once it has ended, and its state until then.
func (e entry) Badge() string {
	switch e.State {
	case ended:
		return string(e.Outcome)
	case expired:
		return string(waiting)
	default:
		return string(e.State)
	}
}

// entries returns every goal, newest first.
func (s site) entries(ctx context.Context) ([]entry, error) {
	results, err := s.All(ctx)
	if err != nil {
		return nil, err
	}
	return s.entriesOf(results)
}

// entriesOf describes some goals, which must be newest first. It knows only of the continuations that are among them.
func (s site) entriesOf(results []contracts.Result) ([]entry, error) {
	notes, err := s.Notes()
	if err != nil {
		return nil, err
	}
	continuations := map[string]string{}
	for _, r := range slices.Backward(results) {
		continuations[r.Continues] = r.ID
	}
	now := time.Now()
	var entries []entry
	for _, r := range results {
		entries = append(entries, entryOf(r, circumstances{
			now:          now,
			note:         notes[r.ID],
			isStalled:    s.Stalled(r),
			obstacle:     redact.Text(s.Obstacle(r.ID)),
			continuation: continuations[r.ID],
		}))
	}
	return entries, nil
}

// entry describes one goal. Only one that has ended can have been continued, so only then are the others read.
func (s site) entry(ctx context.Context, goal contracts.Result) (entry, error) {
	var others []contracts.Result
	if !goal.Ended.IsZero() {
		all, err := s.All(ctx)
		if err != nil {
			return entry{}, err
		}
		others = lists.Only(all, func(r contracts.Result) bool { return r.Continues == goal.ID })
	}
	entries, err := s.entriesOf(append(others, goal))
	if err != nil {
		return entry{}, err
	}
	return entries[len(entries)-1], nil
}
