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

// byHand is the checks of a Go module. Before each of the four, Pawl also runs the listing.
const (
	listing = `go list -e -json=ImportPath,Dir,Name,GoFiles,TestGoFiles,XTestGoFiles,Deps,TestImports,XTestImports,Error,DepsErrors ./...`
	byHand  = `go build -json -gcflags=-e -o /dev/null ./... && go vet -json -gcflags=-e ./... && ` +
		`gofmt -l . && go test -json -gcflags=-e -count=1 -vet=off ./...`
)

// ownPart returns the packages of Pawl whose tests need only Go, and those that they import.
func (r rig) ownPart() fixture.Files {
	tested := []string{
		"./services/planner/core", "./internal/app/stack", "./internal/goal/plan", "./internal/policy",
		"./internal/prompt", "./internal/redact", "./pkg/clip", "./pkg/sense",
	}
	top, err := filepath.Abs("../../..")
	require.NoError(r, err)
	const files = `{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}} {{end}}`
	list := []string{"go", "list", "-deps", "-test", "-f", `{{if and .Module .Module.Main}}` + files + `{{end}}`}
	names := r.run(top, append(list, tested...)...)
	part := fixture.Files{}
	// The planner's tests fail without their transcripts.
	transcripts, _ := filepath.Glob(top + "/services/planner/core/testdata/*.txt")
	for _, name := range append(strings.Fields(names), append(transcripts, top+"/go.mod", top+"/go.sum")...) {
		if text, err := os.ReadFile(name); err == nil && strings.HasPrefix(name, top) {
			part[strings.TrimPrefix(name, top+"/")] = string(text)
		}
	}
	return part
}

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

func BenchmarkGate(b *testing.B) {
	r := newRig(b)
	var base fixture.Files
	if *project == "" {
		base = r.ownPart()
	} else {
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
		checksOfBase = iota
		checksOfTidy
		checksOfFix
		freshGateOfTidy
		warmGateOfTidy
		freshGateOfFix
		sameGateAgain
		oneListing
	)
	t := rounds(
		runChecks(func() fixture.Files { return nil }),
		runChecks(tidy),
		runChecks(fix),
		gate(tidy, contracts.Unproven, "--fresh"),
		gate(tidy, contracts.Unproven),
		gate(fix, contracts.Verified, "--fresh"),
		gate(nil, contracts.Verified),
		func() float64 { return seconds(func() { r.run(workspace, strings.Fields(listing)...) }) },
	)
	r.ratio("gate/commands", t[freshGateOfTidy], t[checksOfBase]+t[checksOfTidy]+2*4*t[oneListing])
	r.ratio("fix/checks-twice", t[freshGateOfFix], t[checksOfBase]+t[checksOfFix])
	r.ratio("one-more/checks", t[warmGateOfTidy], t[checksOfTidy])
	r.ratio("first/again", t[freshGateOfFix], t[sameGateAgain])
}
