package journal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A result lists only the latest entries of what can grow without end, so that it fits in a message.
const (
	maxResponses = 50
	// maxLatest is for observations, replans and searches.
	maxLatest = 20
)

// plusLatest adds an entry to a list, and keeps only the most recent ones.
func plusLatest[T any](list []T, entry T, most int) []T {
	return lists.Last(lists.Plus(list, entry), most)
}

// Begin returns the result of a goal about which nothing has been measured.
func Begin(o contracts.Opened, at time.Time) contracts.Result {
	r := contracts.Result{
		Format:        contracts.Format,
		ID:            o.ID,
		Goal:          o.Goal,
		Domain:        o.Domain.ID,
		DomainVersion: o.Domain.Version,
		Outcome:       contracts.Running,
		Findings:      withEmptyLists(contracts.Findings{}),
		Vetoes:        []contracts.Veto{},
		Model:         o.Model,
		Workspace:     o.Workspace,
		Started:       at,
		Spec:          o.Spec,
		Claims:        o.Claims,
		Batch:         o.Batch,
		Limits:        o.Limits,
	}
	if earlier := o.Continues; earlier != nil {
		// The work is the same until someone changes it, and so is its explanation.
		r.Continues = earlier.Goal
		r.Summary = earlier.Summary
		r.SummaryBy = earlier.SummaryBy
	}
	// A traceparent is a version, a trace, a span and flags.
	if parts := strings.Split(o.Trace, "-"); len(parts) == 4 {
		r.Trace = parts[1]
	}
	if o.Graph != nil {
		r.World = &contracts.World{Domain: o.Domain, Steps: []contracts.LiveStep{}}
	}
	return r
}

// Fold returns r brought up to date with one event that happened at the given time.
func Fold(r contracts.Result, e contracts.Event, at time.Time) contracts.Result {
	r.World = foldWorld(r.World, e)
	r.Remarks = foldRemark(r, e)
	switch e.Kind() {
	case contracts.EventOpened:
		r = Begin(*e.Opened, at)
	case contracts.EventTargeted:
		r.Targets = e.Targeted
	case contracts.EventDeferred:
		r.Outage = outageOf(e.Deferred)
	case contracts.EventThought:
		r.Usage = r.Usage.Plus(e.Thought.Usage)
	case contracts.EventEngaged:
		r.Usage.Unknown = r.Usage.Unknown || e.Engaged.Actuator == contracts.Agent
	case contracts.EventWaited:
		r.Outcome = contracts.Waiting
		r.Question = e.Waited
	case contracts.EventResponded:
		r = foldResponse(r, *e.Responded)
	case contracts.EventPaced:
		r = foldPace(r, *e.Paced)
	case contracts.EventOffered:
		r = foldOffer(r, e.Place, *e.Offered)
		if IsAttempt(*e.Offered) {
			r.Attempts++
		}
	case contracts.EventJudged:
		// A round's decisions come in any order, so only the one that is chosen counts.
		if !isInRound(e.Place) {
			r = foldDecision(r, *e.Judged)
		}
	case contracts.EventChose:
		r.Searches = plusLatest(r.Searches, e.Chose.Search, maxLatest)
		r = foldWinnersSummary(r, e.Chose.Search)
		if e.Chose.Decision != nil {
			r = foldDecision(r, *e.Chose.Decision)
		}
	case contracts.EventPushed:
		r.Pushed = e.Pushed
	case contracts.EventEnded:
		// The event leaves the world out, since that is in the log already and could be too large to repeat.
		world := r.World
		r = *e.Ended
		r.World = world
		r.BranchSummaries = nil
		r.Outage = nil
	default:
		// The other events show in the world, or are only for the planner.
	}
	return r
}

// outageOf returns nil for the event that ends a wait.
func outageOf(deferred *contracts.Deferred) *contracts.Deferred {
	if deferred.Until.IsZero() {
		return nil
	}
	return deferred
}

func isInRound(at contracts.Place) bool { return at.Branch > 1 }

func foldResponse(r contracts.Result, response contracts.Response) contracts.Result {
	if r.Question == nil {
		return r
	}
	line := fmt.Sprintf("%s: %s", response.Choice, clip.Line(r.Question.Text, 200))
	r.Responses = plusLatest(r.Responses, line, maxResponses)
	r.Outcome = contracts.Running
	r.Question = nil
	return r
}

func foldPace(r contracts.Result, paced contracts.Paced) contracts.Result {
	r.Until = paced.Until
	r.Outcome = contracts.Running
	if paced.Resting {
		r.Outcome = contracts.Waiting
	}
	return r
}

// foldDecision takes the findings from a decision on a new checkpoint, and from any candidate what stood in its way.
func foldDecision(r contracts.Result, d contracts.Decision) contracts.Result {
	// A test that was once found flaky stays so, whatever the new findings say.
	flaky := slices.Concat(r.Flaky, d.Flaky)
	if d.Account != nil {
		r.Findings = d.Account.Findings
	}
	// Once there is a checkpoint, the result is about that, and not about a later candidate.
	if d.Unmeasured != nil && len(r.Files) == 0 {
		r.Unmeasured = d.Unmeasured
	}
	r.Flaky = lists.SortedSet(flaky)
	r.Findings = withEmptyLists(r.Findings)
	if d.Verdict != contracts.Measured {
		r.Vetoes = append([]contracts.Veto{}, d.Vetoes...)
		r.Approval = d.Approval.Fitted()
		r.Obstacles = d.Obstacles
		r.Drift = cmp.Or(d.Drift, r.Drift)
	}
	return r
}

// Undecided returns r with what the gate found on a tree that it could not judge. That tree is
// not delivered, so the result takes from it only what explains the error.
func Undecided(r contracts.Result, found contracts.Findings) contracts.Result {
	r.Unmeasured = found.Unmeasured
	if len(r.Files) == 0 {
		found.Files = nil
		found.Fixed = nil
		found.Witnesses = nil
		found.Flaky = r.Flaky
		r.Findings = found
	}
	r.Findings = withEmptyLists(r.Findings)
	return r
}

// FoldRecord folds in a whole record and stamps the result with the chain's
// head, which no record can hold of itself.
func FoldRecord(r contracts.Result, record Sealed) contracts.Result {
	if record.Tombstone() != nil {
		return resultOfRemoved(record)
	}
	for _, e := range record.Events {
		r = Fold(r, e, record.Time)
	}
	r.Signature = record.Signature
	return Stamp(r, record.Digest)
}

// Stamp writes the chain's head into a result and its certificate.
func Stamp(r contracts.Result, head contracts.Digest) contracts.Result {
	r.Head = head
	if r.Certificate != nil {
		certificate := *r.Certificate
		certificate.Head = head
		r.Certificate = &certificate
	}
	return r
}

// withEmptyLists replaces nil lists, which JSON would write as null.
func withEmptyLists(f contracts.Findings) contracts.Findings {
	all := []*[]string{&f.Fixed, &f.Witnesses, &f.Flaky, &f.Tolerated, &f.Waivers, &f.Files, &f.Frozen, &f.Dependencies, &f.Notes}
	for _, list := range all {
		if *list == nil {
			*list = []string{}
		}
	}
	if f.Unmeasured == nil {
		f.Unmeasured = []contracts.Unmeasured{}
	}
	return f
}
