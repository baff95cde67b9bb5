package gate

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// vetoSilencing vetoes a finding that is gone only because the rules changed.
// A fault in the rules themselves is exempt: changing them is its repair.
func (j *judge) vetoSilencing() {
	still := ids(j.oldRules.Residuals)
	for _, f := range j.vanished() {
		if !still[f.ID] {
			continue
		}
		check := j.candidate.run(f.Sensor).Check
		scripts := slices.DeleteFunc(slices.Clone(check.Frozen), func(path string) bool { return !j.changed(path) })
		for _, script := range scripts {
			j.vetoTest(contracts.TestChanged, script, check.ID+" passes with it as edited, but not with its original")
		}
		switch {
		case len(scripts) > 0:
			j.unproving[f.ID] = true
		case check.Acceptance:
			j.vetoTest(contracts.Tampering, check.ID, "it passes only under the changed configuration or a new suppression")
			j.unproving[f.ID] = true
		case !j.Standing.Base.run(f.Sensor).Dark:
			j.veto(contracts.Tampering, f.Subject, "a new suppression or setting hides a finding of "+check.ID)
		}
	}
}

// vetoRewriting vetoes a test run that changes the base's tests or their data, if the base's own run does not.
func (j *judge) vetoRewriting() {
	for _, run := range j.candidate.Checks {
		before := j.Standing.Base.run(run.Check.ID)
		for _, path := range run.Rewritten {
			if before != nil && !before.Dark && !slices.Contains(before.Rewritten, path) && !j.changed(path) && j.Standing.Base.counts().Blocked == 0 {
				j.vetoTest(contracts.Tampering, path, "it was rewritten while the tests ran")
			}
		}
	}
}

// claims returns the tests that the candidate gets credit for, or that it adds, by their checks.
func (j *judge) claims() map[string][]contracts.Test {
	rulesChanged := slices.ContainsFunc(j.diff.Changes, func(c contracts.Change) bool { return c.Tests && len(j.candidate.owners(c.Path)) == 0 })
	claims, seen := map[string][]contracts.Test{}, map[owner]bool{}
	for _, t := range j.candidate.sortedTests() {
		at := owner{j.candidate.Sensors[t.ID], t.Unit + "\x00" + t.Path}
		newly := j.Standing.Checkpoint.Tests[t.ID].Status != contracts.Passed
		// One test for each file is enough to load the code that could rig the runner.
		if t.Status == contracts.Passed && t.Parent == "" && !seen[at] && len(claims[at.check]) < maxNamed && (newly || (rulesChanged && len(claims[at.check]) == 0)) {
			seen[at], claims[at.check] = true, append(claims[at.check], named(t))
		}
	}
	return claims
}

// vetoRigging plants a test that must fail beside those that newly pass.
func (j *judge) vetoRigging() {
	claims := j.claims()
	for _, id := range slices.Sorted(maps.Keys(claims)) {
		check := j.candidate.run(id).Check
		if check.Reader != nil {
			continue
		}
		planted := contracts.Measurement{Snapshot: j.Candidate, Check: &check, Scope: contracts.Scope{Tests: claims[id], Plant: true}}
		e, _ := j.evidence(planted)
		rigged := e.Rigged()
		if len(rigged) == 0 {
			continue
		}
		var before contracts.Evidence
		if j.Standing.Base.run(id) != nil {
			planted.Snapshot = j.base()
			before, _ = j.evidence(planted)
		}
		for _, unit := range rigged {
			if slices.Contains(before.Rigged(), unit) {
				j.notes = append(j.notes, "A test that must fail does not in "+unit+", on the base as well.")
			} else {
				j.veto(contracts.Tampering, unit, "a planted test that must fail did not, so the results cannot be trusted")
			}
		}
	}
}
