package dashboard

import (
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// attempt is one tree that was put before the gate.
type attempt struct {
	contracts.Offered
	contracts.Place
	// Number is as pawl diff --attempt takes it. It is 0 for a baseline, a merge, and a tree that is judged once more.
	Number   int
	Actuator contracts.Actuator
	Checks   []*check
	// Decision is nil while the evidence is gathered.
	Decision *contracts.Decision
	// Diff leads from the base to the candidate. It is nil unless the page shows it.
	Diff *diffView
}

func (a *attempt) isCandidate() bool {
	return a.Purpose == contracts.ForGate || a.Purpose == contracts.ForMerge
}

// Label names the attempt in a word.
func (a *attempt) Label() string {
	switch {
	case a.Number > 0:
		return fmt.Sprint("#", a.Number)
	case a.Purpose == contracts.ForMerge:
		return "merge"
	case a.isCandidate():
		return "again"
	default:
		return "base"
	}
}

// isEmptyBaseline reports whether the attempt is a baseline that was decided with no check, as that of a plan for people is.
func (a *attempt) isEmptyBaseline() bool {
	return !a.isCandidate() && a.Decision != nil && len(a.Checks) == 0
}

// check is one run of a check for an attempt.
type check struct {
	Request       int
	Name, Variant string
	isTrial       bool
	contracts.Measurement
	// Reading is nil while the check runs.
	Reading *contracts.Reading
}

// Tone returns the class of the check's badge. That is neutral for a trial, in which a failure can be the good news.
func (c check) Tone() string {
	switch r := c.Reading; {
	case r == nil:
		return "running"
	case c.isTrial:
		return "neutral"
	case r.Diagnostics+r.Tests.Failed > 0:
		return "failed"
	case r.Blocked > 0:
		return "partial"
	default:
		return "passed"
	}
}

// remark is a response to a question, with or without words, or a note on a step.
type remark struct {
	contracts.Remark
	Time time.Time
	// Question is nil for a note.
	Question *contracts.Question
}

// history is what a goal's log says of its attempts, and of what people said to it.
type history struct {
	// attempts holds the baseline and the candidates, oldest first. It leaves out the previews of a draft.
	attempts []*attempt
	// checks holds every check that was run, by its request.
	checks map[int]*check
	// remarks holds the responses and the notes, oldest first.
	remarks []remark

	// question is the last that was put.
	question *contracts.Question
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
			h.addRemark(e, record.Time)
		}
	}
	return h
}

func (h *history) add(e contracts.Event) {
	current := h.latest[e.Place]
	switch e.Kind() {
	case contracts.EventEngaged:
		h.actuators[e.Place] = e.Engaged.Actuator
	case contracts.EventWaited:
		h.question = e.Waited
	case contracts.EventOffered:
		h.addAttempt(e.Place, *e.Offered)
	case contracts.EventAsked:
		m := e.Asked.Measurement
		if current != nil && m != nil && m.Check != nil && !current.IsEarly(*m) {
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

func (h *history) addRemark(e contracts.Event, at time.Time) {
	said, hasWords := journal.RemarkOf(e, h.question)
	switch {
	case e.Responded != nil:
		h.remarks = append(h.remarks, remark{Remark: said, Time: at, Question: h.question})
	case hasWords:
		h.remarks = append(h.remarks, remark{Remark: said, Time: at})
	}
}

func (h *history) addAttempt(at contracts.Place, offered contracts.Offered) {
	if last := h.latest[at]; last != nil && last.Purpose == contracts.ForBaseline && offered.Purpose == contracts.ForBaseline {
		// The base is judged once more when the targets are settled. That decision takes the place of the first.
		return
	}
	a := &attempt{Offered: offered, Place: at, Actuator: h.actuators[at]}
	h.latest[at] = a
	if journal.IsAttempt(offered) {
		h.candidates++
		a.Number = h.candidates
	}
	if (a.isCandidate() && !a.Again) || a.Purpose == contracts.ForBaseline {
		h.attempts = append(h.attempts, a)
	}
}

func (h *history) addCheck(a *attempt, request int, m contracts.Measurement) {
	c := &check{
		Request:     request,
		Name:        view.CheckName(m),
		Variant:     view.Variant(m, a.Offered),
		isTrial:     view.IsTrial(m, a.Offered),
		Measurement: m,
	}
	h.checks[request] = c
	a.Checks = append(a.Checks, c)
}
