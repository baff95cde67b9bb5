// Package sensortest feeds a sensor's parser with damaged output.
package sensortest

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// Measure is a sensor.
type Measure func(context.Context, domain.Site, contracts.Check) (contracts.Report, error)

// Sample is a tool's output about a tree at /w that has something wrong with it.
type Sample struct {
	Files fixture.Files
	// Before holds the output of the commands that come first, which stay whole.
	Before []string
	Output string
	// Want is part of the report's JSON.
	Want string
	// Silent says that the tool prints nothing when all is well, so only its exit code shows that it failed.
	Silent bool
}

// FuzzStock is Fuzz for one of a language's checks.
func FuzzStock(f *testing.F, l language.Language, id string, s Sample) {
	f.Helper()
	checks := l.Checks(s.Files.Tree())
	i := slices.IndexFunc(checks, func(c contracts.Check) bool { return c.ID == id })
	require.GreaterOrEqual(f, i, 0, "no check %s in %v", id, checks)
	Fuzz(f, func(ctx context.Context, site domain.Site, check contracts.Check) (contracts.Report, error) {
		return l.Measure(ctx, site, check, contracts.Scope{})
	}, checks[i], s)
}

// Fuzz shows that a sensor reads its sample, that 100 MB of noise takes little
// memory and is no pass, and that no output of a failing command is one either.
func Fuzz(f *testing.F, measure Measure, check contracts.Check, s Sample) {
	f.Helper()
	root, err := os.OpenRoot(fixture.Dir(f, s.Files))
	require.NoError(f, err)
	f.Cleanup(func() { root.Close() })
	// read runs the sensor on a tool that prints what emit writes, and then exits with the code.
	read := func(t testing.TB, code int, emit func(io.Writer)) (report string, clean bool) {
		before := s.Before
		site := domain.Site{Files: root, Root: "/w", Paths: slices.Sorted(maps.Keys(s.Files))}
		site.Project = func(string, string) domain.Project { return domain.Project{} }
		site.Run = func(_ context.Context, c domain.Command) (domain.Output, error) {
			if len(before) == 0 {
				emit(c.Stdout)
				return domain.Output{ExitCode: code}, nil
			}
			_, err := io.WriteString(c.Stdout, before[0])
			before = before[1:]
			return domain.Output{}, err
		}
		r, failed := measure(t.Context(), site, check)
		data, err := json.Marshal(r)
		require.NoError(t, err)
		return string(data), failed == nil && passes(r)
	}
	text := func(output string) func(io.Writer) { return func(w io.Writer) { _, _ = io.WriteString(w, output) } }

	report, _ := read(f, 1, text(s.Output))
	require.Contains(f, report, s.Want)
	for _, ending := range []string{"\n", ""} {
		var grown int64
		_, clean := read(f, 0, func(w io.Writer) { grown = flood(w, ending) })
		require.Less(f, grown, int64(64<<20), "the memory that noise takes")
		require.True(f, s.Silent || !clean, "noise is no pass")
	}

	for cut := 0; cut <= len(s.Output); cut += 1 + len(s.Output)/20 {
		f.Add(s.Output[:cut])
		f.Add(s.Output[:cut] + "\xff\xfe noise from another thread\r\n" + s.Output[cut:])
	}
	f.Fuzz(func(t *testing.T, output string) {
		report, clean := read(t, 1, text(output))
		require.False(t, clean, report)
	})
}

// flood writes 100 MB, and returns how much the heap has grown by then.
func flood(w io.Writer, ending string) int64 {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	chunk := []byte(strings.Repeat("\xffnoise{ ", 1<<17) + ending)
	before := heap()
	for range 100 {
		_, _ = w.Write(chunk)
	}
	return heap() - before
}

// passes reports whether the gate would find nothing wrong in a report.
func passes(r contracts.Report) bool {
	isBlocked := slices.ContainsFunc(r.Units, func(u contracts.Unit) bool { return u.BlockedAt > 0 })
	hasFailure := slices.ContainsFunc(r.Tests, func(t contracts.Test) bool { return t.Status == contracts.Failed })
	return !r.Dark && len(r.Diagnostics) == 0 && !isBlocked && !hasFailure
}
