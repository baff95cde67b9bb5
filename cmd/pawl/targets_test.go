package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const unrelatedTest = "example.com/cart/stock.TestCount"

// withUnrelatedFailures adds a package that has a failing test, and a file that gofmt would change.
func withUnrelatedFailures(files fixture.Files) fixture.Files {
	return files.With(fixture.Files{
		"stock/stock.go": "package stock\n\nfunc Count() int {  return 1 }\n",
		"stock/stock_test.go": "package stock\n\nimport \"testing\"\n\n" +
			"func TestCount(t *testing.T) {\n\tif Count() != 2 {\n\t\tt.Fail()\n\t}\n}\n",
	})
}

func TestAFixBesideUnrelatedFailuresIsVerified(t *testing.T) {
	const witness = "package cart\n\nimport \"testing\"\n\nfunc TestEmpty(t *testing.T) {\n\tif Total(nil) != 0 {\n\t\tt.Fail()\n\t}\n}\n"
	u := newUser(t, withUnrelatedFailures(mendedCart(t)))
	fix := fakemodel.Call("edit_file", "path", "cart.go", "old", "if total >=", "new", "if total == 0 || total >=")
	model := fakemodel.Cast(t, fakemodel.Targets(), fakemodel.On("", fix, writes("empty_test.go", witness), submit))

	r := u.pawl(0, append(model.Flags(), "run", "--json", "an empty cart costs nothing")...).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, &contracts.Targets{Patterns: []string{}, By: contracts.ChosenByModel}, r.Targets)
	assert.Equal(t, []string{"cart.go", "empty_test.go"}, r.Files, "nothing was tidied")
	assert.Equal(t, []string{"example.com/cart.TestEmpty"}, r.Witnesses)
	assert.Contains(t, r.Tolerated, unrelatedTest)

	require.Len(t, model.Choices(), 1)
	choice := model.Choices()[0]
	assert.Contains(t, choice.Last(), "an empty cart costs nothing")
	assert.Contains(t, choice.Last(), unrelatedTest)
	assert.NotContains(t, string(choice.Tools), "submit")
	assert.NotContains(t, model.Requests()[0].Last(), "TestCount")
	assert.Contains(t, model.Requests()[0].Last(), "Those failures are tolerated")
}

func TestNoEditIsNotVerifiedByTidying(t *testing.T) {
	u := newUser(t, withUnrelatedFailures(mendedCart(t)))
	model := fakemodel.Cast(t, fakemodel.Targets(), fakemodel.On("", submit))
	r := u.pawl(0, append(model.Flags(), "run", "--json", "upgrade the dependency")...).result()
	assert.Equal(t, contracts.NoChange, r.Outcome)
	assert.Empty(t, r.Files)
}

func TestANamedTargetMustGo(t *testing.T) {
	u := newUser(t, withUnrelatedFailures(example(t, "logic-bug")))
	model := fakemodel.Start(t, submit, rightEdit, submit)
	r := u.ask(model, "--target", "*.TestFifty*").exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, contracts.ChosenByUser, r.Targets.By)
	assert.Equal(t, []string{cartTest}, r.Fixed)
	assert.Equal(t, []string{"cart.go"}, r.Files)
	assert.Empty(t, model.Choices())
	assert.Contains(t, model.Requests()[1].Last(), cartTest, "a submission that leaves the target is rejected")
	assert.NotContains(t, told(model), "TestCount")
}

func TestThePlannerReadsAndAStepAddsAFile(t *testing.T) {
	u := newUser(t, quickCart(t))
	plan := fakemodel.Raw("propose_plan", `{"steps": [{"id": "a", "writes": ["cart.go"]}]}`)
	model := fakemodel.Cast(t,
		proposes("interpret", `{"title": "Mend it", "tasks": []}`),
		fakemodel.On(`"name":"propose_plan"`, readCart, plan),
		fakemodel.On("Step a:", rightEdit, writes("notes/shipping.txt", "free from $50\n"), submit),
	)
	r := u.ask(model, "--plan", "graph").exits(0).result()
	assert.Equal(t, []string{"cart.go", "notes/shipping.txt"}, r.Files)

	planning := model.Requests()[2]
	assert.Contains(t, planning.Last(), "if total > freeShippingFrom {")
	assert.NotContains(t, string(planning.Tools), "edit_file")
}
