package python

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// flagsForPawl only make a linter's output readable to Pawl, or have it read files that a check must not miss.
var flagsForPawl = []string{
	"--no-cache", "--no-respect-gitignore", "--output-format=json-lines",
	"--no-pretty", "--no-color-output", "--show-column-numbers", "--error-summary", "--outputjson",
}

// byHand returns a check's command without Pawl's launcher.
func byHand(check contracts.Check) string {
	words := upgraded(check).Command
	if len(words) < 2 || words[0] != "pawl-python" {
		return linterByHand(words)
	}
	switch words[1] {
	case "pytest":
		return shell.Quote(slices.Concat([]string{"python", "-m", "pytest"}, words[2:])...)
	case "test":
		return testsByHand(words[2:])
	case "hook":
		return linterByHand(words[slices.Index(words, "--")+1:]) + " FILE..."
	default:
		return ""
	}
}

func linterByHand(words []string) string {
	return shell.Quote(lists.Without(words, func(word string) bool { return slices.Contains(flagsForPawl, word) })...)
}

// testsByHand joins commands that the launcher gives a shell each.
func testsByHand(commands []string) string {
	text := strings.Join(commands, "")
	if len(commands) > 1 {
		text = "(" + strings.Join(commands, ") && (") + ")"
	}
	if !strings.Contains(text, "$PAWL_PYTHON_PROJECT") {
		return text
	}
	return "top=$PWD && " + strings.ReplaceAll(text, "$PAWL_PYTHON_PROJECT", "$top")
}
