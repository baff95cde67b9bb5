package gate

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// A patch seldom reaches every unit of a large project. If a unit cannot tell the two trees apart, and none of its tests
// fails with the patch, then running it on the base as well would show nothing. So the base is spared those units,
// and is given the results that they have with the patch. The patch itself is always measured in full.

// unitsApart returns, by check, the units that a goal's patch cannot reach. It is not known until the patch's diff is there.
func unitsApart(c Case, evidence *supply) (units map[string][]string, isKnown bool) {
	isSeparable := func(check contracts.Check) bool { return check.Separable }
	if c.Spec.Patched == nil || c.Spec.Options.Shards > 1 || !slices.ContainsFunc(c.Spec.ChecksFor(nil), isSeparable) {
		return nil, true
	}
	e, found := evidence.request(contracts.Measurement{Snapshot: *c.Spec.Patched})
	if e.Diff == nil {
		return nil, found
	}
	return e.Diff.Apart, true
}

// spared is the evidence of a check on a base that was spared some units.
type spared struct {
	evidence contracts.Evidence
	// units counts those that ran only with the patch.
	units int
	// isPossible is false if the whole check has to run after all.
	isPossible bool
}

// requestSparing asks for a check on the base without the units that are apart, and then for those of them that fail with the patch.
// What it returns means nothing while the supply is short.
func requestSparing(c Case, whole contracts.Measurement, apart []string, evidence *supply) spared {
	reached := whole
	reached.Except = apart
	onBase, isBaseThere := evidence.request(reached)
	onPatch, isPatchThere := evidence.request(contracts.Measurement{Snapshot: *c.Spec.Patched, Check: whole.Check})
	if !isBaseThere || !isPatchThere {
		return spared{isPossible: true}
	}
	// Only the whole suite on the base can show whether a patch is to blame for a run that did not end.
	if isCutShort(onBase) || isCutShort(onPatch) || onBase.Toolchain != onPatch.Toolchain {
		return spared{}
	}

	// A verifier that has measured the whole base before answers with all of it.
	left := lists.Without(apart, func(unit string) bool { return hasUnit(onBase, unit) })
	sound := lists.Only(left, func(unit string) bool { return isSound(onPatch, unit) })
	parts := []contracts.Evidence{onBase, resultsOf(onPatch, sound)}

	rest := whole
	rest.Units = lists.Without(left, func(unit string) bool { return slices.Contains(sound, unit) || !hasUnit(onPatch, unit) })
	if len(rest.Units) > 0 {
		more, _ := evidence.request(rest)
		parts = append(parts, more)
	}
	joined := joinShards(parts)
	joined.Sandbox = onBase.Sandbox
	joined.Omitted = onBase.Omitted
	return spared{evidence: joined, units: len(sound), isPossible: !isCutShort(joined)}
}

func isCutShort(e contracts.Evidence) bool { return e.Dark || e.Interrupted != "" }

func hasUnit(e contracts.Evidence, id string) bool {
	return slices.ContainsFunc(e.Units, func(u contracts.Unit) bool { return u.ID == id })
}

// isSound reports whether a unit ran to its end with no finding and no failure, and whether the run left the tests' files alone.
func isSound(e contracts.Evidence, id string) bool {
	unit, hasRun := lists.Find(e.Units, func(u contracts.Unit) bool { return u.ID == id })
	hasFinding := slices.ContainsFunc(e.Diagnostics, func(d contracts.Diagnostic) bool { return d.Unit == id })
	hasFailure := slices.ContainsFunc(e.Tests, func(t contracts.Test) bool {
		return t.Unit == id && t.Status != contracts.Passed && (t.Status != contracts.Skipped || t.Unreported)
	})
	return hasRun && unit.BlockedAt == 0 && !hasFinding && !hasFailure && len(e.Rewritten) == 0
}

// resultsOf returns what some evidence says of some units and of their tests.
func resultsOf(e contracts.Evidence, units []string) contracts.Evidence {
	part := contracts.Evidence{Toolchain: e.Toolchain}
	part.Traced = e.Traced
	part.Units = lists.Only(e.Units, func(u contracts.Unit) bool { return slices.Contains(units, u.ID) })
	part.Tests = lists.Only(e.Tests, func(t contracts.Test) bool { return slices.Contains(units, t.Unit) })
	return part
}

// sparingNotes tells of the checks for which the base's counts are partly the patch's.
func sparingNotes(base survey.Survey) (notes []string) {
	for _, run := range base.Checks {
		if run.Spared > 0 {
			notes = append(notes, fmt.Sprintf("The change cannot reach %d of the %d units of %s, so those ran only with it.",
				run.Spared, len(run.Units), run.Check.ID))
		}
	}
	return notes
}
