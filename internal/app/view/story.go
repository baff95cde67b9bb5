package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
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
	// waits names what each outstanding request waits for.
	waits map[int]string
}

func newStory(screen Screen) *story {
	return &story{Screen: screen, offers: map[contracts.Place]contracts.Offered{}, waits: map[int]string{}}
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

// linesFor tells of an event. Awaited names what the event's request was waiting for, if anything.
func (s *story) linesFor(e contracts.Event, awaited string) string {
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
	case contracts.EventActed:
		return s.acted(*e.Acted)
	case contracts.EventWaited:
		return s.paint(doubtful, "Waiting for a person")
	case contracts.EventResponded:
		return "  " + oneLine(s.result.Responses[len(s.result.Responses)-1])
	case contracts.EventDrafted:
		return s.drafted(*e.Drafted)
	case contracts.EventTold:
		return s.told(*e.Told)
	case contracts.EventPlanned:
		return s.planned()
	case contracts.EventAdopted:
		return s.adopted(e.Adopted.Version)
	case contracts.EventDropped:
		return "  " + reason(e.Dropped.Why)
	case contracts.EventMoved:
		return s.moved(e.Moved.Moves)
	case contracts.EventObserved:
		return s.paint(strong, oneLine("Event "+e.Observed.ID+": "+e.Observed.Type))
	case contracts.EventClimbed:
		return s.climbed(e.Climbed.Round)
	case contracts.EventParked:
		return "  " + s.paint(doubtful, reason(e.Parked.Detail))
	case contracts.EventChose:
		return s.chose(e.Chose.Winner)
	case contracts.EventOpened, contracts.EventClocked, contracts.EventAsked, contracts.EventCompacted, contracts.EventOpined,
		contracts.EventWanted, contracts.EventPushed, contracts.EventEnded, contracts.EventRemoved, contracts.EventSourced,
		contracts.EventInterpreted, contracts.EventProposed, contracts.EventFlagged, contracts.EventReported, contracts.EventHeard,
		contracts.EventPaced, contracts.EventBegan, contracts.EventQueued:
		// These are the planner's bookkeeping, or show in the result.
	}
	return ""
}

// isEmptyBaseline reports whether the offered tree is the baseline of a plan with no files. Measuring that is not worth telling.
func (s *story) isEmptyBaseline() bool {
	return s.offered.Purpose == contracts.ForBaseline && s.result.Workspace.Snapshot.Tree == snapshot.EmptyTree && s.graph
}

// heading says why the offered tree is being measured.
func (s *story) heading() string {
	if s.isEmptyBaseline() {
		return ""
	}
	return s.paint(strong, headings[s.offered.Purpose])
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

var headings = map[contracts.Purpose]string{
	contracts.ForBaseline: "Measuring the workspace",
	contracts.ForPreview:  "Quick checks on the draft",
	contracts.ForGate:     "Judging the candidate",
	contracts.ForMerge:    "Judging it beside the other steps",
}

// awaited names what a request waits for, or returns "" for one that is not worth naming.
func (s *story) awaited(asked contracts.Asked) string {
	m := asked.Measurement
	switch {
	case asked.Job == contracts.Think.Name:
		return "the model"
	case asked.Job == contracts.Act.Name:
		return "the draft"
	case m == nil || m.Check == nil:
		return ""
	default:
		return oneLine(CheckName(*m)) + Variant(*m, s.offered)
	}
}

// CheckName returns the id of a measurement's check, with its shard if it has one.
func CheckName(m contracts.Measurement) string {
	if m.Shard.Of > 0 {
		return fmt.Sprintf("%s %d/%d", m.Check.ID, m.Shard.Index+1, m.Shard.Of)
	}
	return m.Check.ID
}

// Variant says, in brackets, how a measurement differs from a plain one of the tree that was offered.
func Variant(m contracts.Measurement, offered contracts.Offered) string {
	onBase := m.Snapshot.Tree != offered.Candidate.Tree
	var words []string
	switch {
	case m.Graft != nil && m.Graft.Part == contracts.PartRules:
		words = append(words, "old rules", "new code")
	case m.Graft != nil && onBase:
		words = append(words, "new tests", "old code")
	case m.Graft != nil:
		words = append(words, "old tests", "new code")
	case onBase && offered.Purpose == contracts.ForGate:
		words = append(words, "old code")
	}
	if m.Times > 0 {
		words = append(words, "repeated")
	}
	if m.Plant {
		words = append(words, "with a planted failure")
	}
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// measured tells what a check found. The check's name is that of awaited.
func (s *story) measured(check string, r contracts.Reading) string {
	if check == "" {
		return ""
	}
	var found []string
	if r.Diagnostics > 0 {
		found = append(found, count(r.Diagnostics, "finding"))
	}
	if r.Tests != (contracts.Counts{}) {
		found = append(found, Tally(r.Tests))
	} else if r.Blocked > 0 {
		found = append(found, count(r.Blocked, "unit")+" blocked")
	}
	mark := s.paint(good, "ok  ")
	switch {
	case strings.HasSuffix(check, ")"):
		// The check has a variant, and on those trees a failure can be the good news.
		mark = "    "
	case r.Diagnostics+r.Tests.Failed > 0:
		mark = s.paint(bad, "FAIL")
	case r.Blocked > 0:
		mark = s.paint(doubtful, "part")
	}
	timing := Took(time.Duration(r.Took))
	if r.Cached {
		timing = "as before"
	}
	summary := strings.TrimSpace(strings.Join(found, "; ") + " " + s.paint(faint, "("+timing+")"))
	return fmt.Sprintf("  %s %-9s %s", mark, check, summary)
}

func (s *story) judged(d contracts.Decision) string {
	energy := s.result.Energy
	// A decision on one step or one branch need not be on the goal's own curve.
	endsCurve := d.Account != nil && len(energy.Curve) > 0 && energy.After == d.Energy
	switch {
	case s.offered.Purpose == contracts.ForPreview || s.isEmptyBaseline():
		return ""
	case d.Verdict == contracts.Measured:
		return fmt.Sprintf("  energy %s, %s", number(d.Energy), count(d.Targets, "target"))
	case !d.Verdict.Accepted():
		return fmt.Sprintf("  %s: %s", s.paint(bad, "rejected"), reason(d.Why))
	case endsCurve:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), curve(energy.Curve))
	default:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), number(d.Energy))
	}
}

// status says where the goal stands and what it waits for.
func (s *story) status() string {
	var parts []string
	if energies := s.result.Energy.Curve; len(energies) > 0 {
		parts = append(parts, "energy "+curve(lists.Last(energies, 4)))
	}
	parts = append(parts, spend(s.result.Usage))

	var waits []string
	for _, id := range slices.Sorted(maps.Keys(s.waits)) {
		if s.waits[id] != "" {
			waits = append(waits, s.waits[id])
		}
	}
	parts = append(parts, "waiting for "+cmp.Or(strings.Join(waits, ", "), "the next step"))
	return strings.Join(parts, " · ")
}
