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
	byHand  = `go build -json -gcflags=-e -o /dev/null ./... && go vet -json -gcflags=-e ./... && gofmt -l . && go test -json -gcflags=-e -count=1 -vet=off ./...`
)

// ownPart returns the packages of Pawl whose tests need only Go, and those that they import.
func (r rig) ownPart() fixture.Files {
	tested := []string{"./services/planner/core", "./internal/app/stack", "./internal/goal/plan", "./internal/policy", "./internal/prompt", "./internal/redact", "./pkg/clip", "./pkg/sense"}
	top, err := filepath.Abs("../../..")
	require.NoError(r, err)
	const files = `{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}{{range .EmbedFiles}}{{$.Dir}}/{{.}} {{end}}`
	names := r.run(top, append([]string{"go", "list", "-deps", "-test", "-f", `{{if and .Module .Module.Main}}` + files + `{{end}}`}, tested...)...)
	part := fixture.Files{}
	transcripts, _ := filepath.Glob(top + "/services/planner/core/testdata/*.txt") // the tests fail without them
	for _, name := range append(strings.Fields(names), append(transcripts, top+"/go.mod", top+"/go.sum")...) {
		if text, err := os.ReadFile(name); err == nil && strings.HasPrefix(name, top) {
			part[strings.TrimPrefix(name, top+"/")] = string(text)
		}
	}
	return part
}

func BenchmarkGate(b *testing.B) {
	r := newRig(b)
	var base fixture.Files
	if *project == "" {
		base = r.ownPart()
	} else {
		base = fixture.Read(b, *project)
	}
	// The changes go into the first package that has tests.
	home, name, _ := strings.Cut(strings.Fields(r.run(fixture.Dir(b, base), "go", "list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}.{{slice .Dir (len .Module.Dir)}}:{{.Name}}{{end}}", "./..."))[0], ":")
	source := path.Join(home, "halve.go")
	edits := 0
	halve := func(expression string) fixture.Files {
		edits++
		return fixture.Files{source: fmt.Sprintf("package %s\n\n// Halve is in version %d.\nfunc Halve(n int) int { return %s }\n", name, edits, expression)}
	}
	base = base.With(halve("n / 3"))
	tidy := func() fixture.Files { return halve("(n) / 3") }
	fix := func() fixture.Files {
		return halve("n / 2").With(fixture.Files{
			path.Join(home, "halve_test.go"): "package " + name + "\n\nimport \"testing\"\n\nfunc TestHalve(t *testing.T) {\n\tif Halve(8) != 4 {\n\t\tt.Fail()\n\t}\n}\n",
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
	checks := func(change func() fixture.Files) func() float64 {
		dir := fixture.Dir(b, base)
		return func() float64 {
			fixture.Write(b, dir, change())
			return seconds(func() { r.run(dir, "sh", "-c", byHand) })
		}
	}
	t := rounds(
		checks(func() fixture.Files { return nil }), checks(tidy), checks(fix),
		gate(tidy, contracts.Unproven, "--fresh"), gate(tidy, contracts.Unproven), gate(fix, contracts.Verified, "--fresh"), gate(nil, contracts.Verified),
		func() float64 { return seconds(func() { r.run(workspace, strings.Fields(listing)...) }) },
	)
	r.ratio("gate/commands", t[3], t[0]+t[1]+2*4*t[7])
	r.ratio("fix/checks-twice", t[5], t[0]+t[2])
	r.ratio("one-more/checks", t[4], t[1])
	r.ratio("first/again", t[5], t[6])
}
