package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

type ticketInput struct {
	Title string `json:"title"`
}

// tracker is an MCP server with one tool, which answers as it is told.
func tracker(answer func(ticketInput) string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "tracker"}, nil)
	fileTicket := func(_ context.Context, _ *mcp.CallToolRequest, in ticketInput) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(in)}}}, nil, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "file.ticket", Description: "Open a ticket."}, fileTicket)
	return server
}

// serveTracker is the tests' binary under the name tracker.
func serveTracker() {
	server := tracker(func(in ticketInput) string { return in.Title + " for " + os.Getenv("TEAM") + os.Getenv("WITHHELD") })
	if server.Run(context.Background(), &mcp.StdioTransport{}) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

var fileTicket = fakemodel.Call("use_tool", "name", "tracker_file_ticket", "arguments", ticketInput{"wrong answer"})

func TestAServersToolsAreGovernedLikeAnyOther(t *testing.T) {
	u := newUser(t, answerProject())
	self, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(self, filepath.Join(u.home, "tracker")))
	u.env = append(u.env, "TEAM=red", "WITHHELD=secret")
	config := fmt.Sprintf("[[mcp]]\nname = \"tracker\"\ncommand = [%q]\nenv = [\"TEAM\"]\n", filepath.Join(u.home, "tracker"))
	const policy = `def check_tool(name, args):
    return deny("be polite") if args.get("title") == "rude" else allow()
`
	u.configure(config)
	fixture.Write(t, u.home, fixture.Files{".config/pawl/policies/a.star": policy})
	model := fakemodel.Start(t, fakemodel.Call("tool_search", "query", "open tickets"), fakemodel.Call("tracker_file_ticket", "title", 7),
		fakemodel.Call("tracker_file_ticket", "title", "rude"), fileTicket, giveUp)
	u.pawl(1, "approve", u.ask(model).exits(4).result().ID)
	for i, want := range []string{"tracker_file_ticket: Open a ticket.", "the arguments do not fit", "be polite"} {
		assert.Contains(t, model.Requests()[i+1].Last(), want)
	}
	assert.Equal(t, "wrong answer for red", model.Requests()[4].Last())
}

func TestAnOutsideEffectWhoseResultWasLostIsNotRepeated(t *testing.T) {
	u := newUser(t, answerProject())
	var calls atomic.Int32
	reached := make(chan struct{})
	release := make(chan struct{})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server {
		return tracker(func(ticketInput) string {
			if calls.Add(1) == 1 {
				close(reached)
				<-release
			}
			return "filed"
		})
	}, nil)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	u.configure(fmt.Sprintf("[[mcp]]\nname = \"tracker\"\nurl = %q\nallow = [\"file.ticket\"]\n", server.URL))
	run := u.ask(fakemodel.Start(t, fileTicket, giveUp))
	id := run.id()
	<-reached
	require.NoError(t, run.Process.Signal(syscall.SIGKILL))
	run.wait()
	close(release)
	assert.Contains(t, u.pawl(4, "resume", "--json", id).result().Question.Text, "Outcome unknown")
	assert.EqualValues(t, 1, calls.Load())
	u.pawl(1, "approve", id)
	assert.EqualValues(t, 2, calls.Load())
}

func TestAnotherAgentCallsTheGate(t *testing.T) {
	files := answerProject()
	u := newUser(t, files)
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self, "mcp")
	u.env = append(u.env, "PAWL_AGENT=echo 42 > answer.txt")
	cmd.Args[0] = "pawl"
	cmd.Dir = u.dir
	cmd.Env = u.env
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(t, err)
	defer session.Close()
	call := func(tool, argument, value string) (r contracts.Result, text string, failed bool) {
		answer, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: map[string]string{argument: value}})
		require.NoError(t, err)
		text = answer.Content[0].(*mcp.TextContent).Text
		_ = json.Unmarshal([]byte(text), &r) // not every answer is a result
		return r, text, answer.IsError
	}
	r, _, failed := call("gate", "patch", fixture.Patch(t, files, files.With(fixture.Files{"answer.txt": "40\n"})))
	assert.Equal(t, contracts.Rejected, r.Outcome)
	assert.False(t, failed)
	r, _, _ = call("submit_goal", "goal", "--apply")
	assert.Equal(t, contracts.Verified, r.Outcome)
	_, text, _ := call("diff", "id", r.ID)
	assert.Contains(t, text, "+42")
	_, text, failed = call("show", "id", "nothing")
	assert.True(t, failed)
	assert.Contains(t, text, "there is no goal")
	assert.Equal(t, files, fixture.Read(t, u.dir))
}
