package coding

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// byHand returns what a programmer would type to run a check.
func (ls languages) byHand(check contracts.Check) string {
	l, _ := ls.named(check.Toolchain)
	if l.ByHand == nil {
		return shell.Text(check.Command)
	}
	return l.ByHand(check)
}
