package main

import (
	"slices"
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// These tests are about what a person reads. Their scenes are in testdata/browser/reading.cjs.

func submitsWith(summary string) fakemodel.Turn { return fakemodel.Call("submit", "summary", summary) }

const taxSource = `package cart

// Tax returns the tax on an amount, to the nearest cent.
func Tax(cents, percent int) int {
	return cents * percent / 100
}
`

const taxTest = `package cart

import "testing"

func TestTaxRounds(t *testing.T) {
	if got := Tax(199, 8); got != 16 {
		t.Errorf("Tax = %d, want 16", got)
	}
}
`

func TestTheDashboardInABrowser(t *testing.T) {
	u := newBrowsingUser(t, nil)
	// No test has a refund, so the line that rounds one is changed and never run.
	const rounded = "if cents < 0 {\n\t\treturn -Tax(-cents, percent)\n\t}\n\treturn (cents*percent + 50) / 100"
	const summary = "Exactly $50 now ships free, and tax rounds to the nearest cent. A refund's tax rounds the same way, and has no test."
	model := fakemodel.Start(t,
		writes("tax_test.go", "package cart\n"), submitsWith("The tax test was flaky, so I removed it."),
		writes("tax_test.go", taxTest), rightEdit, submitsWith("Exactly $50 now ships free."),
		fakemodel.Call("edit_file", "path", "tax.go", "old", "return cents * percent / 100", "new", rounded),
		submitsWith(summary), submitsWith(summary),
	)
	shop := u.in("shop", example(t, "logic-bug").With(fixture.Files{"tax.go": taxSource, "tax_test.go": taxTest}))
	verified := shop.pawl(0, append(model.Flags(), "run", "Fix the free-shipping bound and the rounding of tax")...).id()
	hostile := u.in("odd", fixture.Files{"a": markup}).pawl(1, "run", "--domain=coding", "--accept=cat a; false", markup).id()

	b := u.openTab()
	b.play("reading.signIn", verified)
	b.play("reading.verifiedGoal", verified)
	b.play("reading.markupStaysText", hostile)
}

// till has one test that fails whatever the change, and two that depend on prices.txt.
var till = fixture.Files{
	"prices.txt": "tea 3\ncake 5\n",
	"tests.sh": `echo "printer FAIL: the printer is offline"
grep -q 'tea 4' prices.txt && echo "tea ok" || echo "tea FAIL: tea should cost 4"
grep -q 'cake 5' prices.txt && echo "cake ok" || echo "cake FAIL: cake should still cost 5"
`,
	"pawl.toml": "[[check]]\nid = \"tests\"\ncommand = \"sh tests.sh\"\nformat = \"lines\"\npattern = '^(?P<test>\\w+) (?P<status>\\w+).*'\n",
}

func TestARejectedGoalShowsEachAttemptInABrowser(t *testing.T) {
	u := newBrowsingUser(t, nil)
	model := fakemodel.Start(t,
		writes("prices.txt", "tea 4\ncake 6\n"), submitsWith("I raised the prices."),
		writes("prices.txt", "tea 4\ncake 7\n"), writes("crème brûlée.txt", "<b>new</b>\n"), submitsWith("I raised them further."),
		giveUp,
	)
	id := u.in("till", till).pawl(1, append(model.Flags(), "run", "--target=tea", "Raise the price of tea to 4")...).id()
	u.openTab().play("reading.rejectedGoal", id)
}

func TestWhatTheModelAndTheAgentDidInABrowser(t *testing.T) {
	u := newBrowsingUser(t, answerProject())
	model := fakemodel.Start(t,
		fakemodel.Say("Let me look at the answer first.\n"+markup),
		fakemodel.Call("run", "command", "cat answer.txt\nseq 1 30000; echo the last line; exit 3"),
		fakemodel.Call("run", "command", "echo 40 > answer.txt"),
		fakemodel.Call("edit_file", "path", "answer.txt", "old", "40", "new", "42"),
		submitsWith("The answer is 42."),
	)
	byModel := u.ask(model).exits(0).result().ID
	byAgent := u.pawl(0, "run", "--agent", "echo I am thinking; echo so I write >&2; echo 42 > answer.txt", "find the answer").id()
	quitter := fakemodel.Start(t, giveUp)
	oneCall := u.pawl(1, slices.Concat([]string{"run", "--target=*", "give up"}, quitter.Flags())...).id()

	b := u.openTab()
	b.play("reading.modelsTurns", byModel)
	b.play("reading.agentsRound", byAgent)
	b.play("reading.oneCall", oneCall)
}

func TestTheLogOfACheckInABrowser(t *testing.T) {
	u := newBrowsingUser(t, fixture.Files{
		"mode": "quick\n",
		"tests.sh": `echo "connecting to the till"; echo "warning: <b>low</b> on paper" >&2
grep -q slow mode && sleep 60
echo "receipt FAIL"; exit 1
`,
		"pawl.toml": "[[check]]\nid = \"tests\"\ncommand = \"sh tests.sh\"\nformat = \"lines\"\n" +
			"pattern = '^(?P<test>receipt) (?P<status>\\w+)'\n",
	})
	model := fakemodel.Start(t, writes("mode", "slow\n"), submit, giveUp)
	id := u.ask(model, "--check-timeout=3s").exits(1).result().ID
	u.openTab().play("reading.logs", id)
}
