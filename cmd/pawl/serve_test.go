package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/fixture"
	"github.com/pawl-dev/pawl/internal/scripted"
	"github.com/pawl-dev/pawl/internal/stack"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (u *user) useBus(addressFile string) {
	u.t.Helper()
	url, err := os.ReadFile(addressFile)
	require.NoError(u.t, err)
	u.env = append(u.env, "PAWL_NATS_URL="+string(url))
}

func get(t *testing.T, url string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode)
	return string(body)
}

func TestSixProcessesMeetOnOneBus(t *testing.T) {
	u := newUser(t, quickCart(t))
	dir := t.TempDir()
	server, err := embedded.Hold(dir)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	require.NoError(t, server.Advertise())
	u.useBus(embedded.AddressFile(dir))
	model := scripted.Start(t, rightEdit, submit)
	var services []*process
	for _, name := range stack.All() {
		operator := *u
		operator.dir, operator.env = "/", append(slices.Clip(u.env), "PAWL_HOME="+t.TempDir())
		if name != "verifier" {
			operator.env = append(operator.env, "XDG_CACHE_HOME="+t.TempDir())
		}
		service := operator.start(append(model.Flags(), "serve", name)...)
		service.says("msg=serving")
		services = append(services, service)
	}

	r := u.pawl(0, "run", "--json", "--apply", "make the tests pass").result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, mendedQuickCart(t), fixture.Read(t, u.dir))
	assert.Equal(t, []contracts.Result{r}, decode[[]contracts.Result](u.pawl(0, "list", "--json")))
	u.pawl(0, "ledger", "verify")

	for _, flag := range []string{"--sandbox=none", "--base-url=http://127.0.0.1:1/v1", "--max-turns=1999"} {
		assert.Equal(t, contracts.ReasonInvalidGoal, u.pawl(3, "run", "--json", flag, "fix").result().Reason, "a client cannot loosen %s", flag)
	}
	for _, service := range services {
		require.NoError(t, service.Process.Signal(syscall.SIGTERM))
		service.exits(0)
	}
}

func TestServeAllAnswersAPlainClient(t *testing.T) {
	u := newUser(t, nil)
	serve := u.start("serve", "all", "--listen", "127.0.0.1:0")
	serve.says("msg=serving")
	url, err := os.ReadFile(serve.says("file="))
	require.NoError(t, err)
	conn, err := bus.Dial(string(url))
	require.NoError(t, err)
	defer conn.Close()
	results, err := conn.SubscribeSync("pawl.results.nightly-42")
	require.NoError(t, err)

	var answers [2]contracts.Result
	for i := range answers {
		require.NoError(t, conn.Publish("pawl.goals.submit", []byte(`{"id": "nightly-42", "gaol": "make the tests pass"}`)))
		m, err := results.NextMsg(time.Minute)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(m.Data, &answers[i]))
	}
	assert.Equal(t, contracts.ReasonInvalidGoal, answers[0].Reason)
	assert.Contains(t, answers[0].Detail, `"gaol"`)
	assert.Equal(t, answers[0], answers[1], "the same goal again starts nothing")

	site := "http://" + serve.says("address=")
	assert.Equal(t, "alive\nready\n", get(t, site+"/healthz")+get(t, site+"/readyz"))
	assert.Contains(t, get(t, site+"/metrics"), `pawl_handler_execution_time_seconds_count{handler_name="detector pawl.goals.submit",success="true"}`)
	assert.Contains(t, u.pawl(3, "serve", "all").stderr.String(), "locked by another process")
}
