package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// story turns a goal's events into lines.
type story struct {
	Screen
	result contracts.Result
	// graph says that the goal has, or was to have, a plan of several steps.
	graph bool
	// offers holds the tree being judged at each place, and offered is that of the event being told.
	offers  map[contracts.Place]contracts.Offered
	offered contracts.Offered
	// model is the last that replied.
	model string
	// waits holds what each outstanding request waits for.
	waits map[int]wait
}

// wait is what a request waits for.
type wait struct {
	// name is empty for one that is not worth naming.
	name string
	// isTrial says that a failure can be the good news, and plantsFaults that it is what the run is for.
	isTrial, plantsFaults bool
	// countsTests says that the check reports each test that it runs.
	countsTests bool
	// isEarly says that the reading is told later, when its tree is judged.
	isEarly bool
}

func newStory(screen Screen) *story {
	return &story{Screen: screen, offers: map[contracts.Place]contracts.Offered{}, waits: map[int]wait{}}
}

// tell takes an event in, and returns the lines that tell of it. Many events have none.
func (s *story) tell(e contracts.Event, at time.Time) string {
	s.result = journal.Fold(s.result, e, at)
	s.graph = s.graph || s.result.World != nil
	if e.Kind() == contracts.EventOffered {
		s.offers[e.Place] = *e.Offered
	}
	s.offered = s.offers[e.Place]
	if e.Kind() == contracts.EventEngaged {
		s.model = s.result.Model
	}

	// Any later event of a request ends the wait for it.
	awaited := s.waits[e.Request]
	delete(s.waits, e.Request)
	if e.Kind() == contracts.EventAsked {
		s.waits[e.Request] = s.awaited(*e.Asked)
	}
	return s.label(e.Place, s.linesFor(e, awaited))
}

// linesFor tells of an event. Awaited is what the event's request was waiting for, if anything.
func (s *story) linesFor(e contracts.Event, awaited wait) string {
	switch e.Kind() {
	case contracts.EventOffered:
		return s.heading()
	case contracts.EventEngaged:
		return s.paint(strong, s.engaged(*e.Engaged))
	case contracts.EventMeasured:
		return s.measured(awaited, *e.Measured)
	case contracts.EventJudged:
		return s.judged(*e.Judged)
	case contracts.EventThought:
		return s.thought(*e.Thought)
	case contracts.EventTargeted:
		return "  targets: " + reason(TargetsLine(e.Targeted))
	case contracts.EventDeferred:
		return s.paint(doubtful, OutageLine(e.Deferred))
	case contracts.EventOpened:
		return s.opened()
	case contracts.EventActed:
		return s.acted(*e.Acted)
	case contracts.EventWaited:
		return s.paint(doubtful, "Waiting for a person")
	case contracts.EventResponded:
		return s.responded(*e.Responded)
	case contracts.EventDrafted, contracts.EventTold, contracts.EventPlanned, contracts.EventAdopted, contracts.EventDropped,
		contracts.EventMoved, contracts.EventObserved, contracts.EventClimbed, contracts.EventParked, contracts.EventChose:
		return s.planLinesFor(e)
	case contracts.EventClocked, contracts.EventAsked, contracts.EventCompacted, contracts.EventOpined,
		contracts.EventWanted, contracts.EventPushed, contracts.EventEnded, contracts.EventRemoved, contracts.EventSourced,
		contracts.EventInterpreted, contracts.EventProposed, contracts.EventFlagged, contracts.EventReported, contracts.EventHeard,
		contracts.EventPaced, contracts.EventBegan, contracts.EventQueued:
		// These are the planner's bookkeeping, or show in the result.
	}
	return ""
}

func (s *story) opened() string {
	if s.result.Continues == "" {
		return ""
	}
	return "Going on from goal " + oneLine(s.result.Continues)
}

func (s *story) responded(response contracts.Response) string {
	line := "  " + oneLine(s.result.Responses[len(s.result.Responses)-1])
	if response.Text == "" {
		return line
	}
	return line + " “" + reason(response.Text) + "”"
}

func (s *story) acted(a contracts.Effect) string {
	switch {
	case a.Question != nil:
		// The wait for a response is told in its place.
		return ""
	case a.Failed:
		return "  " + s.paint(doubtful, oneLine(a.Summary))
	default:
		return "  " + oneLine(a.Summary)
	}
}

// reason fits an explanation on one line.
func reason(text string) string { return clip.Line(Inert(text), 300) }

func (s *story) engaged(e contracts.Engaged) string {
	switch {
	case e.Duty == contracts.Escalating:
		return "Stuck: asking the stronger model"
	case e.Actuator == contracts.Model:
		return "Asking " + oneLine(s.model)
	case e.Actuator == contracts.Agent:
		return "Running the outside agent"
	case e.Actuator == contracts.Mechanical:
		return "Trying the mechanical fixers"
	default:
		return "Applying the patch"
	}
}

// thought tells of a model's reply. It names the model only when that is another than the last, which it then remembers.
func (s *story) thought(t contracts.Thought) string {
	var lines []string
	if t.Overflow {
		lines = append(lines, "  the conversation is too long for the model")
	}
	if t.Message != "" && t.Model != "" && t.Model != s.model {
		s.model = t.Model
		lines = append(lines, "  "+oneLine(t.Model)+" replies")
	}
	if t.Said != "" {
		lines = append(lines, "  "+s.paint(doubtful, "no call: "+oneLine(t.Said)))
	}
	// A terminal has this in its status line.
	if !s.Terminal() {
		lines = append(lines, "  spent "+spend(s.result.Usage))
	}
	return strings.Join(lines, "\n")
}

// status says where the goal stands and what it waits for.
func (s *story) status() string {
	var parts []string
	if energies := s.result.Energy.Curve; len(energies) > 0 {
		parts = append(parts, "energy "+curve(lists.Last(energies, 4)))
	}
	parts = append(parts, spend(s.result.Usage))

	if outage := s.result.Outage; outage != nil {
		return strings.Join(append(parts, "waiting for the provider until "+outage.Until.Local().Format(time.TimeOnly)), " · ")
	}

	var waits []string
	for _, id := range slices.Sorted(maps.Keys(s.waits)) {
		if name := s.waits[id].name; name != "" {
			waits = append(waits, name)
		}
	}
	parts = append(parts, "waiting for "+cmp.Or(strings.Join(waits, ", "), "the next step"))
	return strings.Join(parts, " · ")
}

// Standing says in one line how far a goal has got. The news is the latest line of its story, or "".
func Standing(r contracts.Result, news string) string {
	line := fmt.Sprintf("Goal %s is %s, after %s", r.ID, r.Outcome, spend(r.Usage))
	if news == "" {
		return line
	}
	return line + ": " + reason(news)
}
