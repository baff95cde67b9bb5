package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	party     = "Book a hall, then order lunch. Hire a band."
	partyPlan = `{"steps": [
		{"id": "hall", "data": {"task": "Venue"}, "refs": [{"source": "request", "quote": "Book a hall"}]},
		{"id": "lunch", "after": ["hall"], "data": {"task": "Food"}, "refs": [{"source": "request", "quote": "order lunch"}]},
		{"id": "band", "data": {"task": "Music"}, "refs": [{"source": "request", "quote": "Hire a band"}]}]}`
	veganPatch = `{"update": [{
		"id": "lunch", "title": "Order a vegan lunch", "after": ["hall"], "data": {"task": "Food"},
		"refs": [{"source": "event:e1", "quote": "vegan"}]}]}`
)

var vegan = fixture.Files{"event.yaml": "{id: e1, type: constraint_changed, note: All are vegan}"}

func partyModel(t *testing.T, wrongPlans ...string) *fakemodel.Model {
	return fakemodel.Cast(t,
		proposes("interpret", `{"title": "Party", "tasks": [{"title": "Venue", "refs": [{"source": "request", "quote": "Book a hall"}]}]}`),
		proposes("propose_plan", append(wrongPlans, partyPlan)...), proposes("assess", `{"replan": true, "affected": ["lunch"]}`),
		proposes("propose_patch", `{"remove": ["band"]}`, veganPatch),
	)
}

func (u *user) plans(model *fakemodel.Model, flags ...string) (id string) {
	u.t.Helper()
	return u.pawl(4, slices.Concat([]string{"run", "--json", party}, model.Flags(), flags)...).result().ID
}

func states(r contracts.Result) (text string) {
	for _, step := range r.World.Steps {
		text += step.ID + ":" + string(step.State) + " "
	}
	return strings.TrimSpace(text)
}

func TestARequestBecomesAPlanThatKeepsUp(t *testing.T) {
	u := newUser(t, vegan.With(fixture.Files{"clash.json": `{"id": "e1", "type": "constraint_changed", "note": "other"}`}))
	wrong := func(old, replacement string) string { return strings.Replace(partyPlan, old, replacement, 1) }
	withCycle := wrong(`"id": "hall",`, `"id": "hall", "after": ["lunch"],`)
	model := partyModel(t, withCycle, wrong("Hire a band", "Hire a clown"), wrong(`"Music"`, "7"))
	id := u.plans(model, "--domain", "task-ops")
	assert.Regexp(t, `(?s)cycle: .*hall, lunch.*"Hire a clown" does not occur.*step band: its data does not fit`, told(model))
	assert.Contains(t, u.pawl(1, "step", id, "lunch", "done").stderr.String(), "blocked until these are finished: hall")
	assert.Equal(t, "hall:completed lunch:ready band:ready", states(u.pawl(0, "step", "--json", id, "hall", "done").result()))

	staying := u.start("event", "--stay", id, "event.yaml")
	eventually(t, "the patch is stored", func() bool { return u.pawl(0, "show", "--json", id).result().Question != nil })
	staying.kill()
	assert.Contains(t, told(model), "step band is not affected")
	stored := u.pawl(0, "event", "--json", id, "event.yaml").result().World
	assert.Equal(t, []string{"lunch"}, stored.Proposal.Patch.Touched())
	assert.Equal(t, []int{1, 1}, []int{stored.Version, len(stored.Observations)}, "an event that is repeated changes nothing")
	assert.Contains(t, u.pawl(1, "event", id, "clash.json").stderr.String(), "other content")

	world := u.pawl(4, "approve", "--json", id).result().World
	assert.Equal(t, "Order a vegan lunch", world.Steps[1].Title)
	assert.JSONEq(t, `{"notes": ["All are vegan"]}`, string(world.Facts))
	u.pawl(0, "step", id, "band", "skip")
	r := u.pawl(0, "step", "--json", id, "lunch", "done").result()
	assert.Equal(t, contracts.Unproven, r.Outcome)
	assert.Contains(t, r.Detail, "reported complete")
	u.pawl(0, "ledger", "verify")
}

func TestASuggestionCannotBeActivated(t *testing.T) {
	u := newUser(t, vegan)
	id := u.plans(partyModel(t), "--domain", "task-ops", "--replan", "suggest")
	assert.Contains(t, u.pawl(0, "event", id, "event.yaml").stdout.String(), "Order a vegan lunch")
	assert.Contains(t, u.pawl(1, "approve", id).stderr.String(), "cannot be activated")
	assert.Equal(t, 1, u.pawl(0, "show", "--json", id).result().World.Version)
}

func TestAPatchIsRefusedOnceTheDomainHasChanged(t *testing.T) {
	u := newUser(t, vegan)
	declare := func(version string) {
		fixture.Write(t, filepath.Join(u.home, ".config", "pawl", "domains", "parties"), fixture.Files{
			"domain.toml": `id = 'parties'
version = ` + version + `
barrier.not_claimed = 'people do it'
planning = {instructions = 'Plan it.', mode = 'confirm'}`,
		})
	}
	declare("1")
	id := u.plans(partyModel(t), "--domain", "parties")
	u.pawl(0, "event", id, "event.yaml")
	declare("2")
	assert.Contains(t, u.pawl(1, "approve", id).stderr.String(), "made under version 1 of the domain parties, which is now at version 2")
	declare("1")
	assert.Equal(t, 2, u.pawl(4, "approve", "--json", id).result().World.Version)
}

func TestAPlanOfYourOwnIsReviewedEditedAndTimed(t *testing.T) {
	u := newUser(t, example(t, "offsite"))
	run := []string{"run", "--json", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "--review", "Organise the offsite"}
	id := u.pawl(4, run...).result().ID
	printed := u.pawl(0, "plan", id).stdout.String()
	require.Contains(t, printed, "48h")
	fixture.Write(t, u.dir, fixture.Files{
		"plan.yaml":   strings.Replace(printed, "order lunch", "order caviar", 1),
		"edited.yaml": "\ufeff" + strings.NewReplacer("48h0m0s", "1s", "48h", "1s", "\n", "\r\n").Replace(printed),
	})
	assert.Contains(t, u.pawl(2, run...).stderr.String(), "does not occur in the source notes.md")
	assert.Contains(t, u.pawl(1, "approve", id, "--plan-file", "plan.yaml").stderr.String(), "does not occur in the source notes.md")
	u.pawl(4, "approve", id, "--plan-file", "edited.yaml")
	u.pawl(0, "step", id, "hall", "done")
	timed := u.pawl(0, "step", "--json", id, "invite", "done").result()
	require.Equal(t, "hall:completed lunch:ready invite:completed replies:active cards:blocked", states(timed))
	time.Sleep(time.Until(timed.Until))
	woken := u.pawl(0, "show", "--json", id).result()
	assert.Equal(t, "hall:completed lunch:ready invite:completed replies:completed cards:ready", states(woken))
}
