package detector

import (
	"fmt"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// operatorOptions returns the operator's settings, with the defaults for all that those leave open.
func (s *Service) operatorOptions() contracts.Options {
	return option.Over(s.Operator.Options, option.Defaults())
}

// settleOptions lays what the goal asks for over the workspace's settings, and those
// over the operator's. It notes the workspace's settings that were too loose to take.
func (s *Service) settleOptions(asked, workspace contracts.Options) (settled contracts.Options, notes []string) {
	operator := s.operatorOptions()
	workspace, dropped := option.Within(workspace, operator)
	for _, why := range dropped {
		notes = append(notes, fmt.Sprintf("%s can only tighten limits, so this was not taken: %s.", config.WorkspaceFile, why))
	}
	settled = option.Over(asked, option.Over(workspace, operator))
	// No setting lies under these, so there is nothing left to turn off.
	settled.Off = nil
	return settled, notes
}
