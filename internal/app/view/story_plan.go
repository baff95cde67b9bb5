package view

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var stageHeadings = map[contracts.Stage]string{
	contracts.StageInterpret: "Reading the request",
	contracts.StagePlan:      "Planning",
	contracts.StageAssess:    "Assessing the event",
	contracts.StageReplan:    "Replanning",
}

// planLinesFor tells of an event that is about a plan, one of its steps, or a step's branches.
func (s *story) planLinesFor(e contracts.Event) string {
	switch e.Kind() {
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
	default:
		return ""
	}
}

// drafted names the stage that a conversation with the planning model is for, unless it only waits for an answer.
func (s *story) drafted(d contracts.Drafted) string {
	if d.Question != "" {
		return ""
	}
	return s.paint(strong, stageHeadings[d.Stage])
}

// told shows the findings with which a plan is sent back to the model.
func (s *story) told(entry contracts.Entry) string {
	if entry.Kind != contracts.EntryFindings {
		return ""
	}
	findings := Inert(clip.Middle(entry.Text, 2000))
	return "  " + s.paint(doubtful, "sent back:") + "\n  " + strings.ReplaceAll(findings, "\n", "\n  ")
}

// planned tells of a goal that becomes one step, which is news only if it was to have a graph.
func (s *story) planned() string {
	if !s.graph {
		return ""
	}
	return "  no valid plan, so the goal is one step"
}

func (s *story) adopted(version int) string {
	name := s.paint(strong, fmt.Sprint("Plan ", version))
	return name + ": " + Count(len(s.result.World.Steps), "step")
}

// climbed tells of a stuck step only when it opens a round of branches.
func (s *story) climbed(round *contracts.Round) string {
	if round == nil {
		return ""
	}
	return s.paint(strong, fmt.Sprintf("Stuck: opening %d branches", len(round.Strategies)))
}

func (s *story) chose(winner int) string {
	if winner > 0 {
		return s.paint(strong, fmt.Sprint("Going on with branch ", winner))
	}
	return s.paint(strong, "The gate would accept none of the branches")
}

// moved tells where each step ends up, and not the states that it passes through.
func (s *story) moved(moves []contracts.Move) string {
	var lines []string
	for i, move := range moves {
		movesAgain := i+1 < len(moves) && moves[i+1].Step == move.Step
		if movesAgain {
			continue
		}
		state := s.paint(stepTones[move.State], string(move.State))
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("Step %s is %s. %s", move.Step, state, oneLine(move.Note))))
	}
	if len(lines) > fewEntries {
		lines = append(lines[:fewEntries], andMore(len(lines)-fewEntries))
	}
	return strings.Join(lines, "\n")
}

// label starts each line with its step and its branch, so that work which runs side by side can be told apart.
func (s *story) label(at contracts.Place, lines string) string {
	var names []string
	if s.result.World != nil && at.Step != "" {
		names = append(names, at.Step)
	}
	if at.Branch > 1 {
		names = append(names, fmt.Sprint("branch ", at.Branch))
	}
	if len(names) == 0 || lines == "" {
		return lines
	}
	prefix := s.paint(faint, "["+strings.Join(names, ", ")+"]") + " "
	return prefix + strings.ReplaceAll(lines, "\n", "\n"+prefix)
}
