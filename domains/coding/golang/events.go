package golang

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

const maxBuildOutput = 2 << 20

// event is a line of go build -json or go test -json. See go help buildjson and go doc test2json.
type event struct{ Action, ImportPath, Package, Test, Output, FailedBuild string }

// builds holds what failed to compile, by the go command's name for each
// variant of a package: "p", "p [p.test]", "p_test [p.test]" or "p.test".
type builds struct {
	output map[string]*clip.Buffer
	// stage has the variants that failed, with the stage that each was stopped at.
	stage map[string]int
}

// stream runs a command and reads its events as they come. It reports the
// compile errors itself, and passes the other events to onTest.
func (p *project) stream(ctx context.Context, command domain.Command, onTest func(event)) (builds, domain.Output, error) {
	return p.streamLines(ctx, command, onTest, func([]byte) {})
}

// streamLines is stream for a command that also prints lines which are no events.
func (p *project) streamLines(
	ctx context.Context, command domain.Command, onTest func(event), onOther func([]byte),
) (builds, domain.Output, error) {
	b := builds{output: map[string]*clip.Buffer{}, stage: map[string]int{}}
	lines := sense.Lines{Take: func(line []byte) {
		var e event
		err := json.Unmarshal(line, &e)
		switch {
		case err != nil:
			onOther(line)
		case strings.HasPrefix(e.Action, "build-"):
			b.take(e)
		default:
			onTest(e)
		}
	}}
	out, err := p.runCommand(ctx, &lines, command)
	lines.Flush()
	for _, variant := range slices.Sorted(maps.Keys(b.stage)) {
		said := b.output[variant].String()
		err = errors.Join(err, machineFault(said))
		b.stage[variant] = p.addCompileErrors(packageOf(variant), said)
	}
	return b, out, err
}

func (b builds) take(e event) {
	if b.output[e.ImportPath] == nil {
		b.output[e.ImportPath] = clip.NewBuffer(maxBuildOutput)
	}
	_, _ = b.output[e.ImportPath].Write([]byte(e.Output))
	if e.Action == "build-fail" {
		b.stage[e.ImportPath] = atLink
	}
}

func (b builds) anyFailed(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return b.stage[id] > 0 })
}

// packageOf returns the import path of the package that a variant belongs to.
func packageOf(variant string) string {
	id, _, _ := strings.Cut(variant, " [")
	return strings.TrimSuffix(strings.TrimSuffix(id, ".test"), "_test")
}
