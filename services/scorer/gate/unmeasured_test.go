package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestTooLittleMeasuredIsAnError(t *testing.T) {
	crashed := suite(1, 1)
	crashed.Units[0].BlockedAt = 2
	for _, id := range "abcdefghijk" {
		crashed.Tests = append(crashed.Tests, contracts.Test{ID: string(id), Unit: "a_test", Status: contracts.Blocked})
	}
	dark := contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{{Class: "runtime", Message: "no settings are configured"}}}

	for name, c := range map[string]struct {
		report   contracts.Report
		tolerate []string
		// refusal is part of the error, or "" for a pass. Listed is the first thing that was not measured.
		refusal string
		listed  contracts.UnmeasuredKind
	}{
		"ten failures are not too many":    {report: suite(5, 10), listed: contracts.FailsOnBoth},
		"a tenth is not too many":          {report: suite(99, 11), listed: contracts.FailsOnBoth},
		"more than both":                   {report: suite(98, 11), refusal: "11 of 109 tests", listed: contracts.FailsOnBoth},
		"one of them is named":             {report: suite(98, 11), tolerate: []string{"t100"}, listed: contracts.FailsOnBoth},
		"their file is named":              {report: suite(3, 93), tolerate: []string{"a_test"}, listed: contracts.FailsOnBoth},
		"a crash hides the tests after it": {report: crashed, refusal: "12 of 13 tests", listed: contracts.NotRun},
		"a file does not load":             {report: withUnloaded(suite(9, 0)), refusal: "No module named 'yaml'", listed: contracts.NotLoaded},
		"that file is named":               {report: withUnloaded(suite(9, 0)), tolerate: []string{"b_*"}, listed: contracts.NotLoaded},
		"it cannot depend on the change":   {report: withUnloaded(suite(9, 0), "other", "lib/", "go.mod"), listed: contracts.NotLoaded},
		"it depends on the changed folder": {report: withUnloaded(suite(9, 0), "."), refusal: "--tolerate 'b_test'", listed: contracts.NotLoaded},
		"the runner does not start":        {report: dark, refusal: "no settings are configured", listed: contracts.NotRun},
	} {
		t.Run(name, func(t *testing.T) {
			s := unchanged(c.report)
			s.options.Tolerate = c.tolerate
			decision, err := s.judge(t)
			if c.refusal == "" {
				require.NoError(t, err)
				assert.Equal(t, contracts.Unproven, decision.Outcome)
				assert.Equal(t, c.listed, decision.Account.Unmeasured[0].Kind)
				assert.NotContains(t, decision.Why, "Nothing broke")
				return
			}
			var failure *contracts.Failure
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, contracts.ReasonEnvironment, failure.Reason)
			assert.Contains(t, failure.Message, c.refusal)
			assert.Equal(t, c.listed, failure.Findings.Unmeasured[0].Kind)
		})
	}
}

func TestAFaultIsStillRejectedInASuiteThatShowsLittle(t *testing.T) {
	decision := scene{base: reports{"test": suite(3, 93)}, candidate: reports{"test": suite(2, 94)}}.decide(t)
	assert.Equal(t, contracts.Vetoed, decision.Verdict)
	assert.Contains(t, decision.Why, "t2: it passed before and fails now. Make it work again.")
}

func TestANewTestIsNotBlamedInASuiteThatNeverPasses(t *testing.T) {
	_, err := scene{base: reports{"test": suite(0, 20)}, candidate: reports{"test": suite(0, 21)}}.judge(t)
	assert.ErrorContains(t, err, "20 of 21 tests")
}

func TestTheBaseIsTestedBeforeAModelIsPaid(t *testing.T) {
	accept := contracts.Check{ID: "accept-1", Dir: ".", Required: true, Acceptance: true, FailureClass: contracts.AcceptanceClass}
	withAcceptance := func(output string) scene {
		s := unchanged(withUnloaded(suite(9, 0)))
		s.working = true
		s.options.Model = "a/model"
		s.checks = []contracts.Check{testCheck, accept}
		s.base[accept.ID] = contracts.Report{Diagnostics: []contracts.Diagnostic{{Class: contracts.AcceptanceClass, Message: output}}}
		return s
	}

	_, err := withAcceptance("grep found nothing").baseline()
	require.ErrorContains(t, err, "b_test does not load on the base")

	_, err = withAcceptance("ERROR collecting b_test").baseline()
	require.NoError(t, err, "the acceptance command is about that file")

	targeted := withAcceptance("")
	targeted.checks = []contracts.Check{testCheck}
	judgement, err := targeted.baseline()
	require.NoError(t, err, "with no acceptance command, the failure is the goal's target")
	assert.Empty(t, judgement.Decision.Account.Unmeasured)
}

func TestAChangedFileThatNoCheckReachedIsListed(t *testing.T) {
	source := contracts.Review{Source: true}
	report := suite(1, 0)
	report.Reached = []string{"used.py"}
	s := unchanged(report)
	s.diff.Changes = []contracts.Change{
		{Path: "README.md"},
		{Path: "gone.py", Deleted: true, Review: source},
		{Path: "unused.py", Review: source},
		{Path: "used.py", Review: source},
	}
	decision := s.decide(t)
	require.Len(t, decision.Account.Unmeasured, 1)
	assert.Equal(t, contracts.NotReached, decision.Account.Unmeasured[0].Kind)
	assert.Equal(t, "No check found a new fault, and none shows that the change does anything. unused.py was not measured.", decision.Why)

	report.Traced = false
	s.candidate["test"] = report
	decision = s.decide(t)
	assert.Equal(t, []contracts.Unmeasured{}, decision.Account.Unmeasured, "a runner that cannot tell may have loaded it")
	assert.Contains(t, decision.Why, "Nothing broke")
}

func TestAReachingCheckIsComparedWithTheBase(t *testing.T) {
	feature := testCheck
	feature.ID = "test-feature"
	feature.Reaching = true
	withFeature := func(before, after contracts.Report) contracts.Decision {
		s := unchanged(suite(2, 0))
		s.diff.Checks = []contracts.Check{feature}
		s.base[feature.ID] = before
		s.candidate[feature.ID] = after
		return s.decide(t)
	}

	decision := withFeature(suite(3, 1), suite(4, 0))
	assert.Equal(t, []string{"t3"}, decision.Account.Fixed)
	assert.Equal(t, contracts.Counts{Passed: 4}, decision.Account.Tests.After, "a test that both checks run counts once")

	assert.Equal(t, contracts.Regression, withFeature(suite(4, 0), suite(1, 3)).Vetoes[0].Kind)
	assert.Equal(t, contracts.TestLost, withFeature(suite(4, 0), suite(2, 0)).Vetoes[0].Kind)
	assert.Equal(t, contracts.HardPass, withFeature(suite(2, 40), suite(2, 40)).Verdict, "what fails there on the base blocks nothing")
}

func TestALinterRejectsOnlyIfItIsEnforcedAndCanCheckTheBase(t *testing.T) {
	clean := contracts.Report{Units: []contracts.Unit{{ID: "tax.py"}}}
	finds := func(class string) contracts.Report {
		return contracts.Report{Units: clean.Units, Diagnostics: []contracts.Diagnostic{{Class: class, Path: "tax.py", Message: "F401: unused"}}}
	}
	crashes := contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{{Class: "runtime", Message: "it crashed"}}}
	missing := contracts.Report{Unavailable: "it is not installed"}
	advisory := lintCheck
	advisory.Required = false
	unenforced := lintCheck
	unenforced.Unenforced = true
	floating := lintCheck
	floating.Floating = true
	findsElsewhere := func(message string) contracts.Report {
		return contracts.Report{Units: clean.Units, Diagnostics: []contracts.Diagnostic{{Class: "lint", Path: "old.py", Message: message}}}
	}

	for name, c := range map[string]struct {
		check           contracts.Check
		base, candidate contracts.Report
		model           string
		want            contracts.Verdict
	}{
		"enforced":                               {lintCheck, clean, finds("lint"), "", contracts.NoDescent},
		"advisory, even for types":               {advisory, clean, finds("type"), "", contracts.HardPass},
		"unenforced, and new":                    {unenforced, clean, finds("lint"), "a/model", contracts.HardPass},
		"unenforced, and left by a model":        {unenforced, finds("lint"), finds("lint"), "a/model", contracts.HardPass},
		"floating, and the base breaks the rule": {floating, findsElsewhere("F401: idle"), finds("lint"), "", contracts.HardPass},
		"floating, and the base keeps the rule":  {floating, findsElsewhere("E501: long"), finds("lint"), "", contracts.NoDescent},
		"pinned, and the base breaks the rule":   {lintCheck, findsElsewhere("F401: idle"), finds("lint"), "", contracts.NoDescent},
		"it crashes on the base":                 {lintCheck, crashes, finds("type"), "", contracts.HardPass},
		"it is missing on the base":              {lintCheck, missing, finds("type"), "", contracts.HardPass},
		"the change takes it away":               {lintCheck, finds("lint"), missing, "", contracts.Vetoed},
	} {
		s := unchanged(suite(1, 0))
		s.checks = []contracts.Check{c.check, testCheck}
		s.base["lint"] = c.base
		s.candidate["lint"] = c.candidate
		s.options.Model = c.model
		s.working = c.model != ""
		decision := s.decide(t)
		assert.Equal(t, c.want, decision.Verdict, name)
		if name == "enforced" {
			assert.Equal(t, "This does not pass: 1 new lint finding in tax.py: F401: unused. Mend that, and try again.", decision.Why)
		}
	}
}

func TestWhatIsToleratedIsSummedUp(t *testing.T) {
	report := suite(50, 3)
	report.Tests[50].Output = "a rare cause"
	account := unchanged(report).decide(t).Account
	assert.Equal(t, []string{"test: 3 failing tests, such as t51: fixture 'mocker' not found"}, account.ToleratedLines())
}

func TestAUnitThatNoLongerLoadsIsVetoedWithTheCause(t *testing.T) {
	loading := suite(9, 0)
	loading.Units = append(loading.Units, contracts.Unit{ID: "b_test"})
	decision := scene{base: reports{"test": loading}, candidate: reports{"test": withUnloaded(suite(9, 0))}}.decide(t)
	assert.Equal(t, contracts.Vetoed, decision.Verdict)
	assert.Contains(t, decision.Why, "No module named 'yaml'")
}
