package speed

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// With this much work, a sample's checks take between one and five seconds, or more than half a minute.
const (
	shortWork = 20
	longWork  = 1200
)

// contest has one sample checked by hand and judged by Pawl. Each side has a home of its own, and so its own caches.
type contest struct {
	sample
	person, pawl       rig
	checkout, judgedIn string
	original           fixture.Files
	revision           int
}

func newContest(b *testing.B, s sample) *contest {
	b.Helper()
	c := &contest{sample: s, checkout: b.TempDir(), judgedIn: b.TempDir()}
	c.person = newRig(b).with(fixture.OnlineEnv()...)
	c.pawl = newRig(b).with(fixture.OnlineEnv()...)
	c.setWork(shortWork)
	return c
}

func (c *contest) setWork(work int) {
	c.original = c.base(work)
	fixture.Write(c.person, c.checkout, c.original)
	fixture.Write(c.pawl, c.judgedIn, c.original)
}

func (c *contest) nextFix() fixture.Files {
	c.revision++
	return c.fix(c.revision)
}

func (c *contest) installByHand() float64 {
	return seconds(func() { c.person.run(c.checkout, "sh", "-c", c.install) })
}

// checkByHand returns the seconds that the checks take on a new fix.
func (c *contest) checkByHand() float64 {
	fixture.Write(c.person, c.checkout, c.nextFix())
	return seconds(func() { c.person.run(c.checkout, "sh", "-c", c.checks) })
}

// gate returns the seconds that Pawl takes to verify a new fix.
func (c *contest) gate() float64 {
	patch := filepath.Join(c.pawl.TempDir(), "patch")
	text := fixture.Patch(c.pawl, c.original, c.original.With(c.nextFix()))
	require.NoError(c.pawl, os.WriteFile(patch, []byte(text), 0o600))
	return c.pawl.goal(c.judgedIn, contracts.Verified, "gate", "--patch", patch, "--fresh")
}

// BenchmarkFix judges a fix with a new test in each language, first with every cache cold, and then warm.
func BenchmarkFix(b *testing.B) {
	for _, s := range samples {
		b.Run(s.language, func(b *testing.B) {
			c := newContest(b, s)
			coldByHand := c.installByHand() + c.checkByHand()
			c.pawl.ratio("cold/by-hand", c.gate(), coldByHand)
			t := rounds(c.checkByHand, c.gate)
			c.pawl.ratio("fix/checks", t[1], t[0])
		})
	}
}

// BenchmarkLongChecks does so once with slow tests. Those in Go keep every core busy, and those in Python one.
func BenchmarkLongChecks(b *testing.B) {
	for _, s := range []sample{goSample, pythonSample} {
		b.Run(s.language, func(b *testing.B) {
			c := newContest(b, s)
			// The short tests warm the caches.
			c.installByHand()
			c.checkByHand()
			c.gate()
			c.setWork(longWork)
			c.pawl.ratio("fix/checks", c.gate(), c.checkByHand())
		})
	}
}

// BenchmarkNewPath judges a Go project of two files, each time in a folder that neither side has seen.
func BenchmarkNewPath(b *testing.B) {
	tiny := goSample
	tiny.files = func(int) fixture.Files { return fixture.Files{"go.mod": "module sample\n\ngo 1.24\n"} }
	c := newContest(b, tiny)
	elsewhere := func(measure func() float64) func() float64 {
		return func() float64 {
			c.checkout = b.TempDir()
			c.judgedIn = b.TempDir()
			c.setWork(0)
			return measure()
		}
	}
	t := rounds(elsewhere(c.checkByHand), elsewhere(c.gate))
	c.pawl.ratio("new-path/checks", t[1], t[0])
}

// BenchmarkSecondSubmission has a model mend a failing test at its second try, and times the goal from that submission to its end.
func BenchmarkSecondSubmission(b *testing.B) {
	c := newContest(b, goSample)
	fixture.Write(b, c.judgedIn, c.newTest)
	write := func(divisor int) fakemodel.Turn {
		c.revision++
		return fakemodel.Call("write_file", "path", c.source, "content", c.halve(c.revision, divisor)[c.source])
	}
	secondSubmission := func() float64 {
		submitted := make(chan time.Time, 1)
		model := fakemodel.Start(b, write(4), submit, write(2), func(w http.ResponseWriter, request *http.Request) {
			submitted <- time.Now()
			submit(w, request)
		})
		c.pawl.goal(c.judgedIn, contracts.Verified, append([]string{"run", "make the tests pass", "--plan=single"}, model.Flags()...)...)
		return time.Since(<-submitted).Seconds()
	}
	t := rounds(c.checkByHand, secondSubmission)
	c.pawl.ratio("second/checks", t[1], t[0])
}

// BenchmarkSleepingCommand reports the share of a core that Pawl takes on a crowded machine while one check sleeps, and for one more.
func BenchmarkSleepingCommand(b *testing.B) {
	r := newRig(b)
	for range 500 {
		idle := exec.CommandContext(b.Context(), "sleep", "600")
		require.NoError(b, idle.Start())
		// The context ends the process, so the wait always fails.
		b.Cleanup(func() { _ = idle.Wait() })
	}
	processorTime := func(first, second string) float64 {
		const table = "[[check]]\nid = %q\nformat = \"exit\"\ncommand = %q\n"
		files := fixture.Files{"pawl.toml": fmt.Sprintf(table+table, "first", first, "second", second)}
		cmd := r.command(fixture.Dir(b, files), "pawl", "run", "--model=none", "wait")
		require.NoError(b, cmd.Run(), "%s", cmd.Stderr)
		return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	}
	// This run warms the caches.
	processorTime("true", "true")
	none := processorTime("true", "true")
	one := processorTime("sleep 30", "true")
	two := processorTime("sleep 30", "sleep 30")
	r.ratio("core/goal", one-none, 30)
	r.ratio("core/command", two-one, 30)
}
