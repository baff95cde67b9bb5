package research

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// directions tells a model what to do about each class of residual.
var directions = map[string]string{
	syntax: "Repair the markup here: look for a brace or an environment that is not closed, a misspelt command, " +
		"or a special character that needs a backslash.",
	build: "Make the document build. See that every file which it loads is there.",
	missingCitation: "Search the bibliography for this work, and correct the key if it is misspelt. " +
		"Add an entry only for a work whose details you know. Do not remove the citation.",
	brokenReference: "Find the label that was meant and correct the key, or put the label on what the text refers to. " +
		"Rename one of a label that is there twice. Do not remove the reference.",
	"lint":                    "Remove the cause of the finding.",
	"test_failure":            "Change the manuscript until this check passes.",
	contracts.AcceptanceClass: "This measures the goal itself. Change the manuscript until it passes.",
}

// isTeXError reports whether a residual is an error of TeX's, and not one of its warnings.
func isTeXError(r contracts.Residual) bool { return r.Class == syntax || r.Class == build }

// packet gives a direction for each target. If there are syntax errors, it puts
// them first and leaves out the failed build, which is most likely their doing.
func packet(targets []contracts.Residual) *domain.Correction {
	c := new(domain.Correction)
	syntaxErrors := lists.Only(targets, func(r contracts.Residual) bool { return r.Class == syntax })
	if len(syntaxErrors) > 0 {
		targets = slices.Concat(syntaxErrors, lists.Without(targets, isTeXError))
	}
	for _, r := range targets {
		direction := directions[r.Class]
		if direction != "" && r.Line > 0 {
			direction = fmt.Sprintf("See %s:%d. %s", r.Path, r.Line, direction)
		}
		c.Start = append(c.Start, r.ID)
		c.Directions = append(c.Directions, contracts.Direction{Subject: r.Subject, Instruction: direction})
	}
	return c
}

func strategies(domain.Stuck) []contracts.Strategy {
	return []contracts.Strategy{
		{Name: "first-error", Instruction: "Later errors often follow from the first. Mend only the earliest, run the check, and repeat."},
		{Name: "inventory", Instruction: "Before you edit, list every label and every bibliography key, and match each use against that list."},
	}
}
