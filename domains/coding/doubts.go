package coding

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func (ls languages) doubts(base, candidate domain.Files, changes []contracts.Change) []contracts.Doubt {
	return nil
}
