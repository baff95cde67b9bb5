package view

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var stageHeadings = map[contracts.Stage]string{
	contracts.StageInterpret: "Reading the request", contracts.StagePlan: "Planning",
	contracts.StageAssess: "Assessing the event", contracts.StageReplan: "Replanning",
}

// tellOfPlan returns the lines for an event about a graph or a ladder, or "".
func (s *story) tellOfPlan(e contracts.Event) string {
	switch {
	case e.Drafted != nil && e.Drafted.Question == "":
		return s.paint(strong, stageHeadings[e.Drafted.Stage])
	case e.Told != nil && e.Told.Kind == contracts.EntryFindings:
		return "  " + s.paint(doubtful, "sent back:") + "\n  " + strings.ReplaceAll(Inert(clip.Middle(e.Told.Text, 2000)), "\n", "\n  ")
	case e.Planned != nil && s.graph:
		return "  no valid plan, so the goal is one step"
	case e.Adopted != nil:
		return fmt.Sprintf("%s: %s", s.paint(strong, fmt.Sprint("Plan ", e.Adopted.Version)), count(len(s.result.World.Steps), "step"))
	case e.Dropped != nil:
		return "  " + clip.Line(Inert(e.Dropped.Why), 300)
	case e.Moved != nil:
		return s.moved(e.Moved.Moves)
	case e.Observed != nil:
		return s.paint(strong, oneLine("Event "+e.Observed.ID+": "+e.Observed.Type))
	case e.Climbed != nil && e.Climbed.Round != nil:
		return s.paint(strong, fmt.Sprintf("Stuck: opening %d branches", len(e.Climbed.Round.Strategies)))
	case e.Parked != nil:
		return "  " + s.paint(doubtful, clip.Line(Inert(e.Parked.Detail), 300))
	case e.Chose != nil && e.Chose.Winner > 0:
		return s.paint(strong, fmt.Sprint("Going on with branch ", e.Chose.Winner))
	case e.Chose != nil:
		return s.paint(strong, "The gate would accept none of the branches")
	default:
		return ""
	}
}

// moved tells only where each step ends up.
func (s *story) moved(moves []contracts.Move) string {
	var lines []string
	for i, move := range moves {
		if i+1 == len(moves) || moves[i+1].Step != move.Step {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("Step %s is %s. %s", move.Step, s.paint(stepTones[move.State], string(move.State)), oneLine(move.Note))))
		}
	}
	if len(lines) > fewEntries {
		lines = append(lines[:fewEntries], fmt.Sprint("and ", len(lines)-fewEntries, " more"))
	}
	return strings.Join(lines, "\n")
}

// label marks the lines of work that runs beside other work.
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
