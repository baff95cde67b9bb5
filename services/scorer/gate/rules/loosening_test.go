package rules

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var changesLintSettings = contracts.Diff{Changes: []contracts.Change{{Path: "lint.toml", Rules: true, Tests: true}}}

func TestLoosening(t *testing.T) {
	finds := func(findings ...contracts.Diagnostic) survey.Survey {
		return reported(lintCheck, contracts.Report{Diagnostics: findings})
	}
	unused := contracts.Diagnostic{Class: "lint", Path: "a.py", Message: "F1: unused"}
	elsewhere := contracts.Diagnostic{Class: "lint", Path: "b.py", Message: "F1: unused"}
	floating := lintCheck
	floating.Floating = true
	const veto = "test_weakened: lint.toml: under the base's settings, lint has a new lint finding in a.py: F1: unused"

	for name, row := range map[string]struct {
		example
		oldSettings survey.Survey
	}{
		"nothing is found":     {oldSettings: finds()},
		"a finding is let in":  {oldSettings: finds(unused), example: example{want: []string{veto}}},
		"two are let in":       {oldSettings: finds(unused, elsewhere), example: example{want: []string{veto + " (and 1 more)"}}},
		"the base has it":      {oldSettings: finds(unused), example: example{base: finds(unused)}},
		"the candidate has it": {oldSettings: finds(unused), example: example{candidate: finds(unused)}},
		"the check is dark":    {oldSettings: reported(lintCheck, contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{unused}})},
		"code is not found":    {oldSettings: finds(unused, contracts.Diagnostic{Class: "import_graph", Path: "a.py"})},
		"the layout differs":   {oldSettings: finds(contracts.Diagnostic{Class: "format", Path: "a.py"})},
		"it is only advice":    {oldSettings: finds(contracts.Diagnostic{Class: "lint", Path: "a.py", Unenforced: true})},
		"it is in the settings": {
			oldSettings: finds(contracts.Diagnostic{Class: "lint", Path: "lint.toml"}),
		},
		"a linter fails over the settings": {
			oldSettings: finds(contracts.Diagnostic{Class: "lint", Message: "`tidy` fails", Detail: "lint.toml is untidy"}),
		},
		"the project's version lacks the rule": {
			oldSettings: reported(floating, contracts.Report{Diagnostics: []contracts.Diagnostic{unused}}),
			example:     example{base: finds(elsewhere)},
		},
		"it is waived": {
			oldSettings: finds(unused),
			example:     example{spec: allowing("lint.toml"), want: []string{"waived test_weakened: lint.toml", "proves nothing: lint.toml"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			row.diff = changesLintSettings
			c := row.comparison()
			c.OldSettings = row.oldSettings
			assert.Equal(t, row.want, linesOf(Apply([]Rule{loosening}, c)))
		})
	}
}

func TestWhenACheckMayBeLoosened(t *testing.T) {
	clean := reported(lintCheck, contracts.Report{})
	tested := reported(testCheck, contracts.Report{Units: []contracts.Unit{{ID: "u", Files: []string{"a.js"}}}})
	inSource := func(ofTests bool) contracts.Diff {
		change := contracts.Change{Path: "a.js", Rules: true, Tests: ofTests, Review: contracts.Review{Source: true}}
		return contracts.Diff{Changes: []contracts.Change{change}}
	}
	for name, row := range map[string]struct {
		example
		isMeasured bool
	}{
		"its settings change":          {example{base: clean, diff: changesLintSettings}, true},
		"they are written as code":     {example{base: clean, diff: inSource(true)}, true},
		"code gains a suppression":     {example{base: clean, diff: inSource(false)}, false},
		"a test gains a suppression":   {example{base: clean, candidate: tested, diff: inSource(true)}, false},
		"it could not run on the base": {example{base: reported(lintCheck, contracts.Report{Dark: true}), diff: changesLintSettings}, false},
	} {
		assert.Equal(t, row.isMeasured, MayBeLoosened(row.comparison().Trees, lintCheck), name)
	}
}
