package typescript

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// commandByHand leaves out the flags that only make a command's output readable to Pawl. The package's programs are on a command's PATH.
func commandByHand(check contracts.Check) string {
	command := shell.Text(check.Command)
	if check.Tests {
		return command
	}
	return strings.NewReplacer(" --pretty false --listFiles", "", " --format=json", "").Replace(command)
}
