package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/client"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// mender is an outside agent for quickCart.
const mender = "sed -i 's/total > free/total >= free/' cart.go"

func TestOneFileFansAGoalOutOverRepositories(t *testing.T) {
	slow(t)
	u := newUser(t, quickCart(t))
	shop, shopDir := remote(t, quickCart(t))
	fixture.Git(t, shopDir, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",library")
	fixture.Git(t, shopDir, "commit", "--quiet", "--message=a submodule")
	fine, _ := remote(t, mendedQuickCart(t))
	stranger, _ := remote(t, quickCart(t))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", mender, "--allow-git", shop+","+fine, "--allow-push", shop)
	nightly := fmt.Sprintf(`id: nightly
goal: mend it
workspaces:
- %s
- {git: '%s', ref: main}
- %s
- %s
`, shop, fine, stranger, u.dir)
	goals := fixture.Dir(t, fixture.Files{
		// This one is saved as an editor on Windows would save it.
		"goals.YML":  "\ufeff" + strings.ReplaceAll(nightly, "\n", "\r\n"),
		"push.jsonl": fmt.Sprintf(`{"id": "pushes", "goal": "mend it", "workspace": {"git": %q}, "push": "pawl/mended"}`+"\n", shop),
		"clash.json": `[{"id": "pushes", "goal": "something else"}]`,
		"typo.json":  `{"goal": "fine"} {"goal": "mend it", "acept": []}`,
	})
	results := decode[[]contracts.Result](u.pawl(3, "submit", "--wait", "--json", filepath.Join(goals, "goals.YML")))
	require.Len(t, results, 4)
	for i, want := range []contracts.Outcome{contracts.Verified, contracts.NoChange, contracts.Errored, contracts.Verified} {
		assert.Equal(t, want, results[i].Outcome, results[i].Detail)
	}
	assert.Contains(t, results[2].Detail, "not on the operator's allow-list")
	assert.Equal(t, fixture.Git(t, shopDir, "rev-parse", "HEAD"), results[0].Workspace.Commit+"\n")
	assert.Len(t, decode[[]contracts.Result](u.pawl(0, "list", "--json", "--batch", results[0].Batch, "--outcome", "verified")), 2)
	repeated := decode[[]contracts.Result](u.pawl(3, "submit", "--wait", "--json", filepath.Join(goals, "goals.YML")))
	assert.Equal(t, results, repeated, "a repeat starts nothing")

	assert.Contains(t, u.pawl(0, "submit", "--wait", filepath.Join(goals, "push.jsonl")).stdout.String(), "pushed to pawl/mended")
	assert.Equal(t, "M\tcart.go\n", fixture.Git(t, shopDir, "diff", "--name-status", "main", "pawl/mended"))
	assert.Contains(t, u.pawl(2, "submit", filepath.Join(goals, "clash.json")).stderr.String(), "belongs to another goal")
	assert.Contains(t, u.pawl(2, "submit", filepath.Join(goals, "typo.json")).stderr.String(), `goal 2: unknown field "acept"`)
	for i, refused := range [][2]string{
		{`{"path": "/etc"}`, "No service reads a path"},
		{`{"git": "ext::sh -c id"}`, "workspace.git: it must be like"},
		{`{"git": "` + shop + `/../002"}`, "workspace.git: it must be like"},
		{`{"git": "` + shop + `", "ref": "--upload-pack=id"}`, "workspace.ref"},
		{`{"git": "` + shop + `", "ref": "nowhere"}`, "nowhere"},
		{`{"git": "` + fine + `"}, "push": "new"`, "allow_push"},
		{`{"git": "` + shop + `"}, "push": "main"`, "already exists"},
	} {
		id := fmt.Sprint("refused-", i)
		assert.Contains(t, c.publish(id, `{"id": "`+id+`", "goal": "mend it", "workspace": `+refused[0]+`}`).Detail, refused[1])
	}
	requireTheGoClient(t, c, results[0].Signature.Key)

	c.kill("ledger")
	require.NoError(t, os.Remove(filepath.Join(u.home, "ledger", "serve", "ledger.db")))
	c.restart("ledger")
	c.members["ledger"].says("msg=serving")
	assert.Equal(t, results[0], u.pawl(0, "show", "--json", results[0].ID).result(), "the ledger is rebuilt")
	requireCollection(t, u, c.as("admin"), results[0])
	assert.False(t, c.publish("pushes", fixture.Read(t, goals)["push.jsonl"]).Removed.IsZero(), "a goal that was removed does not run again")
}

func requireTheGoClient(t *testing.T, c *cluster, key string) {
	t.Helper()
	goals, err := client.Connect(t.Context(), c.url, nats.UserInfo("client", password("client")))
	require.NoError(t, err)
	defer goals.Close()
	workspace, err := goals.Upload(t.Context(), c.dir)
	require.NoError(t, err)
	fixture.Write(t, c.dir, fixture.Files{"__pycache__/cart.pyc": "litter"})
	littered, err := goals.Upload(t.Context(), c.dir)
	require.NoError(t, err)
	assert.Equal(t, workspace.Snapshot.Tree, littered.Snapshot.Tree, "an upload leaves litter out")
	id, err := goals.Submit(t.Context(), contracts.Submission{Goal: "mend it", Workspace: workspace})
	require.NoError(t, err)
	r, err := goals.Wait(t.Context(), id)
	require.NoError(t, err)
	patch, err := goals.Patch(t.Context(), r)
	require.NoError(t, err)
	assert.Contains(t, string(patch), "total >= free")
	require.NoError(t, client.Verify(r, key))
	r.Delivered = r.Workspace.Snapshot
	require.ErrorContains(t, client.Verify(r, key), "does not hold")
	requireResponsesToBeHeard(t, goals, workspace)
}

// requireResponsesToBeHeard has the Go client respond to a plan that waits for approval, wrongly and then rightly.
func requireResponsesToBeHeard(t *testing.T, goals *client.Client, workspace contracts.Workspace) {
	t.Helper()
	const step = `{"id": "hall", "title": "Book a hall", "data": {"task": "Venue"}, "refs": [{"source": "request", "quote": "hall"}]}`
	id, err := goals.Submit(t.Context(), contracts.Submission{
		Goal:      "Book a hall",
		Workspace: workspace,
		PlanFile:  `{"steps": [` + step + `]}`,
		Options:   contracts.Options{Domain: "task-ops", Review: true},
	})
	require.NoError(t, err)
	var question *contracts.Question
	for r, err := range goals.Follow(t.Context(), id) {
		require.NoError(t, err)
		require.Zero(t, r.Ended, r.Detail)
		question = r.Question
		if question != nil {
			break
		}
	}
	response := contracts.Response{Goal: id, Question: question.ID, Digest: "sha256:0", Choice: contracts.Approve}
	require.ErrorContains(t, goals.Respond(t.Context(), response), "no longer open")
	response.Digest = question.Digest
	require.NoError(t, goals.Respond(t.Context(), response))
}

func TestABatchSharesItsCostLimit(t *testing.T) {
	u := newUser(t, quickCart(t).With(fixture.Files{"goals.yaml": "goal: mend it\n---\ngoal: mend it\nmax_cost: 0.000001\n"}))
	u.configure("[prices]\n\"openai-compatible/scripted\" = {input = 1, output = 1}\n")
	model := fakemodel.Start(t, rightEdit, submit)
	results := decode[[]contracts.Result](u.pawl(1, append(model.Flags(), "submit", "--wait", "--json", "--max-cost=3", "goals.yaml")...))
	assert.Equal(t, []any{contracts.Verified, contracts.ReasonBudget}, []any{results[0].Outcome, results[1].Reason})
	spec, err := blob.GetJSON[contracts.Spec](t.Context(), blob.InDir(filepath.Join(u.state(), "blobs")), results[0].Spec)
	require.NoError(t, err)
	assert.InDelta(t, 1.5, spec.Options.MaxCost, 0)
}

func TestALargeBatchDoesNotStarveALaterGoal(t *testing.T) {
	slow(t)
	const size = 60
	u := newUser(t, edited(t, quickCart(t), "pawl.toml", "! grep", "sleep 1; ! grep"))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", mender)
	fixture.Write(t, u.home, fixture.Files{"goals.jsonl": strings.Repeat(`{"goal": "mend it"}`+"\n", size)})
	assert.Len(t, strings.Fields(u.pawl(0, "submit", filepath.Join(u.home, "goals.jsonl")).stdout.String()), size)
	u.pawl(0, "run", "the later goal")
	assert.Less(t, len(decode[[]contracts.Result](u.pawl(0, "list", "--json", "--outcome=verified"))), size/2)
}
