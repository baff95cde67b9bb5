package core

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Apply returns the state after an event recorded at the given time. It leaves
// s as it was, and holds no policy: old events mean what they meant when written.
func Apply(s State, e contracts.Event, at time.Time) State {
	s = s.unshared(e.Place)
	s.Time = at
	s.Result = journal.Fold(s.Result, e, at)
	answered := s.settle(e.Request)
	switch {
	case e.Opened != nil:
		s.Terms = *e.Opened
	case e.Clocked != nil:
		s.Deadline = e.Clocked.Deadline
	case e.Asked != nil:
		s.asked(Ask{Place: e.Place, Asked: *e.Asked, ID: e.Request})
	case e.Waited != nil:
		s.WaitsAt = e.Place
		s.Requests = max(s.Requests, e.Waited.ID)
	case e.Ended != nil:
		s.Outstanding = nil
	default:
		// Each of these passes over the events that are not its own.
		s.applyToBranch(e, answered)
		s.applyToJudging(e, answered)
		s.applyToStep(e)
		s.applyToPlanning(e)
	}
	return s
}

// Replay returns the state after a whole record. Of a removed goal only its identity and outcome are left.
func Replay(s State, record journal.Sealed) State {
	if record.Tombstone() != nil {
		return State{Terms: contracts.Opened{ID: record.Goal, Submission: record.Submission()}, Result: journal.FoldRecord(s.Result, record)}
	}
	for _, e := range record.Events {
		s = Apply(s, e, record.Time)
	}
	return s
}

func (s *State) applyToBranch(e contracts.Event, answered Ask) {
	if e.Acted != nil {
		s.Stored += e.Acted.Stored
	}
	switch branch := s.branch(e.Place); {
	case e.Thought != nil && answered.ID == 0:
		s.Orphans = lists.Without(s.Orphans, func(id int) bool { return id == e.Request })
	case branch == nil:
	case e.Thought != nil:
		branch.thought(answered, *e.Thought)
	case e.Acted != nil:
		branch.acted(e.Request, *e.Acted)
	case e.Told != nil:
		s.told(e.Place, *e.Told)
	case e.Compacted != nil:
		branch.Transcript = e.Compacted.Transcript
		branch.Overflowed = false
	case e.Responded != nil:
		branch.responded(*e.Responded)
	case e.Parked != nil:
		branch.Parked = &Checkpoint{Decision: contracts.Decision{Why: e.Parked.Detail}}
		branch.Judging = nil
	}
}

func (s *State) applyToJudging(e contracts.Event, answered Ask) {
	switch {
	case e.Opined != nil:
		(*s.judging(e.Place)).Opinion = e.Opined
	case e.Offered != nil:
		*s.judging(e.Place) = &Judging{Offered: *e.Offered, Evidence: map[string]contracts.Digest{}}
	case e.Wanted != nil:
		judging := *s.judging(e.Place)
		judging.Wanted = e.Wanted.Measurements
		judging.Review = e.Wanted.Review
	case e.Measured != nil:
		(*s.judging(e.Place)).Evidence[answered.Measurement.Key()] = e.Measured.Evidence
		s.remember(answered, *e.Measured)
	case e.Judged != nil:
		s.judged(e.Place, *e.Judged)
	}
}

func (s *State) applyToStep(e contracts.Event) {
	switch step := s.step(e.Place); {
	case e.Planned != nil:
		s.Trunk = nil
		s.Drafting = nil
		s.Steps = []Step{{ID: e.Planned.Steps[0].ID, Checkpoint: *s.Base, Budget: s.Terms.Rejections}}
	case e.Began != nil && step == nil:
		s.Steps = append(s.Steps, Step{ID: e.Step, Scope: &e.Began.Scope, From: e.Began.From, Checkpoint: *s.Trunk, Budget: e.Began.Rejections})
	case e.Began != nil:
		step.Scope = &e.Began.Scope
		step.From = e.Began.From
	case e.Engaged != nil:
		step.engaged(e.Branch, *e.Engaged)
	case e.Queued != nil:
		step.Queued = true
	case e.Climbed != nil:
		step.Rung = e.Climbed
		step.Searched = step.Searched || e.Climbed.Round != nil
		step.Advised = step.Advised || e.Climbed.Person
	case e.Chose != nil:
		s.chose(step, *e.Chose)
	}
}

// unshared copies the parts of s that an event at the place may change.
func (s State) unshared(at contracts.Place) State {
	s.Steps = slices.Clone(s.Steps)
	s.Outstanding = slices.Clone(s.Outstanding)
	if s.Drafting != nil {
		s.Drafting = new(*s.Drafting)
	}
	if step := s.step(at); step != nil {
		step.Branches = slices.Clone(step.Branches)
	}
	if at.Step != "" && (s.step(at) == nil || at.Branch > len(s.step(at).Branches)) {
		return s
	}
	if slot := s.judging(at); *slot != nil {
		judging := **slot
		judging.Evidence = maps.Clone(judging.Evidence)
		*slot = &judging
	}
	return s
}

// settle takes a request off the outstanding list and returns it.
func (s *State) settle(id int) Ask {
	ask, _ := s.ask(id)
	s.Outstanding = slices.DeleteFunc(s.Outstanding, func(a Ask) bool { return a.ID == id })
	return ask
}

func (s *State) asked(ask Ask) {
	s.Requests = ask.ID
	s.Outstanding = append(s.Outstanding, ask)
	if ask.Measurement != nil {
		judging := *s.judging(ask.Place)
		judging.Wanted = judging.Wanted[1:]
	}
}

func (s *State) judged(at contracts.Place, decision contracts.Decision) {
	slot := s.judging(at)
	offered := (*slot).Offered
	*slot = nil
	judged := Checkpoint{Snapshot: offered.Candidate, Decision: decision, Output: offered.Output}
	step := s.step(at)
	switch {
	case offered.Purpose == contracts.ForBaseline:
		s.Base = &judged
		if s.Terms.Graph != nil {
			s.Trunk = &Checkpoint{Snapshot: *cmp.Or(s.Terms.Start, &judged.Snapshot), Decision: decision}
		}
	case offered.Purpose == contracts.ForStep:
		step.Checkpoint = judged
	case offered.Purpose == contracts.ForMerge:
		s.merged(step, judged)
	case step == nil:
		s.Closings++
		if decision.Verdict.Accepted() {
			s.Trunk = &judged
		}
	default:
		s.branchJudged(at, offered, judged)
	}
}

func (s *State) branchJudged(at contracts.Place, offered contracts.Offered, judged Checkpoint) {
	branch := s.branch(at)
	branch.Mutations = 0
	branch.Risky = false
	if offered.Purpose == contracts.ForPreview {
		return
	}
	branch.Packet = judged.Decision.Packet
	switch {
	case inRound(at):
		branch.Parked = &judged
	case judged.Decision.Verdict.Accepted():
		s.step(at).Checkpoint = judged
	default:
		s.rejected(s.step(at), judged, offered.Summary)
	}
}

func (s *State) rejected(step *Step, judged Checkpoint, summary string) {
	attempt := contracts.Attempt{
		Actuator: step.Branches[0].Actuator, Tree: judged.Snapshot.Tree, Summary: summary,
		Verdict: judged.Decision.Verdict, Energy: judged.Decision.Energy, Why: judged.Decision.Why,
	}
	step.Rejected = lists.Plus(step.Rejected, attempt)
	step.Last = judged.Decision
	s.Attempts = lists.Plus(s.Attempts, attempt)
}

// merged leaves a tree that was rejected with its step, to be repaired there.
func (s *State) merged(step *Step, judged Checkpoint) {
	step.Queued = false
	if judged.Decision.Verdict.Accepted() {
		s.Trunk = &judged
		return
	}
	s.rejected(step, judged, "the merge with the other steps")
	branch := &step.Branches[0]
	step.Checkpoint = judged
	branch.Draft = judged.Snapshot
	branch.Trail = []string{judged.Snapshot.Tree}
	branch.Packet = judged.Decision.Packet
}

// chose makes the winner the step's own line of work. A round without one is a single rejection.
func (s *State) chose(step *Step, c contracts.Chose) {
	kept := step.Branches[max(c.Winner, 1)-1]
	if c.Winner > 0 {
		step.Checkpoint = *kept.Parked
		step.Searched = false
		kept.Parked = nil
	} else {
		best := *cmp.Or(c.Decision, &contracts.Decision{Verdict: contracts.NoDescent, Energy: step.Checkpoint.Decision.Energy, Why: "No branch submitted anything."})
		s.rejected(step, Checkpoint{Decision: best}, "a round of branches")
	}
	step.Branches = []Branch{kept}
	step.Rung = nil
}

func (s *Step) engaged(branch int, e contracts.Engaged) {
	if branch > len(s.Branches) {
		s.Branches = append(s.Branches, Branch{})
	}
	if branch == 1 {
		s.Rung = nil
	}
	s.Branches[branch-1] = Branch{Actuator: e.Actuator, Duty: e.Duty, Draft: e.Draft, Trail: []string{e.Draft.Tree}, Packet: e.Packet}
}

func (b *Branch) thought(ask Ask, t contracts.Thought) {
	b.Spent = b.Spent.Plus(t.Usage)
	b.Overflowed = b.Overflowed || t.Overflow
	if (!ask.isTurn() && ask.Step != "") || t.Overflow || t.Failure != nil {
		return
	}
	idle := 0
	if len(t.Calls) == 0 {
		idle = b.Turn.Idle + 1
	}
	b.Turn = Turn{Message: t.Message, Calls: t.Calls, Idle: idle}
	b.told(contracts.Entry{Kind: contracts.EntryModel, Blob: t.Message})
}

func (b *Branch) acted(request int, e contracts.Effect) {
	b.Approved = ""
	if e.Question != nil {
		b.Held = &e
		b.HeldBy = request
		return
	}
	b.Refusals = lists.Plus(b.Refusals, e.Call)
	if !e.Refused {
		b.Refusals = nil
	}
	b.Rounds++
	if e.Draft.Tree != b.Draft.Tree {
		b.Draft = e.Draft
		b.Mutations = b.Mutations + 1
		b.Risky = b.Risky || e.Risky
		b.Trail = lists.Plus(b.Trail, e.Draft.Tree)
	}
}

func (b *Branch) responded(r contracts.Response) {
	b.Held = nil
	if r.Choice == contracts.Approve {
		b.Approved = r.Digest
	} else {
		b.Rounds++
	}
}

func (s *State) told(at contracts.Place, e contracts.Entry) {
	s.branch(at).told(e)
	if e.Kind == contracts.EntryApproach {
		s.step(at).Approach = e.Blob
	}
}

func (b *Branch) told(e contracts.Entry) {
	b.Transcript = lists.Plus(b.Transcript, e)
	if e.Call != "" {
		b.Turn.Next++
	}
}
