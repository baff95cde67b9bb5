package coding

import (
	"github.com/pawl-dev/pawl/domains/coding/doubt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// doubts returns what looks wrong in the changed code, and no check would find.
func (ls languages) doubts(base, candidate domain.Files, changes []contracts.Change) []contracts.Doubt {
	change := doubt.Change{Base: base, Candidate: candidate, Language: ls.ofSource, Parse: ls.parse}
	change.IsTest = ls.testFiles(base, candidate).has
	for _, c := range changes {
		change.Paths = append(change.Paths, c.Path)
	}
	return doubt.Find(change)
}
