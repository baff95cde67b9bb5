package core

import (
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxReceipts is how many messages back a redelivery is recognised.
const maxReceipts = 1000

func (s *State) applyToPlanning(e contracts.Event) {
	switch {
	case e.Drafted != nil:
		s.startDrafting(*e.Drafted)
	case e.Sourced != nil:
		s.Answers = lists.Plus(s.Answers, *e.Sourced)
	case e.Proposed != nil:
		s.Drafting = nil
	case e.Adopted != nil:
		s.Drafting = nil
		if e.Adopted.Patch != nil {
			s.dropWork(e.Adopted.Patch.Touched()...)
		}
	case e.Flagged != nil:
		s.Causes = lists.Plus(s.Causes, *e.Flagged)
	case e.Dropped != nil:
		s.takeCause(e.Dropped.Cause)
		if s.Drafting != nil && s.Drafting.Case.Cause == e.Dropped.Cause {
			s.Drafting = nil
		}
	case e.Moved != nil:
		s.moved(e.Moved.Moves)
	case e.Observed != nil:
		s.Observations = lists.Plus(s.Observations, *e.Observed)
		s.Unclaimed = lists.Plus(s.Unclaimed, *e.Observed)
	case e.Reported != nil && e.Reported.Snapshot != nil:
		s.Reported = e.Reported.Snapshot
	case e.Heard != nil:
		s.Receipts = lists.Plus(s.Receipts[max(0, len(s.Receipts)+1-maxReceipts):], e.Heard.Receipt)
	}
}

// startDrafting freezes what the model works from, so that its requests read the same while they are outstanding.
func (s *State) startDrafting(drafted contracts.Drafted) {
	c := contracts.PlanningCase{Drafted: drafted, World: s.world(), Sources: s.laterSources(s.world().Observations), Time: s.Time}
	c.World.Proposal = nil
	s.Drafting = &Drafting{Case: c}
	s.takeCause(drafted.Cause)
	if drafted.Stage == contracts.StageReplan {
		s.Replans++
	}
}

func (s *State) takeCause(cause contracts.Cause) {
	if i := slices.Index(s.Causes, cause); i >= 0 {
		s.Causes = slices.Delete(slices.Clone(s.Causes), i, i+1)
	}
}

func (s *State) moved(moves []contracts.Move) {
	for _, move := range moves {
		if move.Event != "" {
			s.Unclaimed = lists.Without(s.Unclaimed, func(o contracts.Observation) bool { return o.ID == move.Event })
		}
		if move.State.Final() || move.State == contracts.StepReady {
			s.dropWork(move.Step)
		}
	}
}

func (s *State) dropWork(steps ...string) {
	s.Steps = slices.DeleteFunc(s.Steps, func(step Step) bool { return slices.Contains(steps, step.ID) })
	s.Outstanding = slices.DeleteFunc(s.Outstanding, func(ask Ask) bool {
		dropped := ask.Step != "" && slices.Contains(steps, ask.Step)
		if dropped && ask.Reserved != nil {
			s.Orphans = lists.Plus(s.Orphans, ask.ID)
		}
		return dropped
	})
}

// world is empty for a goal that has no graph.
func (s State) world() contracts.World {
	if s.Result.World == nil {
		return contracts.World{}
	}
	return *s.Result.World
}

// laterSources returns the sources that have come since the goal opened: people's answers, and these observations.
func (s State) laterSources(observations []contracts.Observation) []contracts.Source {
	sources := slices.Clone(s.Answers)
	for _, o := range observations {
		sources = append(sources, plan.SourceOf(o))
	}
	return sources
}
