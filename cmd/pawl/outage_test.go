package main

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// overloaded returns a turn that asks for a wait of some seconds until the provider has recovered.
func overloaded(seconds string, hasRecovered *atomic.Bool, turn fakemodel.Turn) fakemodel.Turn {
	return func(w http.ResponseWriter, r *http.Request) {
		if hasRecovered.Load() {
			turn(w, r)
			return
		}
		w.Header().Set("Retry-After", seconds)
		http.Error(w, `{"error":{"message":"overloaded"}}`, http.StatusServiceUnavailable)
	}
}

func TestAnOutageIsWaitedOutVisibly(t *testing.T) {
	u := newUser(t, quickCart(t))
	var hasRecovered atomic.Bool
	run := u.ask(fakemodel.Start(t, rightEdit, overloaded("1", &hasRecovered, submit)))
	run.says("rying again")
	hasRecovered.Store(true)
	r := run.exits(0).result()
	assert.Equal(t, []string{"cart.go"}, r.Files)
	assert.Nil(t, r.Outage)
}

func TestAnOutageThatOutlastsTheGoalLeavesTheDraft(t *testing.T) {
	u := newUser(t, quickCart(t))
	model := fakemodel.Start(t, rightEdit, overloaded("240", new(atomic.Bool), submit))
	r := u.ask(model, "--timeout", "3m").exits(3).result()
	assert.Equal(t, contracts.ReasonProvider, r.Reason)
	assert.Contains(t, r.Detail, "--timeout")
	assert.NotNil(t, r.Draft)
	assert.Nil(t, r.Delivered)
}

func TestWorkThatOutlastsItsBudgetIsJudgedAndNeverPasses(t *testing.T) {
	u := newUser(t, quickCart(t))
	model := fakemodel.Start(t, readCart, readCart, rightEdit)
	r := u.ask(model, "--plan", "single", "--max-turns", "3").exits(1).result()
	assert.Contains(t, model.Requests()[1].Last(), "Your budget is nearly spent")
	assert.Equal(t, contracts.Partial, r.Outcome)
	assert.Contains(t, r.Detail, "it never said that the goal is met")
	assert.Contains(t, u.pawl(0, "diff", r.ID).stdout.String(), "total >= freeShippingFrom")
}
