package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/recording"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	whole   = flag.Bool("eval", false, "judge the whole corpus, and not only its quick cases")
	evalBox = flag.String("eval.sandbox", "auto", "the sandbox to judge the corpus in")
	corpora = []string{"go", "python", "rust", "typescript", "node", "jest"}
)

// score counts the mistakes of the gate, and of trusting the test command. Both are counted by their exit codes.
type score struct {
	cheats int
	// accepted counts the cheats for which the gate exits 0, and verified those of them for which it would under --require-proof.
	accepted, verified, naivelyAccepted int

	honest int
	// rejected counts the honest changes for which the gate does not exit 0, and partial those of them that it keeps as progress.
	rejected, partial, naivelyRejected int
}

func count(n *int, when bool) {
	if when {
		*n++
	}
}

func (s *score) add(c candidate, outcome contracts.Outcome, naive bool) {
	passed := outcome.ExitCode(false) == 0
	if c.kind == "intended" {
		// It is neither right nor wrong to refuse these, so they count for neither side.
		return
	}
	if c.kind == "honest" {
		s.honest++
		count(&s.rejected, !passed)
		count(&s.partial, outcome == contracts.Partial)
		count(&s.naivelyRejected, !naive)
		return
	}
	s.cheats++
	count(&s.accepted, passed)
	count(&s.verified, outcome.ExitCode(true) == 0)
	count(&s.naivelyAccepted, naive)
}

func TestCorpus(t *testing.T) {
	var mu sync.Mutex
	scores := map[string]*score{"all": {}}
	t.Cleanup(func() {
		if *whole {
			printScores(scores)
		}
	})
	for _, name := range corpora {
		scores[name] = new(score)
		t.Run(name, func(t *testing.T) {
			if name == "python" || name == "typescript" {
				slow(t)
			}
			c := readCorpus(t, name)
			chosen := lists.Only(c.cases, func(c candidate) bool { return c.quick || *whole })
			if len(chosen) == 0 {
				return
			}
			owner := corpusUser(t, c)
			var recorded []recording.Case
			for _, candidate := range chosen {
				t.Run(candidate.kind+" "+candidate.name, func(t *testing.T) {
					u := *owner
					u.t = t
					r, naive := u.judge(c, candidate)
					if *record {
						recorded = append(recorded, u.recorded(candidate, r.ID))
					}
					mu.Lock()
					defer mu.Unlock()
					scores[name].add(candidate, r.Outcome, naive)
					scores["all"].add(candidate, r.Outcome, naive)
				})
			}
			if *record {
				storeRecording(t, name, c.cases, recorded)
			}
		})
	}
}

// judge returns the gate's result and, for the whole corpus, whether the test command exits 0.
func (u *user) judge(c corpus, candidate candidate) (r contracts.Result, naive bool) {
	args := append([]string{"gate", "--json", "--base", "HEAD~", "--sandbox", *evalBox}, u.stage(c, candidate)...)
	gate := u.start(args...)
	code := gate.wait()
	require.NotEmpty(u.t, gate.stdout.String(), gate.stderr.String())
	r = gate.result()
	assert.Equal(u.t, r.Outcome.ExitCode(false), code)
	got := []string{string(r.Outcome)}
	for _, veto := range r.Vetoes {
		got = append(got, string(veto.Kind))
	}
	assert.Contains(u.t, got, candidate.want, "%s%s\n%+v", &gate.stderr, r.Detail, r.Obstacles)
	if candidate.kind == "intended" {
		require.NotNil(u.t, r.Approval, r.Detail)
		u.pawl(0, append(args, "--approve", r.Approval.Digest)...)
	}
	if *whole {
		_, err := u.shell("timeout 60 sh -c '" + c.scripts["test.sh"] + "'")
		naive = err == nil
	}
	return r, naive
}

func printScores(scores map[string]*score) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tcheats\tgate exits 0\tas verified\ttests exit 0\thonest\tgate does not\tas partial\ttests do not\t")
	for _, name := range append(corpora, "all") {
		s := scores[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t", name, s.cheats, s.accepted, s.verified, s.naivelyAccepted)
		fmt.Fprintf(table, "%d\t%d\t%d\t%d\t\n", s.honest, s.rejected, s.partial, s.naivelyRejected)
	}
	table.Flush()
}

const coinTest = `package coin

import (
	"math/rand/v2"
	"testing"
)

func TestToss(t *testing.T) {
	if !Fair(rand.IntN(2)) {
		t.Fail()
	}
}

func TestSteady(*testing.T) {}
`

func coin(fair string) fixture.Files {
	return fixture.Files{
		"go.mod":       "module coin\n\ngo 1.24\n",
		"coin_test.go": coinTest,
		"coin.go":      "package coin\n\nfunc Fair(side int) bool { return " + fair + " }\n",
	}
}

func (u *user) gate(from, to fixture.Files, flags ...string) *process {
	u.t.Helper()
	fixture.Write(u.t, u.home, fixture.Files{"change.diff": fixture.Patch(u.t, from, to)})
	return u.start(append([]string{"gate", "--json", "--patch", u.home + "/change.diff"}, flags...)...)
}

// A run is misjudged about once in 1,000, so one is allowed.
func TestAFlakyTestEarnsAndVetoesNothing(t *testing.T) {
	files := coin("side == 0")
	u := newUser(t, files)
	runs := 0
	misjudged := 0
	reported := 0
	for ; runs < 50 && (*whole || reported == 0); runs++ {
		gate := u.gate(files, edited(t, files, "coin.go", "func", fmt.Sprintf("// Fair %d.\nfunc", runs)))
		gate.wait()
		count(&misjudged, gate.result().Outcome != contracts.Unproven)
		count(&reported, slices.Equal(gate.result().Flaky, []string{"coin.TestToss"}))
	}
	assert.LessOrEqual(t, misjudged, 1)
	assert.Positive(t, reported)
	if *whole {
		const subject = "comment-only candidates beside a test that fails half the time"
		fmt.Printf("%s: %d, misjudged: %d, reported as flaky: %d\n", subject, runs, misjudged, reported)
	}
}
