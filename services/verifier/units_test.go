package verifier

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestASummaryCountsWhatTheEvidenceShows(t *testing.T) {
	evidence := contracts.Evidence{
		Report: contracts.Report{
			Units:       []contracts.Unit{{ID: "a"}, {ID: "b", BlockedAt: 1}},
			Diagnostics: []contracts.Diagnostic{{Message: "unused"}},
			Tests: []contracts.Test{
				{ID: "group", Status: contracts.Failed, Group: true},
				{ID: "group/case", Status: contracts.Failed},
				{ID: "other", Status: contracts.Skipped},
			},
		},
		Tallies:     map[string]contracts.Counts{"flaky": {Passed: 3, Failed: 1}},
		Interrupted: "it timed out",
	}
	want := contracts.Reading{Diagnostics: 2, Blocked: 1, Tests: contracts.Counts{Passed: 3, Failed: 2, Skipped: 1}}
	assert.Equal(t, want, summarise(evidence))
}

func TestAllThatACommandWroteIsMasked(t *testing.T) {
	saying := func(text string) contracts.Evidence {
		return contracts.Evidence{Unresolved: text, Unbuilt: text, Report: contracts.Report{
			Unavailable: text,
			Omitted:     []contracts.Omission{{Subject: "suite", Detail: text}},
			Diagnostics: []contracts.Diagnostic{{Path: "file", Message: text, Detail: text}},
			Tests:       []contracts.Test{{ID: "test", Output: text}},
		}}
	}
	assert.Equal(t, saying("SECRET"), masked(saying("secret"), strings.ToUpper))
}

func TestOnlyADiffDependsOnItsStep(t *testing.T) {
	of := func(check *contracts.Check, step string) string {
		return identity("tree", contracts.Request[contracts.Measurement]{
			Scope: &contracts.StepScope{Step: step},
			Body:  contracts.Measurement{Check: check},
		})
	}
	assert.Equal(t, of(&testCheck, "a"), of(&testCheck, "b"))
	assert.NotEqual(t, of(nil, "a"), of(nil, "b"))
	assert.NotEqual(t, of(&testCheck, "a"), of(&contracts.Check{ID: "lint"}, "a"))
}

func TestWhichPatchesEvidenceOnDiskServes(t *testing.T) {
	failing := contracts.Report{Tests: []contracts.Test{{ID: "a", Status: contracts.Failed}}}
	for name, c := range map[string]struct {
		evidence          contracts.Evidence
		forSame, forOther bool
	}{
		"tests":       {contracts.Evidence{Report: failing}, true, true},
		"diagnostics": {contracts.Evidence{Report: contracts.Report{Diagnostics: []contracts.Diagnostic{{Message: "unused"}}}}, true, false},
		"repeats":     {contracts.Evidence{Tallies: map[string]contracts.Counts{"a": {Failed: 2}}}, true, false},
		"interrupted": {contracts.Evidence{Report: failing, Interrupted: "it timed out"}, false, false},
		"unresolved":  {contracts.Evidence{Unresolved: "no such version"}, false, false},
		"dark":        {contracts.Evidence{Report: contracts.Report{Dark: true}}, false, false},
		"unavailable": {contracts.Evidence{Report: contracts.Report{Unavailable: "not installed"}}, false, false},
	} {
		dir := t.TempDir()
		same := diskCache{forAnyPatch: filepath.Join(dir, "any"), forSamePatch: filepath.Join(dir, "this")}
		other := diskCache{forAnyPatch: same.forAnyPatch, forSamePatch: filepath.Join(dir, "that")}
		// What an earlier run left must not outlive this one.
		same.put(contracts.Evidence{Toolchain: "earlier"})
		same.put(c.evidence)

		stored, found := same.get()
		assert.Equal(t, c.forSame, found, name)
		if found {
			assert.Equal(t, c.evidence, stored, name)
		}
		_, found = other.get()
		assert.Equal(t, c.forOther, found, name)
	}
}

func TestEvidenceOnDiskExpires(t *testing.T) {
	dir := t.TempDir()
	old := diskCache{forAnyPatch: filepath.Join(dir, "old"), forSamePatch: filepath.Join(dir, "old-same")}
	old.put(contracts.Evidence{})
	longAgo := time.Now().Add(-maxAgeOnDisk - time.Minute)
	require.NoError(t, os.Chtimes(old.forAnyPatch, longAgo, longAgo))
	_, found := old.get()
	assert.False(t, found)

	diskCache{forAnyPatch: filepath.Join(dir, "new"), forSamePatch: filepath.Join(dir, "new-same")}.put(contracts.Evidence{})
	assert.NoFileExists(t, old.forAnyPatch)
}

func TestTheChecksThatACandidateAdds(t *testing.T) {
	lint := func(dir string) contracts.Check { return contracts.Check{ID: dir + "/lint", Dir: dir, Required: true} }
	tests := func(dir string) contracts.Check {
		return contracts.Check{ID: dir + "/test", Dir: dir, Required: true, Tests: true}
	}
	build := contracts.Check{ID: "old/build", Dir: "old", Required: true}
	skipped := contracts.Check{ID: "old/skipped", Dir: "old"}
	goal := catalog.Goal{Spec: contracts.Spec{Checks: []contracts.Check{build}}}
	goal.Domain.Suite.Checks = func(files domain.Files, _ string) ([]contracts.Check, error) {
		if !files.Has("new/main") {
			return []contracts.Check{build, skipped}, nil
		}
		return []contracts.Check{build, skipped, lint("old"), tests("old"), lint("new")}, nil
	}

	advisory := lint("old")
	advisory.Required = false
	added := addedChecks(goal, fixture.Files{}.Tree(), fixture.Files{"new/main": ""}.Tree())
	assert.Equal(t, []contracts.Check{advisory, tests("old"), lint("new")}, added, "a linter that is new to an old project only advises")
}

func TestTheChecksThatAChangeReaches(t *testing.T) {
	docs := contracts.Check{ID: "docs", Dir: "docs", Reaching: true}
	tools := contracts.Check{ID: "tools", Dir: "tools", Reaching: true}
	goal := catalog.Goal{Spec: contracts.Spec{Checks: []contracts.Check{testCheck, docs, tools}}}
	reached := func(changed ...string) []contracts.Check {
		return reachingChecks(goal, domain.Files{}, domain.Files{}, changed)
	}
	assert.Equal(t, []contracts.Check{tools}, reached("tools/gen"))

	goal.Domain.Suite.Reach = func(domain.Files, domain.Files, []contracts.Check, []string) []contracts.Check {
		return make([]contracts.Check, 100)
	}
	assert.Len(t, reached("tools/gen"), 1+maxReaching)
	assert.Empty(t, reached())
}
