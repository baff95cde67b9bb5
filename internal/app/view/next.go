package view

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// nextCommands returns what a person might type next, the most pressing first.
func (p *page) nextCommands() []string {
	return slices.Concat(p.responseCommands(), p.stepCommands(), p.goalCommands())
}

func (p *page) unfinishedCommands() []string {
	return each(Unfinished(p.result, p.Report), func(h Hint) string { return h.Command + "  " + p.paint(faint, "# "+h.Purpose) })
}

// command returns a command line about the goal, up to its id.
func (p *page) command(verb string) string {
	return fmt.Sprintf("%s %-7s %s", p.Program, verb, p.result.ID)
}

// hint returns a command line with a comment that says what it is for.
func (p *page) hint(verb, purpose string) string {
	return p.command(verb) + "  " + p.paint(faint, "# "+purpose)
}

// responseCommands returns the ways to respond to the goal's question, if it has one.
func (p *page) responseCommands() (commands []string) {
	q := p.result.Question
	if q == nil {
		return nil
	}
	if AwaitsApproval(p.result) {
		return []string{
			p.hint("diff", "read the whole change"),
			p.hint("approve", "accept these changes to tests, and finish the goal"),
			p.hint("reject", "refuse them; put your reason after the id"),
		}
	}
	if q.Change != nil {
		commands = append(commands, p.hint("diff", "read the change"))
	}
	if q.Kind == contracts.ApprovePlan {
		commands = append(commands, p.hint("plan", "print it, to edit for approve --plan-file"))
	}
	if q.Takes(contracts.Approve) {
		commands = append(commands, p.hint("approve", "allow it, and go on"))
	}
	if q.Takes(contracts.Tell) {
		commands = append(commands, p.hint("answer", "put your answer after the id"))
	}
	return append(commands, p.hint("reject", "refuse it, and go on"))
}

// stepCommands returns the reports on the first few steps that wait for a person.
func (p *page) stepCommands() (commands []string) {
	if p.result.World == nil || !p.result.Ended.IsZero() {
		return nil
	}
	for _, step := range p.result.World.Steps {
		canBeDone := step.State != contracts.StepBlocked && !step.State.Final()
		switch {
		case step.State == contracts.StepFailed:
			commands = append(commands, p.command("step")+" "+step.ID+" retry")
		case step.Executor == contracts.ByHuman && canBeDone:
			commands = append(commands, p.command("step")+" "+step.ID+" done")
		}
	}
	return lists.First(commands, 3)
}

// goalCommands returns what can be done with the goal as a whole, and with its patch.
func (p *page) goalCommands() (commands []string) {
	r := p.result
	isOpen := r.Ended.IsZero()
	hasPatch := r.Delivered != nil
	// A local goal with a ref judged commits, which the repository already has.
	judgedCommits := r.Workspace.Ref != "" && r.Workspace.Git == ""

	if r.CanBeApproved() {
		commands = append(commands, p.hint("approve", "accept these changes to tests, and judge the change again"))
	}
	if p.Stalled {
		commands = append(commands, p.hint("resume", "go on from where it stopped"))
	} else if !r.Until.IsZero() {
		commands = append(commands, p.hint("resume", "go on once the timer is due, or at once with --stay"))
	}
	if isOpen {
		commands = append(commands, p.hint("cancel", "end it"))
	}
	if hasPatch {
		commands = append(commands, p.hint("diff", "read the patch"))
	}
	if p.Applied {
		commands = append(commands, p.hint("undo", "take it back"))
	} else if hasPatch && !judgedCommits {
		commands = append(commands, p.hint("apply", "write it into the workspace"))
	}
	commands = append(commands, p.unfinishedCommands()...)
	if hasPatch && hadReader(r) && r.Outcome.ExitCode(false) == 0 {
		commands = append(commands, p.command("continue")+` "..."  `+p.paint(faint, "# ask for more, on top of this work"))
	}
	hasMoreToShow := !p.Full && (p.cut || !hasPatch)
	if hasMoreToShow && !isOpen {
		commands = append(commands, p.hint("show", "the whole result"))
	}
	return commands
}
