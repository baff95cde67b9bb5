package coding

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

var listItem = regexp.MustCompile(`(?m)^ ?(?:[-*+]|\d+[.)]) +\S`)

// A goal that lists this many things is worth a planning call.
const manyItems = 3

func planning() *domain.Planning {
	p := domain.StockPlanning()
	p.Instructions += " Put a change and its tests in the same step. A step that others build on, such as a shared type, comes first."
	p.Objectives = []string{"Every step can be judged by the project's checks on its own", "Every failing test that the goal concerns is some step's target"}
	p.Large = func(goal string) bool { return len(listItem.FindAllStringIndex(goal, manyItems)) == manyItems }
	return &p
}

func strategies(stuck domain.Stuck) []contracts.Strategy {
	all := []contracts.Strategy{
		{Name: "trace", Instruction: "Change nothing until you have run the failing check, and followed the wrong value back to where it is made."},
		{Name: "rewrite", Instruction: "Do not patch the faulty function. Work out from its callers and tests what it must do, and write it again."},
		{Name: "upstream", Instruction: "Take it that the code which fails is right. Look for the cause in what it calls, or in the data that it is given."},
	}
	if len(stuck.Vetoes) > 0 {
		all = slices.Insert(all, 0, contracts.Strategy{Name: "narrow", Instruction: "The last change broke or hid something. Make the narrowest change that you can, and leave every test and setting as it is."})
	}
	return all
}
