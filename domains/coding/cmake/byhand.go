package cmake

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// byHand builds in the home, which lasts from one of a model's commands to the next and stays out of the patch.
func byHand(check contracts.Check) string {
	if recipe := check.Recipe; recipe != nil && recipe.Test != "" && buildsItself(*recipe) {
		return recipe.Test
	}
	folder := "~/" + shell.Quote("build/"+check.ID)
	configure := shell.Quote(check.Command...) + " -B " + folder
	return configure + " && cmake --build " + folder + " --parallel 4 && ctest --test-dir " + folder + " --output-on-failure"
}
