package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Apply returns the state after an event recorded at the given time. It leaves
// s as it was, and holds no policy: old events mean what they meant when written.
func Apply(s State, e contracts.Event, at time.Time) State {
	s = s.unshared(e.Place)
	s.Time, s.Result = at, journal.Fold(s.Result, e, at)
	answered := s.settle(e.Request)
	switch {
	case e.Opened != nil:
		s.Terms = *e.Opened
	case e.Clocked != nil:
		s.Deadline = e.Clocked.Deadline
	case e.Planned != nil:
		s.planned(*e.Planned)
	case e.Engaged != nil:
		s.step(e.Place).engaged(e.Branch, *e.Engaged)
	case e.Asked != nil:
		s.asked(Ask{Place: e.Place, Asked: *e.Asked, ID: e.Request})
	case e.Thought != nil:
		s.branch(e.Place).thought(answered, *e.Thought)
	case e.Acted != nil:
		s.Stored += e.Acted.Stored
		s.branch(e.Place).acted(*e.Acted)
	case e.Told != nil:
		s.told(e.Place, *e.Told)
	case e.Compacted != nil:
		s.branch(e.Place).Transcript, s.branch(e.Place).Overflowed = e.Compacted.Transcript, false
	case e.Waited != nil:
		s.WaitsAt = e.Place
	case e.Responded != nil:
		s.branch(e.Place).responded(*e.Responded)
	case e.Opined != nil:
		(*s.judging(e.Place)).Opinion = e.Opined
	case e.Offered != nil:
		*s.judging(e.Place) = &Judging{Offered: *e.Offered, Evidence: map[string]contracts.Digest{}}
	case e.Wanted != nil:
		judging := *s.judging(e.Place)
		judging.Wanted, judging.Review = e.Wanted.Measurements, e.Wanted.Review
	case e.Measured != nil:
		(*s.judging(e.Place)).Evidence[answered.Measurement.Key()] = e.Measured.Evidence
	case e.Judged != nil:
		s.judged(e.Place, *e.Judged)
	case e.Ended != nil:
		s.Outstanding = nil
	}
	return s
}

// unshared copies the parts of s that an event at the place may change.
func (s State) unshared(at contracts.Place) State {
	s.Steps, s.Outstanding = slices.Clone(s.Steps), slices.Clone(s.Outstanding)
	if at.Step != "" {
		step := s.step(at)
		step.Branches = slices.Clone(step.Branches)
		if at.Branch > len(step.Branches) {
			return s
		}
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

func (s *State) planned(p contracts.Planned) {
	s.Plan = p.Version
	for _, step := range p.Steps {
		s.Steps = append(s.Steps, Step{Step: step, Checkpoint: *s.Base})
	}
}

func (s *State) asked(ask Ask) {
	s.Requests, s.Outstanding = ask.ID, append(s.Outstanding, ask)
	if ask.Measurement != nil {
		judging := *s.judging(ask.Place)
		judging.Wanted = judging.Wanted[1:]
	}
}

func (s *State) judged(at contracts.Place, decision contracts.Decision) {
	slot := s.judging(at)
	offered := (*slot).Offered
	*slot = nil
	judged := Checkpoint{Snapshot: offered.Candidate, Decision: decision}
	if offered.Purpose == contracts.ForBaseline {
		s.Base = &judged
		return
	}
	step, branch := s.step(at), s.branch(at)
	branch.Mutations, branch.Risky = 0, false
	if offered.Purpose == contracts.ForPreview {
		return
	}
	branch.Packet = decision.Packet
	if decision.Verdict.Accepted() {
		step.Checkpoint = judged
		return
	}
	step.Rejected = append(slices.Clip(step.Rejected), contracts.Attempt{
		Actuator: branch.Actuator, Tree: offered.Candidate.Tree, Summary: offered.Summary,
		Verdict: decision.Verdict, Energy: decision.Energy, Why: decision.Why,
	})
}

func (s *Step) engaged(branch int, e contracts.Engaged) {
	if branch > len(s.Branches) {
		s.Branches = append(s.Branches, Branch{})
	}
	s.Branches[branch-1] = Branch{Actuator: e.Actuator, Duty: e.Duty, Draft: e.Draft, Trail: []string{e.Draft.Tree}, Packet: e.Packet}
}

func (b *Branch) thought(ask Ask, t contracts.Thought) {
	if b.Overflowed = b.Overflowed || t.Overflow; !ask.isTurn() || t.Overflow || t.Failure != nil {
		return
	}
	idle := 0
	if len(t.Calls) == 0 {
		idle = b.Turn.Idle + 1
	}
	b.Turn = Turn{Message: t.Message, Calls: t.Calls, Idle: idle}
	b.told(contracts.Entry{Kind: contracts.EntryModel, Blob: t.Message})
}

func (b *Branch) acted(e contracts.Effect) {
	if b.Approved = ""; e.Question != nil {
		b.Held = &e
		return
	}
	if b.Refusals = append(slices.Clip(b.Refusals), e.Call); !e.Refused {
		b.Refusals = nil
	}
	if b.Rounds++; e.Draft.Tree != b.Draft.Tree {
		b.Draft, b.Mutations, b.Risky = e.Draft, b.Mutations+1, b.Risky || e.Risky
		b.Trail = append(slices.Clip(b.Trail), e.Draft.Tree)
	}
}

func (b *Branch) responded(r contracts.Response) {
	if b.Held = nil; r.Choice == contracts.Approve {
		b.Approved = r.Digest
	} else {
		b.Rounds++
	}
}

func (s *State) told(at contracts.Place, e contracts.Entry) {
	if s.branch(at).told(e); e.Kind == contracts.EntryApproach {
		s.step(at).Approach = e.Blob
	}
}

func (b *Branch) told(e contracts.Entry) {
	b.Transcript = append(slices.Clip(b.Transcript), e)
	if e.Call != "" {
		b.Turn.Next++
	}
}
