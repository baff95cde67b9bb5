package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Apply returns the state after an event that was recorded at the given time, and leaves s as it was.
// It holds no policy, so that stored events keep their meaning when Decide changes.
//
//nolint:gocyclo // One flat switch lets the linter check that no kind of event is forgotten.
func Apply(s State, e contracts.Event, at time.Time) State {
	s = s.copyForChangeAt(e.Place)
	s.Time = at
	question := s.Result.Question
	s.Result = journal.Fold(s.Result, e, at)
	answered := s.removeOutstanding(e.Request)

	switch e.Kind() {
	// These concern the goal as a whole.
	case contracts.EventOpened:
		s.applyOpened(*e.Opened)
	case contracts.EventTargeted:
		s.Targeting = false
		s.Targets = e.Targeted
	case contracts.EventDeferred:
		s.applyDeferred(e.Place, *e.Deferred)
	case contracts.EventClocked:
		s.Deadline = e.Clocked.Deadline
	case contracts.EventAsked:
		s.applyAsked(Ask{Place: e.Place, Asked: *e.Asked, ID: e.Request})
	case contracts.EventWaited:
		s.WaitsAt = e.Place
		s.Requests = max(s.Requests, e.Waited.ID)
	case contracts.EventEnded:
		s.Outstanding = nil
		s.Outages = Outages{}

	// These concern a step, and are applied in apply_step.go.
	case contracts.EventPlanned:
		s.applyPlanned(*e.Planned)
	case contracts.EventBegan:
		s.applyBegan(e.Place, *e.Began)
	case contracts.EventEngaged:
		s.applyEngaged(e.Place, *e.Engaged)
	case contracts.EventQueued:
		s.step(e.Place).Queued = true
	case contracts.EventClimbed:
		s.applyClimbed(e.Place, e.Climbed)
	case contracts.EventChose:
		s.applyChose(e.Place, *e.Chose)

	// These concern a branch, and are applied in apply_branch.go.
	case contracts.EventThought:
		s.applyThought(e, answered)
	case contracts.EventActed:
		s.applyActed(e.Place, e.Request, *e.Acted)
	case contracts.EventTold:
		s.applyTold(e.Place, *e.Told)
	case contracts.EventCompacted:
		s.applyCompacted(e.Place, *e.Compacted)
	case contracts.EventResponded:
		s.applyResponded(e.Place, question, *e.Responded)
	case contracts.EventParked:
		s.applyParked(e.Place, *e.Parked)

	// These concern the judging of a tree, and are applied in apply_judging.go.
	case contracts.EventOffered:
		s.applyOffered(e.Place, *e.Offered)
	case contracts.EventWanted:
		s.applyWanted(e.Place, *e.Wanted)
	case contracts.EventMeasured:
		s.applyMeasured(e.Place, answered, *e.Measured)
	case contracts.EventOpined:
		s.judging(e.Place).Opinion = e.Opined
	case contracts.EventJudged:
		s.applyJudged(e.Place, *e.Judged)

	// These concern the plan of a graph, and are applied in apply_planning.go.
	case contracts.EventDrafted:
		s.applyDrafted(*e.Drafted)
	case contracts.EventSourced:
		s.applySourced(*e.Sourced)
	case contracts.EventProposed:
		s.Drafting = nil
	case contracts.EventAdopted:
		s.applyAdopted(*e.Adopted)
	case contracts.EventFlagged:
		s.applyFlagged(*e.Flagged)
	case contracts.EventDropped:
		s.applyDropped(e.Dropped.Cause)
	case contracts.EventMoved:
		s.applyMoved(e.Moved.Moves)
	case contracts.EventObserved:
		s.applyObserved(*e.Observed)
	case contracts.EventReported:
		s.applyReported(*e.Reported)
	case contracts.EventHeard:
		s.applyHeard(*e.Heard)

	case contracts.EventInterpreted, contracts.EventPaced, contracts.EventPushed:
		// These change only the result, which Fold has done.
	case contracts.EventRemoved:
		// A tombstone stands for a whole log, so Replay deals with it.
	}
	return s
}

// Replay returns the state after a whole record. Of a removed goal only its identity and outcome are left.
func Replay(s State, record journal.Sealed) State {
	if record.Tombstone() != nil {
		return State{
			Terms:  contracts.Opened{ID: record.Goal, Submission: record.Submission()},
			Result: journal.FoldRecord(s.Result, record),
		}
	}
	for _, e := range record.Events {
		s = Apply(s, e, record.Time)
	}
	return s
}

// copyForChangeAt copies the parts of s that an event at the place may write to, so that older states stay as they were.
// Any other slice is shared with them, which is why those grow by lists.Plus and never by append.
func (s State) copyForChangeAt(at contracts.Place) State {
	s.Steps = slices.Clone(s.Steps)
	s.Outstanding = slices.Clone(s.Outstanding)
	if s.Drafting != nil {
		s.Drafting = new(*s.Drafting)
	}
	if step := s.step(at); step != nil {
		step.Branches = slices.Clone(step.Branches)
	}
	if shared := s.judging(at); shared != nil {
		judging := *shared
		judging.Evidence = maps.Clone(judging.Evidence)
		s.setJudging(at, &judging)
	}
	return s
}

// removeOutstanding takes a request off the list and returns it. It returns the zero Ask if the request is not there.
func (s *State) removeOutstanding(id int) Ask {
	ask, _ := s.ask(id)
	s.Outstanding = slices.DeleteFunc(s.Outstanding, func(a Ask) bool { return a.ID == id })
	return ask
}

// dropRequests forgets some outstanding requests. A model call among those becomes an orphan, since it is still paid for.
func (s *State) dropRequests(isDropped func(Ask) bool) {
	for _, ask := range s.Outstanding {
		if isDropped(ask) && ask.isModelCall() {
			s.Orphans = lists.Plus(s.Orphans, ask.ID)
		}
	}
	s.Outstanding = lists.Without(s.Outstanding, isDropped)
}

func (s *State) applyOpened(terms contracts.Opened) {
	s.Terms = terms
	if terms.Continues != nil {
		s.noteWords(terms.Continues.Transcript...)
	}
}

func (s *State) applyAsked(ask Ask) {
	s.Targeting = s.Targeting || ask.Targeting
	s.Requests = ask.ID
	s.Outstanding = append(s.Outstanding, ask)
	if ask.Measurement != nil {
		// Measurements are asked for in the order in which the scorer wanted them.
		judging := s.judging(ask.Place)
		judging.Wanted = judging.Wanted[1:]
	}
}
