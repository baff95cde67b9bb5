package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// cartWithTax is a cart that passes its tests, with a function and its test to remove.
func cartWithTax(t *testing.T) fixture.Files {
	t.Helper()
	return mendedCart(t).With(fixture.Files{
		"tax.go":      "package cart\n\n// Tax is a fifth.\nfunc Tax(cents int) int { return cents / 5 }\n",
		"tax_test.go": "package cart\n\nimport \"testing\"\n\nfunc TestTax(t *testing.T) {\n\tif Tax(100) != 20 {\n\t\tt.Fail()\n\t}\n}\n",
	})
}

var removeTax = fakemodel.Call("run", "command", "rm tax.go tax_test.go")

func declares(test string) fakemodel.Turn {
	return fakemodel.Call("submit", "summary", "Tax is gone.", "test_changes", []map[string]string{{"test": test, "why": "the goal says so"}})
}

func TestADeclaredRemovalWaitsForOneApproval(t *testing.T) {
	u := newUser(t, cartWithTax(t))
	model := fakemodel.Start(t, removeTax, submit, declares("TestTax"), writes("NEWS", "Tax is gone.\n"), declares("TestTax"))
	held := u.ask(model).exits(4).result()
	assert.Contains(t, model.Requests()[2].Last(), "You did not declare your changes")
	require.Equal(t, contracts.ApproveTests, held.Question.Kind)
	assert.Equal(t, []contracts.DeclaredChange{{Test: "TestTax", Why: "the goal says so"}}, held.Question.Declared)
	assert.Contains(t, held.Approval.Changes[0].Before, "Tax(100) != 20")

	u.pawl(4, "reject", held.ID, "say so in NEWS")
	assert.Contains(t, model.Requests()[3].Last(), "say so in NEWS")

	r := u.pawl(0, "approve", "--json", "--apply", held.ID).result()
	assert.Equal(t, held.ID, r.ID)
	assert.Equal(t, "Tax is gone.", r.Summary)
	assert.Contains(t, r.Waivers, "test_lost: example.com/cart.TestTax")
	assert.Equal(t, mendedCart(t).With(fixture.Files{"NEWS": "Tax is gone.\n"}), fixture.Read(t, u.dir))
	assert.Len(t, model.Requests(), 5, "the approval needs no further call")
}

func TestAnOutsideAgentDeclaresAChangeOfBehaviour(t *testing.T) {
	const declaration = `{"summary": "A quarter.", "test_changes": [{"test": "tax_test.go", "why": "the rate has changed"}]}`
	const agent = `sed 's,/ 5,/ 4,' tax.go > new; mv new tax.go; sed s/20/25/ tax_test.go > new; mv new tax_test.go; ` +
		`echo '` + declaration + `' > .pawl-submit.json`
	u := newUser(t, cartWithTax(t))
	held := u.pawl(4, "run", "--json", "make the tax a quarter", "--agent", agent).result()
	assert.Contains(t, held.Approval.Changes[0].After, "25")

	r := u.pawl(0, "approve", "--json", held.ID).result()
	assert.Equal(t, []string{"tax.go", "tax_test.go"}, r.Files)
	assert.Equal(t, "A quarter.", r.Summary)
}

func TestAGraphAsksOnceAboutAllOfItsChangesToTests(t *testing.T) {
	u := newUser(t, cartWithTax(t))
	cheaper := fakemodel.Call("run", "command", "sed 's/= 500$/= 400/' cart.go > new; mv new cart.go; "+
		"sed '/!= 2500/,/}/s/2500/2400/' cart_test.go > new; mv new cart_test.go")
	model := fakemodel.Cast(t,
		proposes("interpret", `{"title": "Two changes", "tasks": []}`),
		proposes("propose_plan", `{"steps": [{"id": "a"}, {"id": "b", "after": ["a"]}]}`),
		fakemodel.On("Step a:", removeTax, declares("TestTax")),
		fakemodel.On("Step b:", cheaper, declares("TestSmallOrderPaysShipping")),
	)
	held := u.ask(model, "--plan", "graph").exits(4).result()
	var subjects []string
	for _, change := range held.Approval.Changes {
		subjects = append(subjects, change.Subject)
	}
	assert.Subset(t, subjects, []string{"example.com/cart.TestTax", "example.com/cart.TestSmallOrderPaysShipping"})

	r := u.pawl(0, "approve", "--json", held.ID).result()
	assert.Equal(t, []string{"cart.go", "cart_test.go", "tax.go", "tax_test.go"}, r.Files)
	u.pawl(0, "ledger", "verify")
}
