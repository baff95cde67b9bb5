package view

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Cause is the vetoes that share a kind and a detail.
type Cause struct {
	Kind     contracts.VetoKind
	Detail   string
	Subjects []string
}

// Causes groups some vetoes. The kinds take turns, so that the first few causes show every kind.
func Causes(vetoes []contracts.Veto) (causes []Cause) {
	causeOf := func(v contracts.Veto) contracts.Veto { return contracts.Veto{Kind: v.Kind, Detail: v.Detail} }
	for _, group := range groupBy(vetoes, causeOf) {
		subjects := each(group, func(v contracts.Veto) string { return v.Subject })
		causes = append(causes, Cause{Kind: group[0].Kind, Detail: group[0].Detail, Subjects: subjects})
	}
	return inTurns(causes, func(c Cause) contracts.VetoKind { return c.Kind })
}

// Edit is one change of expectation, with all the tests that share it.
type Edit struct {
	Kind contracts.VetoKind
	// Tests names each one, with its place if it has one.
	Tests []string
	// Before and After are inert, and have lost the indentation that all their lines share. Either may be empty.
	Before, After []string
}

// linesAround is how many unchanged lines are shown on each side of an edit.
const linesAround = 2

// Edits groups the changes of an approval, which may be nil. The kinds take turns, as in Causes.
func Edits(approval *contracts.Approval) (edits []Edit) {
	if approval == nil {
		return nil
	}
	for _, group := range groupBy(approval.Changes, differenceOf) {
		// Tests that share an edit need not share the lines around it.
		around := 0
		if len(group) == 1 {
			around = linesAround
		}
		before, after := excerpts(group[0].Before, group[0].After, around)
		edits = append(edits, Edit{Kind: group[0].Kind, Tests: each(group, testWithPlace), Before: before, After: after})
	}
	return inTurns(edits, func(e Edit) contracts.VetoKind { return e.Kind })
}

// differenceOf returns what is left of a change without its test, its place and the lines that it keeps at either end.
func differenceOf(change contracts.TestChange) contracts.TestChange {
	before, after := excerpts(change.Before, change.After, 0)
	return contracts.TestChange{Kind: change.Kind, Before: strings.Join(before, "\n"), After: strings.Join(after, "\n")}
}

func testWithPlace(change contracts.TestChange) string {
	switch {
	case change.Path != "" && change.Line > 0:
		return fmt.Sprintf("%s (%s:%d)", change.Subject, change.Path, change.Line)
	case change.Path != "" && change.Path != change.Subject:
		return fmt.Sprintf("%s (%s)", change.Subject, change.Path)
	default:
		return change.Subject
	}
}

// groupBy returns the entries that share a key, with the groups in the order of their first entries.
func groupBy[T any, K comparable](list []T, keyOf func(T) K) (groups [][]T) {
	indexes := map[K]int{}
	for _, entry := range list {
		key := keyOf(entry)
		if _, isKnown := indexes[key]; !isKnown {
			indexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], entry)
	}
	return groups
}

// inTurns returns the first entry of each kind, then the second of each, and so on.
func inTurns[T any](list []T, kindOf func(T) contracts.VetoKind) (ordered []T) {
	groups := groupBy(list, kindOf)
	for turn := 0; len(ordered) < len(list); turn++ {
		for _, group := range groups {
			if turn < len(group) {
				ordered = append(ordered, group[turn])
			}
		}
	}
	return ordered
}
