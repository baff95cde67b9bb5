package golang

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// byHand leaves out the flags that only make a command's output readable to Pawl.
func byHand(check contracts.Check) string {
	o, err := optionsOf(check)
	switch {
	case err != nil || len(check.Command) == 0 || check.Sensor == "types":
		return ""
	case check.Sensor == "fmt":
		return shell.Text(check.Command) + " ."
	case check.Command[0] != "go":
		return shell.Text(check.Command)
	}
	words := append(o.Variant.env(), "go", check.Command[1])
	if check.Sensor == "build" {
		// A module with one program would else leave that in the draft.
		words = append(words, "-o", "/dev/null")
	}
	if len(o.Variant.Tags) > 0 {
		words = append(words, tagsFlag(o.Variant.Tags))
	}
	return shell.Quote(append(words, "./...")...)
}
