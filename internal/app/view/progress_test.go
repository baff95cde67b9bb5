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
