// Package deploy holds the stack's files, and their tests.
package deploy

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var compose = flag.String("compose", "", "single or cluster: run TestCompose, which needs Docker, the images and the nats command")

func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = env
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%v\n%s\n%s", argv, out, &stderr)
	return strings.TrimSpace(string(out))
}

func TestTheAlertsFire(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		fixture.Skip(t, "promtool", err)
	}
	run(t, "prometheus", nil, "promtool", "check", "config", "prometheus.yml")
	run(t, "prometheus", nil, "promtool", "test", "rules", "alerts_test.yml")

	// As recording rules, Grafana's queries are parsed too.
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(fixture.Read(t, "grafana")["pawl.json"]), &dashboard))
	rules := "groups:\n- name: panels\n  rules:\n"
	for i, panel := range dashboard.Panels {
		rules += fmt.Sprintf("  - {record: panel_%d, expr: %q}\n", i, strings.ReplaceAll(panel.Targets[0].Expr, "$__rate_interval", "1m"))
	}
	dir := fixture.Dir(t, fixture.Files{"rules.yml": rules})
	assert.Contains(t, run(t, dir, nil, "promtool", "check", "rules", "rules.yml"), "15 rules found")
}

// stack is a copy of this folder that is up, with credentials, ports and volumes of its own.
type stack struct {
	*testing.T
	dir  string
	env  []string
	argv []string
}

func (s stack) compose(args ...string) string {
	s.Helper()
	return run(s.T, s.dir, s.env, slices.Concat(s.argv, args)...)
}

func up(t *testing.T, repositories map[string]fixture.Files) stack {
	t.Helper()
	files := fixture.Read(t, ".")
	// The operator's keys and settings are no part of the test.
	maps.DeleteFunc(files, func(name, _ string) bool {
		return strings.HasSuffix(name, ".env") || strings.HasPrefix(name, "config/")
	})
	dir := fixture.Dir(t, files.With(fixture.Files{
		"config/config.toml": `allow_git = ["file:///etc/pawl/git/*"]`,
		"config/gitconfig":   "[safe]\ndirectory = *\n",
		"detector.env":       "GIT_CONFIG_GLOBAL=/etc/pawl/gitconfig\n",
	}))
	s := stack{T: t, argv: []string{"docker", "compose", "--project-name=pawl-test", "--file=compose.yaml"}, dir: dir}
	for name, files := range repositories {
		fixture.Write(t, filepath.Join(s.dir, "config", "git", name), files)
		fixture.Commit(t, filepath.Join(s.dir, "config", "git", name))
	}
	if *compose == "cluster" {
		s.argv = append(s.argv, "--file=compose.cluster.yaml")
	}
	s.env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PAWL_") || strings.HasPrefix(variable, "NATS_")
	})
	for _, name := range []string{"NATS_PORT", "NATS_PORT_2", "NATS_PORT_3", "DASHBOARD_PORT", "PROMETHEUS_PORT", "JAEGER_PORT"} {
		s.env = append(s.env, "PAWL_"+name+"=0")
	}
	run(t, s.dir, s.env, "./credentials")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.compose("logs", "--tail=15"))
		}
		s.compose("down", "--volumes")
	})
	s.compose("up", "--detach", "--wait")
	return s
}

// nats runs the stock command line as the client.
func (s stack) nats(args ...string) string {
	s.Helper()
	client := []string{"sh", "-c", `. ./client.env; NATS_URL=$0 exec nats --no-context "$@"`, s.compose("port", "nats", "4222")}
	return run(s.T, s.dir, s.env, append(client, args...)...)
}

func (s stack) publish(id, repository string) {
	s.Helper()
	goal := fmt.Sprintf(`{"id": %q, "goal": "make the checks pass", "workspace": {"git": "file:///etc/pawl/git/%s"}}`, id, repository)
	s.nats("publish", "pawl.goals.submit", goal)
}

func (s stack) result(id string) contracts.Result {
	s.Helper()
	for range 300 {
		var answer contracts.Answer
		require.NoError(s, json.Unmarshal([]byte(s.nats("request", "--raw", "pawl.ledger.query", `{"prefix": "`+id+`"}`)), &answer))
		if len(answer.Results) == 1 && !answer.Results[0].Ended.IsZero() {
			return answer.Results[0]
		}
		time.Sleep(2 * time.Second)
	}
	require.FailNow(s, "it has not ended", id)
	return contracts.Result{}
}

// eventually asks a service's API until its answer has a pattern as often as wanted, in different forms.
func (s stack) eventually(service, port, path, pattern string, want int) {
	s.Helper()
	address := "http://" + s.compose("port", service, port) + path
	require.EventuallyWithT(s, func(c *assert.CollectT) {
		request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, address, nil)
		require.NoError(c, err)
		response, err := http.DefaultClient.Do(request)
		require.NoError(c, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(c, err)
		assert.Len(c, lists.SortedSet(regexp.MustCompile(pattern).FindAllString(string(body), -1)), want)
	}, time.Minute, time.Second, address)
}

// slowCheck takes long enough for goals to spread over the verifiers, and needs every toolchain of their image.
const slowCheck = `[[check]]
id = "slow"
command = "sleep 3; go version && cargo clippy --version && npm --version && python3 -m ensurepip --version"
format = "exit"
`

// nosyCheck passes if curl runs, and finds no way to the address that the test puts in a file.
const nosyCheck = `[[check]]
id = "nosy"
format = "exit"
command = 'curl --version && ! curl -sS -m 5 "$(cat address)" && ! curl -sS -m 5 http://prometheus:9090/-/ready'
`

// showsNoWayToPrometheus has a check call an address that its verifier can reach.
func (s stack) showsNoWayToPrometheus() {
	s.Helper()
	address := "http://" + strings.Fields(s.compose("exec", "verifier", "getent", "hosts", "prometheus"))[0] + ":9090/-/ready"
	require.Contains(s, s.compose("exec", "verifier", "curl", "-fsS", address), "Ready")
	repository := filepath.Join(s.dir, "config", "git", "nosy")
	fixture.Write(s, repository, fixture.Files{"address": address})
	fixture.Commit(s, repository)
	s.publish("nosy", "nosy")
	r := s.result("nosy")
	require.Equal(s, contracts.Counts{Passed: 1}, r.Tests.Before, r.Detail)
}

func TestCompose(t *testing.T) {
	if *compose == "" {
		t.Skip("make test-compose runs it")
	}
	s := up(t, map[string]fixture.Files{
		"untidy": fixture.Read(t, "../examples/untidy"),
		"slow":   {"pawl.toml": slowCheck},
		"nosy":   {"pawl.toml": nosyCheck},
	})
	s.publish("first", "untidy")
	first := s.result("first")
	require.Equal(t, contracts.Verified, first.Outcome, first.Detail)
	t.Logf("verified in %s, under %s", first.Ended.Sub(first.Started), first.Sandbox)
	s.eventually("jaeger", "16686", "/api/traces/"+first.Trace, `"serviceName":"pawl-\w+"`, 6)
	s.eventually("jaeger", "16686", "/api/traces/"+first.Trace, `invalid parent span`, 0)

	s.showsNoWayToPrometheus()

	s.compose("up", "--detach", "--wait", "--scale", "verifier=3")
	const goals = 12
	for i := range goals {
		s.publish(fmt.Sprint("more-", i), "slow")
	}
	for i := range goals {
		r := s.result(fmt.Sprint("more-", i))
		require.Equal(t, contracts.NoChange, r.Outcome, "%s %v", r.Detail, r.Certificate)
	}
	checksRun := url.QueryEscape(`pawl_check_duration_seconds_count{service="verifier",kind="tests"} > 0`)
	s.eventually("prometheus", "9090", "/api/v1/query?query="+checksRun, `"instance":"[^"]+"`, 3)
	s.eventually("prometheus", "9090", "/api/v1/query?query="+url.QueryEscape("pawl_ready == 1"), `"service":"\w+"`, 6)
	key := s.compose("exec", "planner", "pawl", "ledger", "key")
	assert.Contains(t, s.compose("run", "--rm", "provision", "ledger", "verify", "--key", key), "goals: 14")
	assert.Equal(t, "10001", s.compose("exec", "verifier", "id", "-u"))
}
