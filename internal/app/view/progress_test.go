package view

import (
	"strings"
	"testing"

	"github.com/clipperhouse/displaywidth"
	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestATerminalGetsAStatusLineThatIsTakenAway(t *testing.T) {
	var screen strings.Builder
	p := NewProgress(Screen{Writer: &screen, Width: func() int { return 72 }}, "g")
	asked := func(id int, check string) contracts.Event {
		return contracts.Event{Request: id, Asked: &contracts.Asked{Measurement: &contracts.Measurement{Check: &contracts.Check{ID: check}}}}
	}
	energy := contracts.Energy{Curve: []float64{7, 2.5}}
	p.Observe(journal.Sealed{Record: contracts.Record{Events: []contracts.Event{
		{Thought: &contracts.Thought{Usage: contracts.Usage{ModelCalls: 1, InputTokens: 90}}},
		{Judged: &contracts.Decision{Verdict: contracts.Descent, Account: &contracts.Account{Findings: contracts.Findings{Energy: energy}}}},
		asked(1, "go-vet"), asked(2, "go-test"), {Request: 1, Measured: &contracts.Reading{Diagnostics: 2}},
	}}})
	p.Close()

	frames := strings.Split(screen.String(), "\r\x1b[K")
	assert.Empty(t, frames[len(frames)-1])
	assert.Contains(t, screen.String(), "  FAIL go-vet    2 findings (0.0s)\n")
	assert.Contains(t, frames[len(frames)-2], "energy 7 → 2.5 · 1 model call, 90 tokens · waiting for go-test")
	for line := range strings.Lines(strings.Join(frames, "\n")) {
		assert.Less(t, displaywidth.Options{ControlSequences: true}.String(line), 72, line)
	}
}

func TestEachKindOfRunIsNamedAndOnlyARealFailureIsMarked(t *testing.T) {
	faults := func(aim contracts.FaultAim) contracts.Measurement {
		return contracts.Measurement{Faults: &contracts.FaultTrial{Aim: aim}}
	}
	for want, m := range map[string]contracts.Measurement{
		"  FAIL unit (to see which changed lines run) 0 passed, 1 failed":     {Scope: contracts.Scope{Cover: []contracts.FileLines{{}}}},
		"       unit (old settings, new code) 0 passed, 1 failed":             {Graft: &contracts.Graft{Part: contracts.PartSettings}},
		"       unit (with planted faults that the old tests may catch) (0.0": faults(contracts.AtOldTests),
		"       unit (with planted faults in the new code) (0.0":              faults(contracts.AtNewAPI),
		"       unit (with wrong expected values) (0.0":                       faults(contracts.AtExpectations),
		"       unit (to see that the assertions run) (0.0":                   faults(contracts.AtAssertions),
	} {
		var screen strings.Builder
		p := NewProgress(Screen{Writer: &screen}, "g")
		m.Check = &contracts.Check{ID: "unit"}
		p.Observe(journal.Sealed{Record: contracts.Record{Events: []contracts.Event{
			{Request: 1, Asked: &contracts.Asked{Measurement: &m}},
			{Request: 1, Measured: &contracts.Reading{Tests: contracts.Counts{Failed: 1}}},
		}}})
		p.Close()
		assert.Contains(t, screen.String(), want)
	}
}

func TestATrialWithNoTestSaysSo(t *testing.T) {
	var screen strings.Builder
	p := NewProgress(Screen{Writer: &screen}, "g")
	m := contracts.Measurement{Check: &contracts.Check{ID: "unit", Tests: true}, Graft: &contracts.Graft{Part: contracts.PartTests}}
	p.Observe(journal.Sealed{Record: contracts.Record{Events: []contracts.Event{
		{Request: 1, Asked: &contracts.Asked{Measurement: &m}},
		{Request: 1, Measured: &contracts.Reading{}},
	}}})
	p.Close()
	assert.Contains(t, screen.String(), "unit (old tests, new code) no tests to run")
}
