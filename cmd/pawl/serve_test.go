package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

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

// traces collects the spans that are sent to it, as a service's name and a span's under their trace.
type traces struct {
	sync.Mutex
	spans map[string][]span
}

type span struct{ service, name, id, parent string }

func (c *traces) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var sent tracepb.TracesData
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &sent) != nil {
		return
	}
	c.Lock()
	defer c.Unlock()
	for _, resource := range sent.GetResourceSpans() {
		attributes := resource.GetResource().GetAttributes()
		i := slices.IndexFunc(attributes, func(a *commonpb.KeyValue) bool { return a.GetKey() == "service.name" })
		service := attributes[i].GetValue().GetStringValue()
		for _, s := range resource.GetScopeSpans()[0].GetSpans() {
			id := hex.EncodeToString(s.GetTraceId())
			c.spans[id] = append(c.spans[id], span{service, s.GetName(), string(s.GetSpanId()), string(s.GetParentSpanId())})
		}
	}
}

func (c *traces) requireUnbroken(t *testing.T, trace string) {
	t.Helper()
	c.Lock()
	defer c.Unlock()
	found := map[string]bool{}
	roots := 0
	for _, s := range c.spans[trace] {
		found[s.service] = true
		found[s.name] = true
		found[s.id] = true
	}
	for _, s := range c.spans[trace] {
		if !found[s.parent] {
			roots++
		}
	}
	require.Equal(t, 1, roots)
	services := []string{"pawl-detector", "pawl-planner", "pawl-toolexec", "pawl-verifier", "pawl-scorer", "pawl-ledger"}
	for _, name := range append(services, "chat scripted", "execute_tool edit_file") {
		require.True(t, found[name], name)
	}
}

func TestSixProcessesMeetOnOneBus(t *testing.T) {
	u := newUser(t, quickCart(t))
	collected := &traces{spans: map[string][]span{}}
	collector := httptest.NewServer(collected)
	t.Cleanup(collector.Close)
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	c := newCluster(u, 1)
	c.serve(stack.All(), fakemodel.Start(t, rightEdit, submit).Flags()...)

	hidden := fixture.Dir(t, fixture.Files{"check.sh": "grep 'total >= ' cart.go"})
	r := u.pawl(0, "run", "--json", "--apply", "--hidden", hidden, "--accept", "sh check.sh", "make the tests pass").result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, mendedQuickCart(t), fixture.Read(t, u.dir))
	assert.Equal(t, []contracts.Result{r}, decode[[]contracts.Result](u.pawl(0, "list", "--json")))
	assert.Equal(t, r, u.pawl(0, "watch", "--json", r.ID).result())
	u.pawl(0, "ledger", "verify", "--key", r.Signature.Key)
	u.pawl(1, "ledger", "verify", "--key", strings.Repeat("0", 64))
	requireMetrics(t, c)
	requireConfinement(t, c, r)

	operatorsOwn := []string{"--sandbox=none", "--base-url=http://127.0.0.1:1/v1", "--max-turns=1999", "--agent=true", "--model=ollama/any"}
	for _, flag := range operatorsOwn {
		assert.Equal(t, contracts.ReasonInvalidGoal, u.pawl(3, "run", "--json", flag, "fix").result().Reason, "a client cannot choose %s", flag)
	}
	for _, name := range stack.All() {
		require.NoError(t, c.members[name].Process.Signal(syscall.SIGTERM))
		log := c.members[name].exits(0).stderr.String()
		assert.NotContains(t, log, "level=WARN")
		if name != "detector" {
			assert.Contains(t, log, "goal="+r.ID+" trace="+r.Trace)
		}
	}
	collected.requireUnbroken(t, r.Trace)
}

// requireMetrics also shows that each one that the alerts and Grafana use exists.
func requireMetrics(t *testing.T, c *cluster) {
	t.Helper()
	var all string
	for _, name := range stack.All() {
		require.Equal(t, "alive\nready\n", get(t, c.site(name)+"/healthz")+get(t, c.site(name)+"/readyz"))
		all += get(t, c.site(name)+"/metrics")
	}
	for _, sample := range []string{
		`pawl_goals_total{outcome="verified"} 1`,
		`pawl_verdicts_total{verdict="hard_pass"} 1`,
		`pawl_model_tokens_total{kind="input"} 200`,
		`pawl_queue_depth{queue="pawl.work.verify",served_by="verifier"} 0`,
		`pawl_check_duration_seconds_count{kind="acceptance"} 2`,
		"pawl_dead_letters_total 0",
	} {
		assert.Contains(t, all, "\n"+sample+"\n")
	}
	deploy := fixture.Read(t, "../../deploy")
	for _, name := range regexp.MustCompile(`pawl_\w+`).FindAllString(deploy["prometheus/alerts.yml"]+deploy["grafana/pawl.json"], -1) {
		assert.Regexp(t, "(?m)^"+name+"[{ ]", all)
	}
}

func requireConfinement(t *testing.T, c *cluster, r contracts.Result) {
	t.Helper()
	for _, name := range []string{"client", "toolexec"} {
		refusals := make(chan error, 1)
		conn := c.connect(name, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err })).Conn()
		for _, subject := range []string{
			"pawl.replies.verify." + r.ID,
			"pawl.replies.score." + r.ID,
			"pawl.replies.model." + r.ID,
			"pawl.events." + r.ID,
			"pawl.results." + r.ID,
			"pawl.goals.open",
			"pawl.work.push.x.1",
			"$JS.API.STREAM.PURGE.OBJ_PAWL_BLOBS",
			"$JS.API.STREAM.DELETE.PAWL_EVENTS",
			"$JS.API.STREAM.MSG.DELETE.PAWL_EVENTS",
			"$JS.API.STREAM.UPDATE.PAWL_EVENTS",
			"$JS.API.STREAM.CREATE.MIRROR",
			"$JS.API.STREAM.MSG.GET.OBJ_PAWL_HIDDEN",
			"$JS.API.DIRECT.GET.OBJ_PAWL_HIDDEN",
			"$JS.API.CONSUMER.CREATE.OBJ_PAWL_HIDDEN.mine",
			"$JS.API.STREAM.SNAPSHOT.OBJ_PAWL_HIDDEN",
			"$JS.API.CONSUMER.MSG.NEXT.PAWL_REQUESTS.verify_pawl-work-verify",
		} {
			require.NoError(t, conn.Publish(subject, []byte("{}")))
			require.ErrorIs(t, bustest.Receive(t, refusals), nats.ErrPermissionViolation, "%s on %s", name, subject)
		}
		for _, subject := range []string{"$O.PAWL_HIDDEN.>", "_INBOX.pawl.verifier.>", ">"} {
			_, err := conn.SubscribeSync(subject)
			require.NoError(t, err)
			require.ErrorIs(t, bustest.Receive(t, refusals), nats.ErrPermissionViolation, "%s on %s", name, subject)
		}
	}
	// Nor can a client have the services fetch the held-out tests for it, as a workspace.
	blobs, err := objectstore.Open(t.Context(), c.connect("client"))
	require.NoError(t, err)
	spec, err := blob.GetJSON[contracts.Spec](t.Context(), blobs, r.Spec)
	require.NoError(t, err)
	for i, packs := range [][]contracts.Digest{spec.Hidden.Packs, r.Workspace.Snapshot.Packs} {
		workspace := contracts.Workspace{Snapshot: &contracts.Snapshot{Tree: spec.Hidden.Tree, Packs: packs}}
		goal := contracts.Submission{ID: fmt.Sprint("peek-", i), Goal: "look", Accept: []string{"cat *; false"}, Workspace: workspace}
		assert.Equal(t, contracts.Errored, c.publish(goal.ID, string(contracts.JSONOf(goal))).Outcome)
	}
	assert.Contains(t, c.pawl(3, "ledger", "gc", "--retention=0s").stderr.String(), "this NATS user may not do that")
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
	const handled = `pawl_handler_execution_time_seconds_count{handler_name="detector pawl.goals.submit",success="true"}`
	assert.Contains(t, get(t, site+"/metrics"), handled)
	assert.Contains(t, u.pawl(3, "serve", "all").stderr.String(), "locked by another process")
}
