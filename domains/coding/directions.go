package coding

import (
	"cmp"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

// directions tells a model what to do about each class of residual.
// A tool's own failure has no entry, because nothing in the code is known to cause it.
var directions = map[string]string{
	language.Syntax: "Repair the syntax here first. Nothing else in this unit can be checked until it parses.",
	language.Type:   "Read the declarations that this line uses, and make the types agree. Keep what the code is meant to do.",
	language.Build:  "Make this unit build. Do not leave it out of the build.",

	language.InterfaceMismatch:  "Give the type the members that the interface declares, with the same signatures.",
	language.SymbolMismatch:     "Search for the symbol's declaration, and use its real name or declare it.",
	language.OwnershipViolation: "Decide who owns the value, and borrow or copy it elsewhere.",

	language.ImportGraph: "Correct the import's path, or break the cycle by moving the shared code into a unit that both sides may import.",
	language.Dependency:  "Use the standard library, or a dependency that the project already has. Your commands cannot download one.",
	language.Manifest:    "Repair the project's manifest. Nothing in the project can be checked until it loads.",
	language.Lint:        "Remove the cause of the finding. Do not suppress it.",
	language.Format:      "Run the language's formatter on this file.",

	language.TestFailure: "Read the test and compare what it wants with what it got. Then change the code under test. " +
		"Change the test only if the goal changes what it expects.",
	contracts.AcceptanceClass: "This measures the goal itself. Change the code until it passes, and leave its scripts and tests as they are.",
	language.Runtime:          "Find what crashes, exits or never ends, starting with the code that last changed.",
}

// direct says what to do about a residual: in its language's words if that has some, and otherwise in those for its class.
func (ls languages) direct(r contracts.Residual) string {
	direction := directions[r.Class]
	if l, found := ls.ofSource(r.Path); found && l.Direct != nil {
		direction = cmp.Or(l.Direct(r), direction)
	}
	if direction != "" && r.Line > 0 {
		direction = fmt.Sprintf("See %s:%d. %s", r.Path, r.Line, direction)
	}
	return direction
}
