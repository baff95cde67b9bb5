// Package speed holds the benchmarks of make bench. Each runs the built program, and reports a ratio of times taken in the same run.
package speed

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	program = flag.String("pawl", "../../../bin/pawl", "the program to measure")
	project = flag.String("project", "", "a project for the gate's benchmarks (default: a generated one)")
	checks  = flag.String("checks", "", "the shell command that checks the project by hand, for BenchmarkCommit")
	mini    = flag.String("mini", "", "the program mini, of mini-swe-agent")
)

// rig is a home for Pawl, with no key and no setting of the user's.
type rig struct {
	*testing.B
	env []string
}

func newRig(b *testing.B) rig {
	b.Helper()
	r := rig{B: b, env: os.Environ()}
	home := b.TempDir()
	// Dependencies come from the user's own downloads.
	downloads := strings.TrimSpace(r.run(".", "go", "env", "GOMODCACHE"))
	fixture.Write(b, home, fixture.Files{".config/go/telemetry/mode": "off"})
	b.Cleanup(func() { require.NoError(b, disk.Remove(home)) })
	r.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GOMODCACHE=" + downloads, "GOPROXY=off", "GOFLAGS=-buildvcs=false"}
	// The time of a whole benchmark says nothing.
	b.ReportMetric(0, "ns/op")
	return r
}

func (r rig) with(env ...string) rig { return rig{r.B, slices.Concat(r.env, env)} }

func (r rig) command(dir string, argv ...string) *exec.Cmd {
	if argv[0] == "pawl" {
		// If this fails, running the program fails too.
		argv[0], _ = filepath.Abs(*program)
	}
	cmd := exec.CommandContext(r.Context(), argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = r.env
	cmd.Stderr = new(bytes.Buffer)
	return cmd
}

// run returns the output of a command that must succeed.
func (r rig) run(dir string, argv ...string) string {
	r.Helper()
	cmd := r.command(dir, argv...)
	out, err := cmd.Output()
	require.NoError(r, err, "%v\n%s\n%s", argv, out, cmd.Stderr)
	return string(out)
}

// goal returns the seconds that a command of Pawl's takes to come to an outcome.
func (r rig) goal(dir string, want contracts.Outcome, args ...string) float64 {
	r.Helper()
	return seconds(func() {
		var result contracts.Result
		require.NoError(r, json.Unmarshal([]byte(r.run(dir, slices.Concat([]string{"pawl"}, args, []string{"--json"})...)), &result))
		require.Equal(r, want, result.Outcome, result.Detail)
	})
}

func seconds(do func()) float64 {
	started := time.Now()
	do()
	return time.Since(started).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// rounds returns the median of each measure. They take turns, after a round that warms the caches.
func rounds(measures ...func() float64) []float64 {
	times := make([][]float64, len(measures))
	medians := make([]float64, len(measures))
	for range 4 {
		for i, measure := range measures {
			times[i] = append(times[i], measure())
		}
	}
	for i := range times {
		medians[i] = median(times[i][1:])
	}
	return medians
}

func (r rig) ratio(name string, over, under float64) {
	r.Helper()
	r.ReportMetric(over/under, name)
	r.Logf("%s: %.4g / %.4g", name, over, under)
}

var highWater = regexp.MustCompile(`VmHWM:\s+(\d+)`)

// peak returns the most MiB that a running process has had resident, or 0 once it has ended.
func peak(process *os.Process) (mebibytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	if found := highWater.FindSubmatch(status); found != nil {
		// The pattern has matched only digits.
		mebibytes, _ = strconv.ParseFloat(string(found[1]), 64)
	}
	return mebibytes / 1024
}

func check(command string) fixture.Files {
	return fixture.Files{"pawl.toml": fmt.Sprintf("[[check]]\nid = \"only\"\nformat = \"exit\"\ncommand = %q\n", command)}
}
