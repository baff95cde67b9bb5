package coding

import (
	"regexp"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

var listItem = regexp.MustCompile(`(?m)^ ?(?:[-*+]|\d+[.)]) +\S`)

// manyItems is how many things a goal must list to be worth a planning call.
const manyItems = 3

func planning() *domain.Planning {
	p := domain.StockPlanning()
	p.Instructions += " Put a change and its tests in the same step. A step that others build on, such as a shared type, comes first."
	p.Objectives = []string{
		"Every step can be judged by the project's checks on its own",
		"Every failing test that the goal concerns is some step's target",
	}
	p.Large = listsManyItems
	return &p
}

func listsManyItems(goal string) bool {
	return len(listItem.FindAllStringIndex(goal, manyItems)) == manyItems
}

// strategies returns different ways to go on with a step that is stuck. Each is tried in a branch of its own.
func strategies(stuck domain.Stuck) []contracts.Strategy {
	var all []contracts.Strategy
	add := func(name, instruction string) {
		all = append(all, contracts.Strategy{Name: name, Instruction: instruction})
	}
	if len(stuck.Vetoes) > 0 {
		add("narrow", "The last change broke or hid something. Make the narrowest change that you can, "+
			"and leave every test and setting as it is.")
	}
	add("trace", "Change nothing until you have run the failing check, and followed the wrong value back to where it is made.")
	add("rewrite", "Do not patch the faulty function. Work out from its callers and tests what it must do, and write it again.")
	add("upstream", "Take it that the code which fails is right. Look for the cause in what it calls, or in the data that it is given.")
	return all
}
