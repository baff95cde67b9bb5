package rust

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// byHand leaves out a choice of toolchain, since a command has only one, and no rustup to read the choice.
func byHand(check contracts.Check) string {
	return shell.Text(lists.Without(check.Command, func(word string) bool { return strings.HasPrefix(word, "+") }))
}
