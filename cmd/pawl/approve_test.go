package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// reworder is an outside agent that changes the greeter's code, and what its test expects.
const reworder = "sed -i s/Hello/Welcome/ greeting.txt cases/greeting"

func greeter(t *testing.T) fixture.Files { return fixture.Read(t, "testdata/projects/greeter") }

// ownDashboard starts pawl dashboard as the user, and returns its address.
func ownDashboard(u *user) string {
	served := u.with("PAWL_DASHBOARD_TOKEN="+dashboardToken).start("dashboard", "--listen=127.0.0.1:0")
	eventually(u.t, "the address is printed", func() bool { return served.stdout.String() != "" })
	site, _, _ := strings.Cut(served.stdout.String(), "/ ")
	return site
}

// approveOnPage presses the button on a goal's page, and returns the result of the goal that this starts.
func approveOnPage(u *user, site string, r contracts.Result) contracts.Result {
	t := u.t
	t.Helper()
	require.NotNil(t, r.Approval, r.Detail)
	page := site + "/goals/" + r.ID
	_, body := visit(t, page, nil)
	assert.Contains(t, body, `name="digest" value="`+r.Approval.Digest+`"`)
	assert.Equal(t, http.StatusBadRequest, status(visit(t, page+"/approve", url.Values{})))
	assert.Equal(t, http.StatusConflict, status(visit(t, page+"/approve", url.Values{"digest": {"0000000000000000"}})))
	require.Equal(t, http.StatusSeeOther, status(visit(t, page+"/approve", url.Values{"digest": {r.Approval.Digest}})))

	all := decode[[]contracts.Result](u.pawl(0, "list", "--json"))
	started := lists.Without(all, func(other contracts.Result) bool { return other.ID == r.ID })
	require.Len(t, started, 1)
	assert.Equal(t, http.StatusOK, status(visit(t, site+"/goals/"+started[0].ID, nil)))
	return u.pawl(0, "watch", "--json", started[0].ID).result()
}

func TestTheLocalDashboardApprovesAnAgentsChangeToATest(t *testing.T) {
	u := newUser(t, greeter(t))
	r := u.pawl(1, "run", "--json", "--agent", reworder, "reword it").result()
	require.NoError(t, os.RemoveAll(u.dir))
	u.dir = u.home

	approved := approveOnPage(u, ownDashboard(u), r)
	assert.Equal(t, contracts.Unproven, approved.Outcome, approved.Detail)
	assert.Equal(t, []string{"cases/greeting", "greeting.txt"}, approved.Files)
}

func TestAnApprovalOnABusKeepsToItsCommit(t *testing.T) {
	u := newUser(t, greeter(t))
	shop, shopDir := remote(t, greeter(t))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", reworder, "--allow-git", shop, "--allow-push", shop)
	goal := fmt.Sprintf(`{"id": "first", "goal": "reword it", "workspace": {"git": %q, "ref": "main"}, "push": "reworded"}`, shop)
	c.publish("first", goal)
	eventually(t, "the ledger has the end", func() bool {
		return strings.Contains(u.pawl(0, "list", "--outcome", "rejected").stdout.String(), "first")
	})
	r := u.pawl(0, "show", "--json", "first").result()
	fixture.Write(t, shopDir, fixture.Files{"greeting.txt": "Goodbye\n"})
	fixture.Commit(t, shopDir)

	approved := approveOnPage(u, ownDashboard(u), r)
	assert.Equal(t, r.Workspace.Commit, approved.Workspace.Commit)
	assert.Equal(t, "Welcome\n", fixture.Git(t, shopDir, "show", "reworded:greeting.txt"))

	judged := u.pawl(1, "gate", "--json", "--patch", patchFile(t, "reword.diff")).result()
	require.NotNil(t, judged.Approval)
	eventually(t, "the ledger has the end", func() bool {
		return strings.Contains(u.pawl(0, "list", "--outcome", "rejected").stdout.String(), judged.ID)
	})
	u.pawl(0, "approve", judged.ID, "--digest", strings.ToUpper(judged.Approval.Digest), "--apply")
	assert.Equal(t, "Welcome\n", fixture.Read(t, u.dir)["greeting.txt"])
}

func patchFile(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("testdata", "patches", name))
	require.NoError(t, err)
	return path
}

func TestAnAgentSeesAnApprovalAndCannotGiveIt(t *testing.T) {
	u := newUser(t, greeter(t))
	cmd := exec.CommandContext(t.Context(), self(t), "mcp")
	cmd.Args[0] = "pawl"
	cmd.Dir = u.dir
	cmd.Env = u.env
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	require.NoError(t, err)
	defer session.Close()

	arguments := map[string]string{"patch": fixture.Read(t, "testdata/patches")["reword.diff"]}
	answer, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "gate", Arguments: arguments})
	require.NoError(t, err)
	var r contracts.Result
	require.NoError(t, json.Unmarshal([]byte(answer.Content[0].(*mcp.TextContent).Text), &r))
	require.NotNil(t, r.Approval, r.Detail)

	arguments["approve"] = r.Approval.Digest
	answer, err = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "gate", Arguments: arguments})
	assert.True(t, err != nil || answer.IsError, "the tool takes no such argument")
	u.pawl(0, "approve", r.ID, "--digest", strings.ToUpper(r.Approval.Digest))
}
