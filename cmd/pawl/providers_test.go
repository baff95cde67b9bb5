package main

import (
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/vendormock"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// answerProject has a check that takes no time, for the tests that are not about checks.
func answerProject() fixture.Files {
	return fixture.Files{
		"answer.txt": "41\n",
		"pawl.toml":  "[[check]]\nid = \"answer\"\ncommand = \"! grep -v 42 answer.txt\"\nformat = \"lines\"\npattern = '(?P<message>.+)'\n",
	}
}

var (
	reads   = vendormock.Call("read_file", `{"path":"answer.txt"}`)
	mends   = vendormock.Call("write_file", `{"path":"answer.txt","content":"42\n"}`)
	submits = vendormock.Call("submit", `{"summary":"done"}`)
)

// vendor is a user with a key for a mock of one format.
type vendor struct {
	*user
	format vendormock.Format
}

func eachFormat(t *testing.T, files fixture.Files, test func(*testing.T, vendor)) {
	t.Parallel()
	for _, format := range vendormock.Formats() {
		t.Run(format.Name, func(t *testing.T) {
			u := newUser(t, files)
			u.env = append(u.env, format.KeyVariable+"="+vendormock.Key)
			test(t, vendor{u, format})
		})
	}
}

func (v vendor) run(server *vendormock.Server, flags ...string) *process {
	args := []string{"run", "--json", "find the answer", "--plan=single", "--model", v.format.Provider + "/m", "--base-url", server.URL}
	return v.start(append(args, flags...)...)
}

func TestAProviderThatStumbles(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		partial := vendormock.Step{Tool: "write_file", Arguments: `{"path":"partial","content":""}`, Breaks: true}
		inTwoSeconds := func() string { return time.Now().Add(3 * time.Second).UTC().Format(http.TimeFormat) }
		server := vendormock.Start(t, v.format, 0,
			vendormock.Step{Status: 429, RetryAfter: func() string { return "2" }},
			vendormock.Step{Status: 429, RetryAfter: inTwoSeconds},
			reads,
			vendormock.Step{Status: 529},
			vendormock.Step{Status: 529},
			partial,
			vendormock.Call("write_file", `{"path":"cut","content":"in mid-str`),
			vendormock.Step{Text: "Done. All the tests pass."},
			vendormock.Step{},
			mends,
			submits,
		)
		run := v.run(server, "--temperature=0").exits(0)
		r := run.result()
		assert.Contains(t, run.stderr.String(), "no call: Done. All the tests pass.")
		assert.Equal(t, []string{"answer.txt"}, r.Files, "neither the broken turn nor the cut-off call was run")
		assert.Equal(t, 6, r.Usage.ModelCalls)
		assert.Greater(t, r.Usage.InputTokens, int64(600), "the broken turn is paid for")
		assert.GreaterOrEqual(t, r.Usage.CachedTokens, int64(360))

		requests := server.Requests()
		assert.Equal(t, new(0.0), requests[0].Temperature)
		for i := range 2 {
			assert.GreaterOrEqual(t, requests[i+1].Time.Sub(requests[i].Time), 2*time.Second)
		}
		assert.Contains(t, requests[7].Last(), "The call was not run")
		assert.Contains(t, requests[8].Last(), "called no tool")
		assert.Contains(t, requests[9].Last(), "called no tool")
		for i, request := range requests[1:] {
			assert.Equal(t, requests[i].Head, request.Head)
			assert.Equal(t, requests[i].Messages, request.Messages[:len(requests[i].Messages)], "each request extends the one before, byte for byte")
		}
	})
}

// The mocks refuse a call without exactly one result, and reasoning that does not come back as it was sent.
func TestAProviderAfterACrash(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		server := vendormock.Start(t, v.format, 0, reads, vendormock.Call("run", `{"command":"sleep 3"}`), mends, submits)
		run := v.run(server)
		run.says("2 model calls")
		require.NoError(t, run.Process.Signal(syscall.SIGKILL))
		run.wait()
		keyless := *v.user
		keyless.env = v.env[:len(v.env)-1]
		if v.format.KeyVariable != "PAWL_API_KEY" {
			assert.Regexp(t, v.format.KeyVariable+".*The goal is kept", keyless.pawl(2, "resume", run.id()).stderr.String())
		}
		r := v.pawl(0, "resume", "--json", run.id()).result()
		assert.Equal(t, contracts.Usage{ModelCalls: 4, InputTokens: 400, OutputTokens: 40, CachedTokens: 240}, r.Usage)
		assert.NotEmpty(t, server.Requests()[3].Turns[len(server.Requests()[3].Turns)-2].Proof)
	})
}

func TestAProviderThatNeverGetsAnywhere(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		failing := slices.Repeat([]vendormock.Step{{Status: 500, RetryAfter: func() string { return "1" }}}, 4)
		away := vendormock.Step{Status: 503, RetryAfter: func() string { return "3600" }}
		server := vendormock.Start(t, v.format, 0, append(failing, vendormock.Step{Pings: true}, away)...)
		run := v.run(server, "--stall-timeout=2s", "--timeout=10m").exits(3)
		assert.Contains(t, run.stderr.String(), "made no progress for 2s", "the wait for the first outage is on view")
		assert.Equal(t, contracts.ReasonProvider, run.result().Reason)
		assert.Contains(t, run.result().Detail, "--timeout")

		unpriced := v.run(vendormock.Start(t, v.format, 0), "--max-cost=1").exits(2)
		assert.Contains(t, unpriced.stderr.String(), "the price of "+v.format.Provider+"/m is unknown")
	})
}

func TestAnOverflowingConversationIsCompacted(t *testing.T) {
	files := answerProject().With(fixture.Files{"long": strings.Repeat(strings.Repeat("x", 99)+"\n", 250)})
	eachFormat(t, files, func(t *testing.T, v vendor) {
		long := vendormock.Call("read_file", `{"path":"long"}`)
		wrongAnswer := vendormock.Call("write_file", `{"path":"answer.txt","content":"43\n"}`)
		server := vendormock.Start(t, v.format, 40<<10, wrongAnswer, submits, long, long, mends, submits)
		v.run(server).exits(0)
		requests := server.Requests()
		after := requests[len(requests)-2].Text()
		for _, kept := range []string{"find the answer", "Change the code, not what the tests demand", vendormock.Summary, "Rejected.", "  43"} {
			assert.Contains(t, after, kept)
		}
		assert.NotContains(t, after, "xxxx")

		r := v.run(vendormock.Start(t, v.format, 100)).exits(1).result()
		assert.Contains(t, r.Detail, "cannot be made shorter")
	})
}

func TestAModelThatFlipsOrWritesItsCalls(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		write := func(text string) vendormock.Step {
			call := `{"name": "write_file", "arguments": {"path": "answer.txt", "content": "` + text + `\n"}}`
			return vendormock.Step{Text: "```json\n" + call + "\n```"}
		}
		stronger := fakemodel.Start(t, fakemodel.Call("write_file", "path", "answer.txt", "content", "42"), submit)
		v.configure(fmt.Sprintf("[base_urls]\nollama = %q\n", stronger.URL))
		server := vendormock.Start(t, v.format, 0, write("40"), write("41"), write("40"), write("41"))
		v.run(server, "--text-tools", "--max-branches=1", "--escalate-model=ollama/big").exits(0)
		assert.Contains(t, stronger.Requests()[0].Last(), "back and forth")
		assert.Empty(t, stronger.Requests()[0].Header.Get("Authorization"), "no other provider's key goes there")
	})
}

func TestACallInTextIsTakenOnlyAloneAndOnlyIfAsked(t *testing.T) {
	const call = `{"name": "write_file", "arguments": {"path": "answer.txt", "content": "42"}}`
	u := newUser(t, answerProject().With(fixture.Files{"call.json": call}))
	u.ask(fakemodel.Start(t, fakemodel.Say(call), submit, giveUp)).exits(1)
	quoting := fakemodel.Start(t, fakemodel.Call("run", "command", "cat call.json"), fakemodel.Say("The file says "+call), submit, giveUp)
	u.ask(quoting, "--text-tools").exits(1)
	u.ask(fakemodel.Start(t, fakemodel.Say("<tool_call>["+call+"]</tool_call>"), submit), "--text-tools").exits(0)
}

func TestAFallbackGoesOnWithAnothersConversation(t *testing.T) {
	eachFormat(t, answerProject(), func(t *testing.T, v vendor) {
		refuse := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "{}", http.StatusPaymentRequired) }
		read := fakemodel.Call("read_file", "path", "answer.txt")
		first := fakemodel.Start(t, read, read, refuse)
		second := vendormock.Start(t, v.format, 0, mends, submits)
		v.configure(fmt.Sprintf(`[base_urls]
%[1]s = %[2]q
[prices."%[1]s/m"]
input = 10
output = 100
cache_read = 1
[prices."ollama/first"]
input = 0
output = 0
`, v.format.Provider, second.URL))
		fallback := "--fallback-model=" + v.format.Provider + "/m"
		r := v.pawl(0, "run", "--json", "go", "--model=ollama/first", "--base-url", first.URL, fallback, "--max-cost=1").result()
		assert.Len(t, first.Requests(), 3, "the fallback keeps the conversation")
		assert.InDelta(t, 2*(40*10+60*1+10*100)/1e6, r.Usage.Cost, 1e-9)
	})
}

func TestAKeyChoosesTheModel(t *testing.T) {
	u := newUser(t, answerProject())
	format := vendormock.Formats()[2]
	assert.Contains(t, u.pawl(2, "run", "go", "--model=groq/m").stderr.String(), "set GROQ_API_KEY")
	assert.Contains(t, u.pawl(2, "run", "go", "--model=ollama/m", "--fallback-model=openai-compatible/m").stderr.String(), "[base_urls]")
	server := vendormock.Start(t, format, 0, mends, submits)
	u.env = append(u.env, "OPENAI_API_KEY=not-this-one", "OPENAI_BASE_URL="+server.URL)
	u.env = append(u.env, "ANTHROPIC_API_KEY="+vendormock.Key, "ANTHROPIC_BASE_URL="+server.URL)
	assert.Equal(t, contracts.ReasonNeedsModel, u.pawl(1, "run", "--json", "go", "--model=none").result().Reason)
	assert.Regexp(t, `Using anthropic/\S+, because ANTHROPIC_API_KEY is set`, u.pawl(0, "run", "go").stderr.String())
	assert.NotContains(t, fmt.Sprint(fixture.Read(t, u.state())), vendormock.Key)
}

func TestEachDutyHasItsOwnModel(t *testing.T) {
	u := newUser(t, answerProject().With(fixture.Files{"Agents.md": "\ufeffUse tabs.\r\n"}))
	write := func(text string) fakemodel.Turn {
		return fakemodel.Call("write_file", "path", "answer.txt", "content", text)
	}
	actor := fakemodel.Start(t, write("42 by luck"), submit, write("42"), submit)
	planner := fakemodel.Start(t, fakemodel.Say("Count again."))
	objects := vendormock.Call("object", `{"reason":"it is a guess"}`)
	judge := vendormock.Start(t, vendormock.Formats()[0], 0, objects, vendormock.Step{Text: "Fine."}, vendormock.Call("no_objection", `{}`))
	u.env = append(u.env, "OPENAI_API_KEY="+vendormock.Key, "OPENAI_BASE_URL="+judge.URL)
	u.configure(fmt.Sprintf("plan_model = \"ollama/p\"\n[base_urls]\nollama = %q\n", planner.URL))
	r := u.ask(actor, "--adjudicate-model=openai/judge").exits(0).result()
	assert.Equal(t, 9, r.Usage.ModelCalls, "the choice of targets, the approach, four turns and three of the adjudicator's")
	assert.Contains(t, planner.Requests()[0].Last(), ">\nUse tabs.\n</data-")
	assert.Contains(t, actor.Requests()[0].Last(), "Count again.")
	assert.Contains(t, actor.Requests()[2].Last(), "objection: the change: it is a guess")
	assert.Contains(t, judge.Requests()[0].Last(), "+42 by luck")
}

func TestStorageGrowsLinearlyWithAConversation(t *testing.T) {
	slow(t)
	const turns, each = 150, 4 << 10
	u := newUser(t, answerProject())
	var script []fakemodel.Turn
	for i := range turns {
		script = append(script, fakemodel.Raw("absent", fmt.Sprintf(`{"cut off":"%d%s`, i, strings.Repeat("x", each))))
	}
	u.ask(fakemodel.Start(t, append(script, giveUp)...), "--max-turns=200", "--max-tokens=100000000").exits(1)
	var stored int64
	require.NoError(t, filepath.WalkDir(u.state(), func(_ string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && info.Mode().IsRegular() {
			stored += info.Size()
		}
		return err
	}))
	assert.Less(t, stored, int64(8*turns*each), "a copy of the conversation for each turn would take 75 times its size")
}
