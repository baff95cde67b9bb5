package golang

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
)

// event is a line of go build -json or go test -json. See go help buildjson and go doc test2json.
type event struct{ Action, ImportPath, Package, Test, Output, FailedBuild string }

// builds holds what failed to compile, by the go command's name for each
// variant of a package: "p", "p [p.test]", "p_test [p.test]" or "p.test".
type builds struct {
	output map[string]*strings.Builder
	stage  map[string]int
}

// stream runs a command and reads its events as they come. It reports the
// compile errors itself, and passes the other events to onTest.
func (p *project) stream(ctx context.Context, argv []string, onTest func(event)) (builds, domain.Output, error) {
	b := builds{output: map[string]*strings.Builder{}, stage: map[string]int{}}
	reader, writer := io.Pipe()
	done := make(chan error)
	go func() {
		lines := bufio.NewScanner(reader)
		lines.Buffer(nil, 64<<20)
		for lines.Scan() {
			var e event
			if json.Unmarshal(lines.Bytes(), &e) == nil && !b.take(e) {
				onTest(e)
			}
		}
		done <- errors.Join(lines.Err(), reader.Close())
	}()
	out, err := p.run(ctx, writer, argv...)
	err = errors.Join(err, writer.Close(), <-done)
	for _, variant := range slices.Sorted(maps.Keys(b.stage)) {
		said := b.output[variant].String()
		err = errors.Join(err, machineFault(said))
		b.stage[variant] = p.addCompileErrors(packageOf(variant), said)
	}
	return b, out, err
}

func (b builds) take(e event) bool {
	if !strings.HasPrefix(e.Action, "build-") {
		return false
	}
	if b.output[e.ImportPath] == nil {
		b.output[e.ImportPath] = new(strings.Builder)
	}
	b.output[e.ImportPath].WriteString(e.Output)
	if e.Action == "build-fail" {
		b.stage[e.ImportPath] = atLink
	}
	return true
}

func (b builds) anyFailed(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return b.stage[id] > 0 })
}

func packageOf(variant string) string {
	id, _, _ := strings.Cut(variant, " [")
	return strings.TrimSuffix(strings.TrimSuffix(id, ".test"), "_test")
}
