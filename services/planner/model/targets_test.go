package model

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAChoiceOfTargetsIsReadOrRefused(t *testing.T) {
	failures := []contracts.Residual{
		{Subject: "example.com/cart.TestTotal/empty", Path: "cart_test.go", Sensor: "go-test"},
		{Subject: "example.com/cart.TestTotalTax", Path: "cart_test.go", Sensor: "go-test"},
		{Subject: "stock/stock.go", Path: "stock/stock.go", Sensor: "gofmt"},
	}
	// A nil list stands for no valid choice.
	for arguments, want := range map[string][]string{
		`{"targets": []}`:                    {},
		`{"targets": ["*"]}`:                 {"*"},
		`{"targets": ["gofmt", "*Tax"]}`:     {"*Tax", "gofmt"},
		`{"targets": ["TestTotal"]}`:         {"example.com/cart.TestTotal/empty"},
		`{"targets": ["stock", "TestGone"]}`: {"stock/stock.go"},
		`{"targets": ["TestGone"]}`:          nil,
		`{"targets": [""]}`:                  nil,
		`{"targets": "*"}`:                   nil,
		`{"targets": null}`:                  nil,
		`{"targets": [`:                      nil,
		`{}`:                                 nil,
	} {
		reply := contracts.Message{Calls: []contracts.ToolCall{{Tool: contracts.ToolChooseTargets, Arguments: arguments}}}
		var got []string
		if chosen := targetsIn(reply, failures); chosen != nil {
			got = chosen.Patterns
		}
		assert.Equal(t, want, got, arguments)
	}
	assert.Nil(t, targetsIn(contracts.Message{Text: "None of them."}, failures))
}

func TestASubmissionKeepsItsLinesAndItsDeclarations(t *testing.T) {
	const arguments = `{"summary": "Done.\n\nCheck the rate.", "test_changes": [{"test": "TestTax", "why": "asked"}, {"why": "no test"}]}`
	intent := intentOf(contracts.ToolCall{Tool: contracts.ToolSubmit, Arguments: arguments})
	assert.Equal(t, "Done.\n\nCheck the rate.", intent.Words)
	assert.Equal(t, []contracts.DeclaredChange{{Test: "TestTax", Why: "asked"}}, intent.TestChanges)
}
