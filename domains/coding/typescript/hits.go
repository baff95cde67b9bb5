package typescript

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// hit says that a probe was reached.
type hit struct {
	probe int
	// by is the title of the test that reached it, or else that test's file. It is "" if neither is known.
	by string
}

// maxHits bounds the memory that hits take. Later ones are kept without their tests.
const maxHits = 1 << 20

func (s *suite) noteHit(e event) {
	h := hit{probe: e.Probe, by: e.Text}
	if h.by == "" && e.File != "" {
		h.by = s.InTree(e.File)
	}
	if len(s.hits) >= maxHits {
		h.by = ""
	}
	if len(s.hits) < 2*maxHits {
		s.hits[h] = true
	}
}

// covered says what the run shows of each file whose lines it could see.
func (s *suite) covered(files []probedFile, isBuilt bool) (covered []contracts.CoveredFile) {
	counts := s.countingNames()
	reached := map[int]bool{}
	counted := map[int]bool{}
	for h := range s.hits {
		doesCount, isKnown := counts[h.by]
		reached[h.probe] = true
		counted[h.probe] = counted[h.probe] || doesCount || !isKnown
	}
	for _, file := range files {
		result := contracts.CoveredFile{Path: file.name, Executable: slices.Sorted(maps.Keys(file.Lines))}
		isSeen := len(file.Lines) == 0 || reached[file.Loaded]
		for _, line := range result.Executable {
			probes := file.Lines[line]
			isSeen = isSeen || slices.ContainsFunc(probes, func(p int) bool { return reached[p] })
			if slices.ContainsFunc(probes, func(p int) bool { return counted[p] || (reached[p] && file.AtLoad[p]) }) {
				result.Run = append(result.Run, line)
			}
		}
		if isSeen || s.wasNeverLoaded(file.name, isBuilt) {
			covered = append(covered, result)
		}
	}
	return covered
}

// countingNames says, for each title and each file of the run's tests, whether what ran under that name counts.
// It does if a test with the name has passed, and is among those that the scope names, if it names any.
func (s *suite) countingNames() map[string]bool {
	hasFailingCase := map[string]bool{}
	for _, t := range s.Tests {
		if t.Status == contracts.Failed && t.Parent != "" && !strings.HasSuffix(t.Parent, "(generated)") {
			hasFailingCase[t.Parent] = true
		}
	}
	counts := map[string]bool{}
	for _, t := range s.Tests {
		if t.Group {
			continue
		}
		doesCount := t.Status == contracts.Passed && !hasFailingCase[t.Parent] && s.isAskedFor(t)
		for _, name := range lists.Plus(s.titles[t.ID], t.Unit) {
			counts[name] = counts[name] || doesCount
		}
	}
	delete(counts, "")
	return counts
}

func (s *suite) isAskedFor(t contracts.Test) bool {
	holdsIt := func(named contracts.Test) bool {
		return named.ID == t.ID || named.ID == t.Parent || strings.HasPrefix(t.ID, named.ID+" > ") || s.isStep(named.Unit)
	}
	return len(s.Scope.Tests) == 0 || slices.Contains(s.Scope.Units, t.Unit) || slices.ContainsFunc(s.Scope.Tests, holdsIt)
}

// wasNeverLoaded reports whether a file's probes were silent because no test loaded it. They are silent too if
// the tests run in a browser, or run a copy of the file that was made before it had probes.
func (s *suite) wasNeverLoaded(name string, isBuilt bool) bool {
	if !language.Within(name, s.Check.Dir) {
		return false
	}
	if s.trace.Generated {
		return isBuilt && len(s.hits) > 0 && s.trace.complete()
	}
	seesTests := lists.All(s.Units, func(u contracts.Unit) bool { return s.trace.Reached[u.ID] })
	return s.trace.complete() && seesTests && (!s.trace.Reached[name] || len(s.hits) > 0)
}
