package dashboard

import (
	"time"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// turn is one reply of a model with its calls, or one round of an outside agent or of the fixers.
type turn struct {
	Number int
	contracts.Place
	Time time.Time
	// Who names the actuator, and Purpose says what a model was asked for, unless that was its next move.
	Who, Purpose string
	// Thought is nil unless a model took the turn.
	Thought *contracts.Thought
	Calls   []*call
	// Words are what the model wrote beside its calls. They are read from a blob, as a call's arguments and output are.
	Words string

	// answered counts the calls that have had their result.
	answered int
}

// call is one thing that an actuator did.
type call struct {
	Tool string
	// Effect is nil for a call that never reached the draft, such as a submission. Before is the draft that it was made on.
	Effect *contracts.Effect
	Before *contracts.Snapshot
	// Response is a person's word on the call, and Attempt is the number of the candidate that it put before the gate.
	Response *contracts.Response
	Attempt  int
	Decision *contracts.Decision
	// Told is what Pawl said back in place of an output.
	Told string

	Arguments []view.Argument
	Output    string
	IsCut     bool
	Diff      *diffView
}

// conversation follows a goal's log, and pairs each call with what came of it.
type conversation struct {
	turns []*turn
	asked map[int]contracts.Asked
	// These hold, for each place, its latest turn, who works there, and its draft.
	latest    map[contracts.Place]*turn
	actuators map[contracts.Place]contracts.Actuator
	drafts    map[contracts.Place]*contracts.Snapshot
	// judging holds the call whose candidate is before the gate at each place.
	judging  map[contracts.Place]*call
	attempts int
}

// turnsOf returns a goal's turns in order, without what is in blobs.
func turnsOf(records []journal.Sealed) []*turn {
	c := conversation{
		asked:     map[int]contracts.Asked{},
		latest:    map[contracts.Place]*turn{},
		actuators: map[contracts.Place]contracts.Actuator{},
		drafts:    map[contracts.Place]*contracts.Snapshot{},
		judging:   map[contracts.Place]*call{},
	}
	for _, record := range records {
		for _, e := range record.Events {
			c.add(e, record.Time)
		}
	}
	return c.turns
}

func (c *conversation) add(e contracts.Event, at time.Time) {
	switch e.Kind() {
	case contracts.EventAsked:
		c.asked[e.Request] = *e.Asked
	case contracts.EventEngaged:
		c.actuators[e.Place] = e.Engaged.Actuator
		c.drafts[e.Place] = &e.Engaged.Draft
		delete(c.latest, e.Place)
	case contracts.EventThought:
		c.addThought(e, at)
	case contracts.EventActed:
		c.addEffect(e, at)
	case contracts.EventTold:
		c.addAnswer(e.Place, *e.Told)
	case contracts.EventResponded:
		if current := c.currentCall(e.Place); current != nil {
			current.Response = e.Responded
		}
	case contracts.EventOffered:
		c.addOffer(e.Place, *e.Offered)
	case contracts.EventJudged:
		if judged := c.judging[e.Place]; judged != nil {
			judged.Decision = e.Judged
		}
	default:
		// No other event is about a turn.
	}
}

// currentCall returns the call that is next to be answered at a place, or nil.
func (c *conversation) currentCall(at contracts.Place) *call {
	t := c.latest[at]
	if t == nil || t.answered >= len(t.Calls) {
		return nil
	}
	return t.Calls[t.answered]
}

func (c *conversation) addTurn(t *turn) {
	t.Number = len(c.turns) + 1
	c.turns = append(c.turns, t)
}

func (c *conversation) addThought(e contracts.Event, at time.Time) {
	thought := e.Thought
	if thought.Message == "" && thought.Failure == nil {
		return
	}
	t := &turn{Place: e.Place, Time: at, Who: thought.Model, Purpose: purposeOf(c.asked[e.Request]), Thought: thought}
	for _, intent := range thought.Calls {
		t.Calls = append(t.Calls, &call{Tool: intent.Tool})
	}
	c.addTurn(t)
	// A review comes between a submission and its result, and must not take the place of that turn.
	if len(t.Calls) > 0 && c.asked[e.Request].Duty != contracts.Adjudicating {
		c.latest[e.Place] = t
	}
}

func purposeOf(asked contracts.Asked) string {
	switch {
	case asked.Targeting:
		return "choosing the targets"
	case asked.Compact:
		return "summing up the conversation"
	case asked.Duty == contracts.Planning:
		return "planning"
	case asked.Duty == contracts.Adjudicating:
		return "reviewing the candidate"
	default:
		return ""
	}
}

var actuatorNames = map[contracts.Actuator]string{contracts.Agent: "the outside agent", contracts.Mechanical: "the mechanical fixers"}

func (c *conversation) addEffect(e contracts.Event, at time.Time) {
	current := c.currentCall(e.Place)
	isUnchanged := c.drafts[e.Place] != nil && c.drafts[e.Place].Tree == e.Acted.Draft.Tree
	if c.actuators[e.Place] == contracts.Mechanical && isUnchanged {
		// The fixers are tried on every goal, and most often have nothing to do.
		return
	}
	// A change that was held back is recorded a second time once it is approved, and then answers no request.
	if who := actuatorNames[c.actuators[e.Place]]; who != "" && e.Request != 0 {
		current = &call{}
		c.latest[e.Place] = &turn{Place: e.Place, Time: at, Who: who, Calls: []*call{current}}
		c.addTurn(c.latest[e.Place])
	}
	if current != nil {
		current.Effect = e.Acted
		current.Before = c.drafts[e.Place]
	}
	if e.Acted.Question == nil && c.drafts[e.Place] != nil {
		c.drafts[e.Place] = &e.Acted.Draft
	}
}

func (c *conversation) addAnswer(at contracts.Place, entry contracts.Entry) {
	current := c.currentCall(at)
	if current == nil || entry.Call == "" {
		return
	}
	c.latest[at].answered++
	switch entry.Kind {
	case contracts.EntryFindings:
		current.Told = entry.Text
	case contracts.EntryMalformed:
		current.Told = "The arguments are not JSON, so the call was not made."
	default:
		// The effect, the response or the decision says the same.
	}
}

func (c *conversation) addOffer(at contracts.Place, offered contracts.Offered) {
	if offered.Purpose == contracts.ForMerge {
		// If the merge does not pass, the step's own line of work goes on from the merged tree.
		c.drafts[contracts.Place{Step: at.Step, Branch: 1}] = &offered.Candidate
	}
	if !journal.IsAttempt(offered) {
		delete(c.judging, at)
		return
	}
	c.attempts++
	current := c.currentCall(at)
	c.judging[at] = current
	if current != nil {
		current.Attempt = c.attempts
	}
}
