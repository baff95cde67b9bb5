package speed

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var submit = fakemodel.Call("submit", "summary", "done")

// wideTree has that many files of 4 KiB, fifty to a folder.
func wideTree(n int) fixture.Files {
	files := check("true")
	for i := range n {
		files[fmt.Sprintf("part%d/unit%d/%d.txt", i/500, i/50, i)] = fmt.Sprintf("step 0\n%s", strings.Repeat(fmt.Sprintf("line %10d\n", i), 256))
	}
	return files
}

const firstFile = "part0/unit0/0.txt"

func readTurn(int) fakemodel.Turn { return fakemodel.Call("read_file", "path", firstFile, "lines", 10) }

func editTurn(i int) fakemodel.Turn {
	return fakemodel.Call("edit_file", "path", firstFile, "old", fmt.Sprint("step ", i, "\n"), "new", fmt.Sprint("step ", i+1, "\n"))
}

// converse returns a goal's seconds, and the median of those from one of the model's replies to its next request.
func (r rig) converse(dir string, want contracts.Outcome, turns int, turn func(int) fakemodel.Turn) (whole, roundTrip float64) {
	r.Helper()
	var script []fakemodel.Turn
	var gaps []float64
	var replied time.Time
	for i := range turns - 1 {
		reply := turn(i)
		script = append(script, func(w http.ResponseWriter, request *http.Request) {
			gaps = append(gaps, time.Since(replied).Seconds())
			replied = time.Now()
			reply(w, request)
		})
	}
	model := fakemodel.Start(r, append(script, submit)...)
	whole = r.goal(dir, want, append([]string{"run", "go on", "--plan=single", "--max-turns=2000"}, model.Flags()...)...)
	return whole, median(gaps[1:])
}

func BenchmarkToolCall(b *testing.B) {
	r := newRig(b)
	dir := fixture.Dir(b, wideTree(10_000))
	trip := func(want contracts.Outcome, turn func(int) fakemodel.Turn) func() float64 {
		return func() float64 {
			_, trip := r.converse(dir, want, 30, turn)
			return trip
		}
	}
	t := rounds(func() float64 {
		// What an earlier copy has yet to write would slow the next.
		defer r.run(dir, "sync")
		return seconds(func() { r.run(dir, "cp", "-R", ".", b.TempDir()) })
	}, trip(contracts.NoChange, readTurn), trip(contracts.Unproven, editTurn))
	r.ratio("copy/read", t[0], t[1])
	r.ratio("copy/edit", t[0], t[2])
}

func BenchmarkTenTimesTheTurnsAndFiles(b *testing.B) {
	r := newRig(b)
	small := fixture.Dir(b, wideTree(1000))
	large := fixture.Dir(b, wideTree(10_000))
	goal := func(dir string, turns int) func() float64 {
		return func() float64 {
			whole, _ := r.converse(dir, contracts.Unproven, turns, editTurn)
			return whole
		}
	}
	t := rounds(goal(small, 30), goal(small, 300), goal(large, 30))
	r.ratio("turns", t[1], t[0])
	r.ratio("files", t[2], t[0])
}

// Both read, edit and test alike, and run the four checks on the first tree and on the last.
func BenchmarkBesideMiniSWEAgent(b *testing.B) {
	if *mini == "" {
		b.Skip("it needs -mini")
	}
	r := newRig(b)
	files := fixture.Read(b, "../../../examples/logic-bug")
	files["notes.txt"] = "step 0\n"
	bash := func(command string) fakemodel.Turn { return fakemodel.Call("bash", "command", command) }
	var ours, theirs []fakemodel.Turn
	edit := func(file, old, replacement string) {
		ours = append(ours, fakemodel.Call("edit_file", "path", file, "old", old, "new", replacement))
		theirs = append(theirs, bash(fmt.Sprintf("sed -i 's/%s/%s/' %s", old, replacement, file)))
	}
	for i := range 28 {
		switch {
		case i%10 == 7:
			ours = append(ours, fakemodel.Call("run", "command", "go test ./..."))
			theirs = append(theirs, bash("go test ./..."))
		case i%4 == 2:
			edit("notes.txt", fmt.Sprint("step ", i/4), fmt.Sprint("step ", i/4+1))
		default:
			ours = append(ours, fakemodel.Call("read_file", "path", "cart.go"))
			theirs = append(theirs, bash("cat cart.go"))
		}
	}
	edit("cart.go", "total > free", "total >= free")
	theirs[0] = bash("cat cart.go; (" + byHand + ") >/dev/null")
	pawl := fakemodel.Start(b, append(ours, submit)...)
	peer := fakemodel.Start(b, append(theirs, bash("("+byHand+") >/dev/null && echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"))...)

	// The peer gives a command 30 seconds, which a cold build can outlast.
	r.run(fixture.Dir(b, files), "sh", "-c", byHand+" || true")

	var memory [2]float64
	measure := func(i int, r rig, argv ...string) func() float64 {
		dir := b.TempDir()
		return func() float64 {
			fixture.Write(b, dir, files)
			cmd := r.command(dir, argv...)
			return seconds(func() {
				require.NoError(b, cmd.Start())
				for size := peak(cmd.Process); size > 0; size = peak(cmd.Process) {
					memory[i] = max(memory[i], size)
					time.Sleep(5 * time.Millisecond)
				}
				require.NoError(b, cmd.Wait(), "%s", cmd.Stderr)
			})
		}
	}
	t := rounds(
		measure(0, r, append([]string{"pawl", "run", "make the tests pass", "--plan=single", "--require-proof"}, pawl.Flags()...)...),
		measure(1, r.with("OPENAI_BASE_URL="+peer.URL, "OPENAI_API_KEY=none", "MSWEA_CONFIGURED=true", "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT=1",
			"MSWEA_COST_TRACKING=ignore_errors", "LITELLM_LOCAL_MODEL_COST_MAP=True"),
			*mini, "--yolo", "--exit-immediately", "--model", "openai/scripted", "--task", "make the tests pass"),
	)
	require.Equal(b, []int{4 * 30, 4 * 30}, []int{len(pawl.Requests()), len(peer.Requests())})
	r.ratio("time/mini", t[0], t[1])
	r.ratio("memory/mini", memory[0], memory[1])
}
