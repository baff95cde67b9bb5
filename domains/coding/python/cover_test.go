package python

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestWhichLinesCountAsRun(t *testing.T) {
	during := func(test string, events ...event) []event {
		return append(append([]event{{Kind: "started", ID: test}}, events...), event{Kind: "finished"})
	}
	ran := func(line, process int) event { return event{Kind: "ran", Line: line, Process: process} }
	hidden := event{Kind: "ran", File: -1}
	lines := func(run ...int) []contracts.CoveredFile {
		return []contracts.CoveredFile{{Path: "tax.py", Executable: []int{1, 4, 5}, Run: run}}
	}
	for name, c := range map[string]struct {
		events []event
		want   []contracts.CoveredFile
	}{
		"one line stands for its whole statement": {during("passes", ran(3, 0)), lines(4, 5)},
		"a failing test counts for nothing":       {during("fails", ran(1, 0), ran(3, 70), hidden), lines()},
		"but for what it imports":                 {during("fails", event{Kind: "imported", Line: 1}), lines(1)},
		"what runs between tests counts":          {append(during("fails"), ran(1, 0)), lines(1)},
		"a line that may have run is not missed":  {during("passes", ran(1, 0), hidden), nil},
		"nor is one that a server told of once":   {append(during("fails", ran(3, 70)), ran(1, 70)), nil},
		"with all lines run, nothing is in doubt": {during("passes", ran(1, 0), ran(5, 70), hidden), lines(1, 4, 5)},
	} {
		cover := newCoverage(contracts.Scope{Cover: []contracts.FileLines{
			{Path: "tax.c", Lines: []int{1}},
			{Path: "tax.py", Lines: []int{1, 2, 4, 5}},
			{Path: "broken.py", Lines: []int{1}},
		}})
		cover.take(event{Kind: "statements", Spans: [][2]int{{1, 1}, {3, 5}, {6, 6}}}, "")
		for _, e := range c.events {
			cover.take(e, e.ID)
		}
		run := cover.linesRun(func(test string) bool { return test == "passes" })
		assert.Equal(t, c.want, cover.answer(run, func(string) bool { return true }), name)
	}
}
