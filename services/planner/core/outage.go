package core

import (
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A provider's fault that may pass is waited out for as long as the goal has time. The wait is part of the
// goal's state, so it holds no worker, people can see it, and a planner that is started again goes on with it.

// The wait doubles from the first to the longest, unless the provider asks for more.
const (
	firstOutageWait   = 2 * time.Second
	longestOutageWait = 30 * time.Second
)

// Outages is what a goal knows of its providers' faults.
type Outages struct {
	// Deferrals lists the calls that are put off.
	Deferrals []Deferral
	// InARow counts the calls that have been put off since a model last replied, and Cause is that of the latest.
	InARow int
	Cause  string
}

// Deferral is a place at which no model is called until some time.
type Deferral struct {
	contracts.Place
	Until time.Time
}

// waitOut puts off a call that failed in a way that may pass, and reports whether it did.
func (d *decider) waitOut(ask Ask, thought contracts.Thought) bool {
	// A goal that has passed loses nothing by ending now.
	if thought.Outage == nil || thought.Failure == nil || d.Fallback != nil {
		return false
	}
	const mostDoublings = 8
	wait := min(firstOutageWait<<min(d.Outages.InARow, mostDoublings), longestOutageWait)
	until := d.now.Add(max(wait, time.Duration(thought.Outage.RetryAfter)))
	cause := clip.Line(thought.Failure.Message, maxCause)
	d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Thought: &thought})
	if until.Before(d.Deadline) {
		d.emit(contracts.Event{Place: ask.Place, Deferred: &contracts.Deferred{Until: until, Cause: cause}})
	} else {
		d.failForOutage(cause)
	}
	return true
}

func (d *decider) failForOutage(cause string) {
	message := fmt.Sprintf("%s\nThe goal's time of %s (--timeout) is too short to wait any longer.", cause, d.Terms.Limits.Timeout)
	d.fail(contracts.Failure{Reason: contracts.ReasonProvider, Message: message})
}

// endDeferrals frees the places whose wait is over. The next move at each makes its call again.
func (d *decider) endDeferrals() {
	for _, deferral := range d.Outages.Deferrals {
		if !d.now.Before(deferral.Until) {
			d.emit(contracts.Event{Place: deferral.Place, Deferred: &contracts.Deferred{}})
		}
	}
}

func (s *State) applyDeferred(at contracts.Place, deferred contracts.Deferred) {
	outages := &s.Outages
	outages.Deferrals = lists.Without(outages.Deferrals, func(d Deferral) bool { return d.Place == at })
	if deferred.Until.IsZero() {
		return
	}
	outages.Deferrals = lists.Plus(outages.Deferrals, Deferral{Place: at, Until: deferred.Until})
	outages.InARow++
	outages.Cause = deferred.Cause
}
