package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/client"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAClustersGoalKeepsItsDraftAndGoesOnFromIt(t *testing.T) {
	slow(t)
	u := newUser(t, quickCart(t))
	shop, shopDir := remote(t, quickCart(t))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", "echo begun > notes.txt", "--max-rounds", "1", "--allow-git", shop)
	file := fixture.Dir(t, fixture.Files{"goal.json": fmt.Sprintf(`{"goal": "mend it", "workspace": {"git": %q}}`, shop)})
	first := decode[[]contracts.Result](u.pawl(1, "submit", "--wait", "--json", filepath.Join(file, "goal.json")))[0]

	assert.Contains(t, u.pawl(0, "show", first.ID).stdout.String(), "pawl continue "+first.ID+"  #", "the operator's limit is the most")
	draft := u.pawl(0, "diff", first.ID, "--draft")
	assert.Contains(t, draft.stdout.String(), "+begun")
	assert.Contains(t, draft.stderr.String(), "not accepted")

	// The repository moves on, and the operator takes another agent.
	fixture.Write(t, shopDir, fixture.Files{"later.txt": "later\n"})
	fixture.Commit(t, shopDir)
	c.kill("detector")
	c.serve([]string{"detector"}, "--agent", mender, "--allow-git", shop)
	second := u.pawl(0, "continue", first.ID, "--json").result()
	assert.Equal(t, first.Workspace.Commit, second.Workspace.Commit)
	assert.Equal(t, []string{"cart.go", "notes.txt"}, second.Files)

	goals, err := client.Connect(t.Context(), c.url, nats.UserInfo("client", password("client")))
	require.NoError(t, err)
	defer goals.Close()
	patch, err := goals.Draft(t.Context(), first)
	require.NoError(t, err)
	assert.Contains(t, string(patch), "+begun")
	_, err = goals.Attempt(t.Context(), first, 2)
	require.ErrorContains(t, err, "has no attempt 2")
	id, err := goals.Continue(t.Context(), first, "and be quick", contracts.Options{})
	require.NoError(t, err)
	third, err := goals.Wait(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, contracts.Verified, third.Outcome)
	assert.Equal(t, "mend it\n\nand be quick", third.Goal)
}
