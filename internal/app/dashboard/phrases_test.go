package dashboard

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestANounAgreesWithItsNumber(t *testing.T) {
	assert.Equal(t, "0 calls", counted(0, "call"))
	assert.Equal(t, "1 call", counted(1, "call"))
	assert.Equal(t, "1 token", counted(int64(1), "token"))
	assert.Equal(t, "1,001 tokens", counted(int64(1001), "token"))
	assert.Equal(t, "question", needCount{Need: needsAnswer, Goals: 1}.Label())
	assert.Equal(t, "questions", needCount{Need: needsAnswer}.Label())
	assert.Equal(t, "interrupted", needCount{Need: needsResuming, Goals: 1}.Label())
}

func TestSpendSaysWhatIsNotKnown(t *testing.T) {
	assert.Equal(t, "no model calls", spendOf(contracts.Usage{}))
	assert.Equal(t, "an outside agent's spend is not known", spendOf(contracts.Usage{Unknown: true}))
	assert.Equal(t, "$0.0012 · 1,100 tokens · 1 model call", spendOf(contracts.Usage{ModelCalls: 1, InputTokens: 1100, Cost: 0.0012}))
}

func TestTheVerdictIsInPlainWords(t *testing.T) {
	broke := endedAs(contracts.Rejected, contracts.ReasonVetoed, "")
	broke.Vetoes = []contracts.Veto{{Kind: contracts.Regression}}
	doubted := endedAs(contracts.Unproven, "", "")
	doubted.Unconfirmed = []string{"tax.py:3 asks whether it is under test"}
	notPushed := endedAs(contracts.Verified, "", "")
	notPushed.Pushed = &contracts.Pushed{Error: "refused"}
	outOfBudget := endedAs(contracts.Partial, contracts.ReasonBudget, "")
	reported := endedAs(contracts.Unproven, "", "")
	reported.World = &contracts.World{}

	for want, r := range map[string]contracts.Result{
		"No change was accepted. The last attempt made a passing test or check fail.":   broke,
		"The change passes the checks, but something in it needs your eye.":             doubted,
		"The change passes the checks, but nothing proves that it does what was asked.": endedAs(contracts.Unproven, "", ""),
		"The change passed, but it could not be pushed or proposed.":                    notPushed,
		"Some progress was accepted, but the work is not finished. A budget ran out.":   outOfBudget,
		"The plan is complete, on the word of those who reported its steps.":            reported,
		"An error stopped the goal. The model's provider failed.":                       endedAs(contracts.Errored, contracts.ReasonProvider, ""),
		"The goal waits for you to report on 1 step.":                                   withStep(contracts.ByHuman, contracts.StepReady),
		"The goal waits for an event.":                                                  withStep(contracts.ByWaiting, contracts.StepActive),
	} {
		assert.Equal(t, want, entryOf(r, circumstances{}).Verdict())
	}
}
