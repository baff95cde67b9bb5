package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// maxCommands bounds the bytes of all the commands together, and maxCommand those of one.
const (
	maxCommands = 3000
	maxCommand  = 1000
)

// Commands returns a line for each check that can reject a change, with what to type at the top of the draft to run it.
// Those that run tests come first. The held-out tests are never among them.
func Commands(checks []contracts.Check, suite domain.Suite) string {
	deciding := lists.Only(checks, func(c contracts.Check) bool { return c.Required && !c.Hidden && !c.Unenforced })
	runsTests := func(c contracts.Check) bool { return c.Tests || c.Acceptance }
	var lines []string
	size := 0
	leftOut := 0
	for _, check := range slices.Concat(lists.Only(deciding, runsTests), lists.Without(deciding, runsTests)) {
		command := commandOf(check, suite)
		if command == "" {
			continue
		}
		// A command that was cut would mislead.
		if len(command) > maxCommand || size+len(command) > maxCommands {
			leftOut++
			continue
		}
		line := "- " + clip.Line(check.ID, 200) + ": " + strings.ReplaceAll(command, "\n", "\n  ")
		size += len(line)
		lines = append(lines, line)
	}
	if leftOut > 0 {
		lines = append(lines, fmt.Sprintf("[and %d more, for which there is no room]", leftOut))
	}
	return strings.Join(lines, "\n")
}

// commandOf returns shell text for a check, or "" if there is none that a person could use.
func commandOf(check contracts.Check, suite domain.Suite) string {
	var command string
	isUsersOwn := check.Reader != nil || check.Acceptance
	if isUsersOwn || suite.ByHand == nil {
		command = shell.Text(check.Command)
	} else {
		command = suite.ByHand(check)
	}
	command = strings.TrimSpace(command)
	if command == "" || check.Dir == "." || check.Dir == "" {
		return command
	}
	return "cd " + shell.Quote(check.Dir) + " && " + command
}
