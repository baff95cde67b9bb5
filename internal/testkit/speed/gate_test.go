package speed

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// byHand is the checks of a Go module.
const byHand = `go build -json -gcflags=-e -o /dev/null ./... && go vet -json -gcflags=-e ./... && ` +
	`gofmt -l . && go test -json -gcflags=-e -count=1 -vet=off ./...`

// firstTested returns the folder and the name of a module's first package that has tests.
func (r rig) firstTested(module fixture.Files) (dir, name string) {
	const format = "{{if or .TestGoFiles .XTestGoFiles}}.{{slice .Dir (len .Module.Dir)}}:{{.Name}}{{end}}"
	packages := strings.Fields(r.run(fixture.Dir(r, module), "go", "list", "-f", format, "./..."))
	dir, name, _ = strings.Cut(packages[0], ":")
	return dir, name
}

const halveSource = `package %s

// Halve is in version %d.
func Halve(n int) int { return %s }
`

const halveTest = `package %s

import "testing"

func TestHalve(t *testing.T) {
	if Halve(8) != 4 {
		t.Fail()
	}
}
`

// BenchmarkGate measures what the evidence of earlier gates saves, in a Go module.
func BenchmarkGate(b *testing.B) {
	r := newRig(b)
	base := goSample.files(shortWork)
	if *project != "" {
		base = fixture.Read(b, *project)
	}
	home, name := r.firstTested(base)
	source := path.Join(home, "halve.go")
	edits := 0
	halve := func(expression string) fixture.Files {
		edits++
		return fixture.Files{source: fmt.Sprintf(halveSource, name, edits, expression)}
	}
	base = base.With(halve("n / 3"))
	tidy := func() fixture.Files { return halve("(n) / 3") }
	fix := func() fixture.Files {
		return halve("n / 2").With(fixture.Files{
			path.Join(home, "halve_test.go"): fmt.Sprintf(halveTest, name),
		})
	}

	workspace := fixture.Dir(b, base)
	patch := filepath.Join(b.TempDir(), "patch")
	gate := func(change func() fixture.Files, want contracts.Outcome, flags ...string) func() float64 {
		return func() float64 {
			if change != nil {
				require.NoError(b, os.WriteFile(patch, []byte(fixture.Patch(b, base, base.With(change()))), 0o600))
			}
			return r.goal(workspace, want, append([]string{"gate", "--patch", patch}, flags...)...)
		}
	}
	runChecks := func(change func() fixture.Files) func() float64 {
		dir := fixture.Dir(b, base)
		return func() float64 {
			fixture.Write(b, dir, change())
			return seconds(func() { r.run(dir, "sh", "-c", byHand) })
		}
	}
	// These name the measures below, in their order.
	const (
		checksOfTidy = iota
		freshGateOfFix
		sameGateAgain
		warmGateOfTidy
	)
	t := rounds(
		runChecks(tidy),
		gate(fix, contracts.Verified, "--fresh"),
		gate(nil, contracts.Verified),
		gate(tidy, contracts.Unproven),
	)
	r.ratio("one-more/checks", t[warmGateOfTidy], t[checksOfTidy])
	r.ratio("first/again", t[freshGateOfFix], t[sameGateAgain])
}
