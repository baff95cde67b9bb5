package core

import (
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxReceipts is how many messages back a redelivery is recognised.
const maxReceipts = 1000

// applyDrafted starts a conversation with the planning model. It freezes what the model works from,
// so that a request reads the same for as long as it is outstanding.
func (s *State) applyDrafted(drafted contracts.Drafted) {
	world := s.world()
	world.Proposal = nil
	s.Drafting = &Drafting{Case: contracts.PlanningCase{
		Drafted: drafted,
		World:   world,
		Sources: s.laterSources(world.Observations),
		Time:    s.Time,
	}}
	s.Drafting.Actuator = contracts.Model
	s.Drafting.Draft = s.Trunk.Snapshot
	s.removeCause(drafted.Cause)
	if drafted.Stage == contracts.StageReplan {
		s.Replans++
	}
}

// laterSources returns the sources that have come since the goal opened: people's answers, and the given observations.
func (s State) laterSources(observations []contracts.Observation) []contracts.Source {
	sources := slices.Clone(s.Answers)
	for _, o := range observations {
		sources = append(sources, plan.SourceOf(o))
	}
	return sources
}

func (s *State) applySourced(answer contracts.Source) {
	s.Answers = lists.Plus(s.Answers, answer)
	if answer.Text != "" {
		s.noteWords(contracts.Entry{Kind: contracts.EntryAnswer, Text: answer.Asked, Reply: answer.Text})
	}
}

func (s *State) applyAdopted(adopted contracts.Adopted) {
	s.Drafting = nil
	if adopted.Patch != nil {
		s.dropWork(adopted.Patch.Touched()...)
	}
}

func (s *State) applyFlagged(cause contracts.Cause) {
	s.Causes = lists.Plus(s.Causes, cause)
}

func (s *State) applyDropped(cause contracts.Cause) {
	s.removeCause(cause)
	if s.Drafting != nil && s.Drafting.Case.Cause == cause {
		s.Drafting = nil
	}
}

// removeCause removes only the first that is equal, because a step can fail twice in the same way.
func (s *State) removeCause(cause contracts.Cause) {
	if i := slices.Index(s.Causes, cause); i >= 0 {
		s.Causes = slices.Delete(slices.Clone(s.Causes), i, i+1)
	}
}

func (s *State) applyMoved(moves []contracts.Move) {
	for _, move := range moves {
		if move.Event != "" {
			s.Unclaimed = lists.Without(s.Unclaimed, func(o contracts.Observation) bool { return o.ID == move.Event })
		}
		// A step that is retried becomes ready again, and starts afresh.
		if move.State.Final() || move.State == contracts.StepReady {
			s.dropWork(move.Step)
		}
	}
}

// dropWork forgets the work on some steps, with their requests.
func (s *State) dropWork(steps ...string) {
	s.dropRequests(func(ask Ask) bool { return !isGoal(ask.Place) && slices.Contains(steps, ask.Step) })
	s.Steps = lists.Without(s.Steps, func(step Step) bool { return slices.Contains(steps, step.ID) })
}

func (s *State) applyObserved(observation contracts.Observation) {
	s.Observations = lists.Plus(s.Observations, observation)
	s.Unclaimed = lists.Plus(s.Unclaimed, observation)
}

func (s *State) applyReported(report contracts.StepReport) {
	if report.Snapshot != nil {
		s.Reported = report.Snapshot
	}
}

func (s *State) applyHeard(heard contracts.Heard) {
	s.Receipts = lists.Last(lists.Plus(s.Receipts, heard.Receipt), maxReceipts)
}
