// Package fault makes a candidate wrong on purpose, so that the gate can see which tests notice.
//
// A fault is one small slip in a token, such as - for +, or a trap that fails whatever runs it (slips.go). Each
// aim of a contracts.FaultTrial has a file that says where the faults go. The choice depends only on the two trees.
package fault

import (
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Change is a change that faults are chosen for.
type Change struct {
	Base, Candidate *codebase.Tree
	// Changed lists the files that differ.
	Changed []string
}

// Plan returns the faults of a trial.
func (c Change) Plan(trial contracts.FaultTrial) domain.FaultPlan {
	switch trial.Aim {
	case contracts.AtOldTests:
		return c.againstOldTests(trial.Subjects)
	case contracts.AtNewAPI:
		return c.inNewAPI(trial.Subjects)
	case contracts.AtExpectations:
		return c.wrongExpectations(trial.Subjects)
	case contracts.AtAssertions:
		return c.trapsAtAssertions(trial.Subjects)
	}
	return domain.FaultPlan{Exempt: idsOf(trial.Subjects)}
}

func idsOf(subjects []contracts.Subject) (ids []string) {
	for _, s := range subjects {
		ids = append(ids, s.ID)
	}
	return ids
}

// inTurn takes the first entry of each list, then the second of each, and so on, until it has some number of them.
func inTurn[T any](all [][]T, most int) (taken []T) {
	for round := 0; len(taken) < most; round++ {
		all = slices.DeleteFunc(all, func(list []T) bool { return round >= len(list) })
		if len(all) == 0 {
			break
		}
		for _, list := range all {
			taken = append(taken, list[round])
		}
	}
	return taken[:min(len(taken), most)]
}
