package main

import (
	"context"
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// mcpClient is another agent, which has started pawl mcp.
type mcpClient struct {
	*mcp.ClientSession
	t        *testing.T
	progress chan *mcp.ProgressNotificationParams
}

func (u *user) connectMCP(model *fakemodel.Model) *mcpClient {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), self(u.t), "mcp")
	cmd.Args[0] = "pawl"
	cmd.Dir = u.dir
	cmd.Env = u.with("PAWL_MODEL=openai-compatible/scripted", "PAWL_BASE_URL="+model.URL).env
	progress := make(chan *mcp.ProgressNotificationParams, 1000)
	options := &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { progress <- r.Params },
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, options).Connect(u.t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return &mcpClient{ClientSession: session, t: u.t, progress: progress}
}

// call returns the texts of a tool's answer, and whether that is an error.
func (c *mcpClient) call(tool string, arguments map[string]any) (texts []string, failed bool) {
	c.t.Helper()
	answer, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(c.t, err)
	for _, content := range answer.Content {
		texts = append(texts, content.(*mcp.TextContent).Text)
	}
	return texts, answer.IsError
}

func (c *mcpClient) result(tool string, arguments map[string]any) (r contracts.Result) {
	c.t.Helper()
	texts, failed := c.call(tool, arguments)
	require.False(c.t, failed, texts)
	require.NoError(c.t, json.Unmarshal([]byte(texts[0]), &r))
	return r
}

func TestAnMCPClientThatGivesUpOnACallDoesNotInterruptItsGoal(t *testing.T) {
	u := newUser(t, quickCart(t))
	heldEdit, pause := fakemodel.Paused(rightEdit)
	client := u.connectMCP(fakemodel.Start(t, readCart, heldEdit, submit))

	params := &mcp.CallToolParams{Name: "submit_goal", Arguments: map[string]any{"goal": "mend the cart", "wait_seconds": 600}}
	params.SetProgressToken("mine")
	ctx, giveUpWaiting := context.WithCancel(t.Context())
	abandoned := make(chan error)
	go func() {
		_, err := client.CallTool(ctx, params)
		abandoned <- err
	}()
	first := <-client.progress
	second := <-client.progress
	<-pause.Reached
	giveUpWaiting()
	require.ErrorIs(t, <-abandoned, context.Canceled)

	id := decode[[]contracts.Result](u.pawl(0, "list", "--json"))[0].ID
	assert.Equal(t, "mine", first.ProgressToken)
	assert.Contains(t, first.Message, "Goal "+id+" is running")
	assert.Greater(t, second.Progress, first.Progress)
	texts, _ := client.call("show", map[string]any{"id": id, "wait_seconds": 1})
	assert.Contains(t, texts[1], "is still running. Call show")

	pause.Release()
	r := client.result("show", map[string]any{"id": id, "wait_seconds": 600})
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, "done", r.Summary)
	texts, _ = client.call("show", map[string]any{"id": id})
	assert.Contains(t, texts[1], "The summary is the model's own words")
}

func TestAGoalOutlivesTheMCPServerThatStartedIt(t *testing.T) {
	u := newUser(t, quickCart(t))
	heldEdit, pause := fakemodel.Paused(rightEdit)
	model := fakemodel.Start(t, readCart, heldEdit, submit)
	client := u.connectMCP(model)
	r := client.result("submit_goal", map[string]any{"goal": "mend the cart", "wait_seconds": 0})
	assert.Equal(t, contracts.Running, r.Outcome)
	<-pause.Reached
	require.NoError(t, client.Close())
	assert.Contains(t, u.pawl(0, "show", r.ID).stdout.String(), "running (interrupted)")

	pause.Release()
	client = u.connectMCP(model)
	assert.Equal(t, contracts.Verified, client.result("show", map[string]any{"id": r.ID, "wait_seconds": 600}).Outcome)
}

func TestAnMCPClientCancelsOnlyItsOwnGoals(t *testing.T) {
	u := newUser(t, quickCart(t))
	heldEdit, pause := fakemodel.Paused(rightEdit)
	model := fakemodel.Start(t, readCart, wrongEdit, heldEdit)
	owner := u.connectMCP(model)
	texts, failed := owner.call("submit_goal", map[string]any{"goal": "mend the cart", "wait_seconds": -1})
	assert.True(t, failed)
	assert.Contains(t, texts[0], "wait_seconds: it must be from 0 to 3600")
	goal := map[string]any{"id": owner.result("submit_goal", map[string]any{"goal": "mend the cart", "wait_seconds": 0}).ID}
	<-pause.Reached

	texts, failed = u.connectMCP(model).call("cancel", goal)
	assert.True(t, failed)
	assert.Contains(t, texts[0], "this server has started no goal")
	assert.Equal(t, contracts.Cancelled, owner.result("cancel", goal).Outcome)

	texts, _ = owner.call("diff", map[string]any{"id": goal["id"], "draft": true})
	assert.Contains(t, texts[0], "total > 0")
	assert.Contains(t, texts[1], "not accepted")
}
