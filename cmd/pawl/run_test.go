package main

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestFixersRepairTheFirstExample(t *testing.T) {
	files := example(t, "untidy")
	u := newUser(t, files)
	run := u.pawl(0, "run", "make the checks pass")
	id := run.id()
	assert.Regexp(t, "^verified  "+id, run.stdout.String())
	assert.Contains(t, run.stdout.String(), "pawl apply   "+id)
	assert.Contains(t, run.stderr.String(), "accepted: energy 8.75 → 2.5 → 0\n")
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	inReadme := regexp.MustCompile("(?s)Changed .*? passed\n").FindStringSubmatch(string(readme))[0]
	assert.Contains(t, run.stdout.String(), inReadme, "the README shows this")
	assert.NotRegexp(t, "[\x1b\r]", run.stderr.String()+run.stdout.String(), "a pipe gets plain lines")
	assert.Equal(t, files, fixture.Read(t, u.dir), "nothing is written before it is asked for")

	r := u.pawl(0, "show", "--json", id[:4]).result()
	assert.Equal(t, []string{"money.go", "receipt.go"}, r.Files)
	assert.Contains(t, r.Fixed, "example.com/receipt.TestFooter")
	assert.Zero(t, r.Usage.ModelCalls)

	u.pawl(0, "apply", id)
	assert.Contains(t, fixture.Read(t, u.dir)["receipt.go"], "\t\"strings\"\n")
	assert.Equal(t, contracts.NoChange, u.pawl(0, "run", "--json", "make the checks pass").result().Outcome)
	u.pawl(1, "run", "--require-proof", "make the checks pass")
	u.pawl(0, "undo", id)
	assert.Equal(t, files, fixture.Read(t, u.dir))

	listed := decode[[]contracts.Result](u.pawl(0, "list", "--json"))
	require.Len(t, listed, 3)
	assert.Equal(t, r, listed[2], "the oldest is last")
	assert.Equal(t, 3, decode[contracts.Audit](u.pawl(0, "ledger", "verify", "--json")).Goals)
}

func TestAModelIsCorrected(t *testing.T) {
	u := newUser(t, example(t, "logic-bug"))
	model := fakemodel.Start(t, readCart, wrongEdit, submit, mendEdit, submit)
	r := u.ask(model, "--apply").exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, []string{cartTest}, r.Fixed)
	assert.Empty(t, r.Vetoes)
	assert.Nil(t, r.Certificate)
	assert.Equal(t, contracts.Usage{ModelCalls: 6, InputTokens: 600, OutputTokens: 60}, r.Usage, "one call chooses the targets")
	assert.Equal(t, mendedCart(t), fixture.Read(t, u.dir))

	requests := model.Requests()
	require.Len(t, requests, 5)
	assert.Contains(t, requests[0].Last(), "Total = 5500, want 5000")
	assert.Contains(t, requests[1].Last(), "if total > freeShippingFrom {")
	regression := "regression: example.com/cart.TestSmallOrderPaysShipping"
	for _, want := range []string{"Rejected.", regression, "Total = 2000, want 2500", "Directions:"} {
		assert.Contains(t, requests[3].Last(), want)
	}
	for i, request := range requests[1:] {
		assert.Equal(t, requests[i].Messages, request.Messages[:len(requests[i].Messages)], "each request extends the one before")
	}
}

func TestAModelThatDoesNotFinish(t *testing.T) {
	deleteTests := fakemodel.Call("run", "command", "rm cart_test.go")
	refuse := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", http.StatusUnauthorized) }
	for name, c := range map[string]struct {
		script  []fakemodel.Turn
		flags   []string
		outcome contracts.Outcome
		reason  contracts.Reason
		detail  string
	}{
		"gives up": {
			script:  []fakemodel.Turn{fakemodel.Raw("edit_file", `{"path":"cart.g`), giveUp},
			outcome: contracts.Rejected, reason: contracts.ReasonGaveUp, detail: "enough",
		},
		"only talks": {
			script:  []fakemodel.Turn{fakemodel.Say("Done!"), fakemodel.Say(""), fakemodel.Say("All tests pass.")},
			outcome: contracts.Rejected, reason: contracts.ReasonGaveUp, detail: "without calling a tool",
		},
		"runs out of turns": {
			script: []fakemodel.Turn{wrongEdit}, flags: []string{"--max-turns=1"},
			outcome: contracts.Rejected, reason: contracts.ReasonBudget, detail: "--max-turns",
		},
		"deletes the tests": {
			script:  []fakemodel.Turn{deleteTests, submit, submit},
			outcome: contracts.Rejected, reason: contracts.ReasonVetoed, detail: "test_lost",
		},
		"is refused": {
			script:  []fakemodel.Turn{refuse},
			outcome: contracts.Errored, reason: contracts.ReasonProvider, detail: "PAWL_API_KEY",
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := quickCart(t)
			if c.reason == contracts.ReasonVetoed {
				files = example(t, "logic-bug")
			}
			u := newUser(t, files)
			r := u.ask(fakemodel.Start(t, c.script...), append(c.flags, "--apply")...).exits(c.outcome.ExitCode(false)).result()
			assert.Equal(t, c.outcome, r.Outcome)
			assert.Equal(t, c.reason, r.Reason)
			assert.Contains(t, r.Detail, c.detail)
			assert.Equal(t, files, fixture.Read(t, u.dir))
		})
	}
}

func TestUntrustedTextCannotSteerTheTerminal(t *testing.T) {
	const escape = "\x1b]0;owned\a\x1b[2J"
	u := newUser(t, quickCart(t))
	model := fakemodel.Start(t, fakemodel.Call("run", "command", ": '"+escape+"'"), fakemodel.Call("give_up", "reason", escape))
	run := u.pawl(1, append(model.Flags(), "run", escape+"{{.Spec}} $(id)")...)
	shown := run.stderr.String() + run.stdout.String() + u.pawl(0, "list").stdout.String() + u.pawl(0, "show", run.id()).stdout.String()
	assert.GreaterOrEqual(t, strings.Count(shown, "owned"), 5)
	assert.NotRegexp(t, "[\x1b\a]", shown)
	assert.Contains(t, model.Requests()[0].Last(), "{{.Spec}} $(id)")
}
