package speed

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/client"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// stack is services as processes, on a bus.
type stack struct {
	rig
	goals *client.Client
	first *os.Process
}

func (r rig) serve(args ...string) *os.Process {
	r.Helper()
	log := filepath.Join(r.TempDir(), "log")
	file, err := os.Create(log)
	require.NoError(r, err)
	defer file.Close()
	cmd := r.command("/", append([]string{"pawl", "serve"}, args...)...)
	cmd.Stderr = file
	require.NoError(r, cmd.Start())
	// The end of the benchmark kills the process, so its error says nothing.
	r.Cleanup(func() { _ = cmd.Wait() })
	isServing := func() bool {
		said, _ := os.ReadFile(log)
		return bytes.Contains(said, []byte("msg=serving"))
	}
	require.Eventually(r, isServing, time.Minute, 10*time.Millisecond)
	return cmd.Process
}

// stack starts one process with its own bus and all the services, and so with one verifier.
func (r rig) stack(flags ...string) stack {
	r.Helper()
	home := r.TempDir()
	s := stack{first: r.with("PAWL_HOME=" + home).serve(append([]string{"all"}, flags...)...)}
	url, err := os.ReadFile(filepath.Join(home, "serve", "url"))
	require.NoError(r, err)
	s.rig = r.with("PAWL_NATS_URL=" + string(url))
	s.goals, err = client.Connect(r.Context(), string(url))
	require.NoError(r, err)
	r.Cleanup(s.goals.Close)
	return s
}

func (s stack) submit(n int, files fixture.Files) (ids []string) {
	s.Helper()
	workspace, err := s.goals.Upload(s.Context(), fixture.Dir(s, files))
	require.NoError(s, err)
	workspace.Path = ""
	for range n {
		id, err := s.goals.Submit(s.Context(), contracts.Submission{Goal: "check", Workspace: workspace})
		require.NoError(s, err)
		ids = append(ids, id)
	}
	return ids
}

// finish returns the seconds from the first submission to the last result.
func (s stack) finish(n int, files fixture.Files) float64 {
	s.Helper()
	return seconds(func() {
		for _, id := range s.submit(n, files) {
			result, err := s.goals.Wait(s.Context(), id)
			require.NoError(s, err)
			require.Equal(s, contracts.NoChange, result.Outcome, result.Detail)
		}
	})
}

// scale returns the seconds of the same work before more verifiers are started, and after.
func (s stack) scale(verifiers int, warm, work func() float64) (one, all float64) {
	warm()
	one = work()
	for range verifiers - 1 {
		s.serve("verifier")
	}
	warm()
	return one, work()
}

func BenchmarkEightVerifiers(b *testing.B) {
	s := newRig(b).stack()
	one, eight := s.scale(8, func() float64 { return s.finish(16, check("true")) }, func() float64 { return s.finish(32, check("sleep 10")) })
	s.ratio("one/eight", one, eight)
}

func BenchmarkFourVerifiersOnOneSuite(b *testing.B) {
	s := newRig(b).stack()
	suite := func(wait string) func() float64 {
		files := fixture.Files{"go.mod": "module waits\n\ngo 1.24\n", "pawl.toml": "shards = 8\n[env]\nWAIT = \"" + wait + "\"\n"}
		for i := range 16 {
			files[fmt.Sprintf("p%d/wait_test.go", i)] = "package p\n\nimport (\n\t\"os\"\n\t\"testing\"\n\t\"time\"\n)\n\n" +
				"func TestWait(*testing.T) {\n\twait, _ := time.ParseDuration(os.Getenv(\"WAIT\"))\n\ttime.Sleep(wait)\n}\n"
		}
		return func() float64 { return s.finish(1, files) }
	}
	one, four := s.scale(4, suite("0s"), suite("15s"))
	s.ratio("one/four", one, four)
}

func BenchmarkTenTimesTheGoalsAndRecords(b *testing.B) {
	var goals, audits []float64
	for _, n := range []int{100, 1000} {
		s := newRig(b).stack()
		goals = append(goals, s.finish(n, check("true")))
		audits = append(audits, rounds(func() float64 { return seconds(func() { s.run("/", "pawl", "ledger", "verify") }) })[0])
	}
	rig{B: b}.ratio("goals", goals[1], goals[0])
	rig{B: b}.ratio("records", audits[1], audits[0])
}

// Each goal has been measured, has had a model's turn, and waits for an answer.
func BenchmarkFiveHundredOpenGoals(b *testing.B) {
	s := newRig(b).stack(fakemodel.Start(b, fakemodel.Call("ask_user", "question", "Which way?")).Flags()...)
	for _, id := range s.submit(500, check("false")) {
		for result, err := range s.goals.Follow(b.Context(), id) {
			require.NoError(b, err)
			require.Zero(b, result.Ended, result.Detail)
			if result.Outcome == contracts.Waiting {
				break
			}
		}
	}
	b.ReportMetric(peak(s.first), "MiB")
}
