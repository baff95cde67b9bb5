package python

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// testScope tells the reporters which tests to run. Its paths and names are relative to the project.
type testScope struct {
	Files   []string        `json:"files"`
	Tests   []string        `json:"tests"`
	Plants  []string        `json:"plants"`
	Ignored []string        `json:"ignored"`
	Shard   contracts.Shard `json:"shard"`
	// Probe has the tests loaded, and none of them run.
	Probe bool `json:"probe"`
	// Cover lists the files whose lines are to be watched, by their full paths.
	Cover []watchedFile `json:"cover,omitempty"`
}

// ignore leaves out the folders of the projects within a project, which have their own checks.
func (s *testScope) ignore(nested []string, dir string) {
	for _, other := range nested {
		s.Ignored = append(s.Ignored, language.Relative(other, dir))
	}
}

func (s testScope) reader() io.Reader { return strings.NewReader(string(contracts.JSONOf(s))) }

// test runs the project's test commands.
func (r reading) test(ctx context.Context) error {
	scope := testScope{Shard: r.Scope.Shard}
	scope.ignore(r.nested, r.Check.Dir)
	for _, name := range r.Selected() {
		scope.Files = append(scope.Files, language.Relative(name, r.Check.Dir))
	}
	for _, t := range r.Scope.Tests {
		scope.Tests = append(scope.Tests, language.Relative(cmp.Or(t.Parent, t.ID), r.Check.Dir))
	}
	plants := r.plant()
	for _, plant := range plants {
		scope.Plants = append(scope.Plants, plant.Name)
	}
	s := newSession(r)
	scope.Cover = s.coverage.watched(r.Site.Root, s.built)
	// This is read before the tests can write to the tree.
	s.Swallowed = cannotFail(readManifest(siteFiles(r.Site), r.Check.Dir))
	lines := sense.Lines{Take: s.take}
	out, err := r.Site.Run(ctx, domain.Command{Argv: r.Check.Command, Dir: r.Check.Dir, Stdin: scope.reader(), Stdout: &lines, Sidecars: true})
	if err != nil && !errors.As(err, new(domain.Interruption)) {
		return err
	}
	s.conclude(out, err == nil)
	r.Mark(plants)
	if err == nil {
		r.Explain(out, language.Runtime)
		s.cover()
	}
	s.account()
	return err
}

const (
	plantedFunction = "def test_%s():\n    assert 1 == 2\n\n"
	plantedClass    = "class Test_%s(__import__('unittest').TestCase):\n" +
		"    def test_equal(self): self.assertEqual(1, 2)\n" +
		"    def test_true(self): self.assertTrue(False)\n\n"
)

var (
	usesUnittest = regexp.MustCompile(`unittest|TestCase|django`)
	hasTestClass = regexp.MustCompile(`(?m)^\s+(async )?def test`)
	mainGuard    = regexp.MustCompile(`(?m)^if __name__ *== *["']__main__["']`)
)

// plant adds tests that must fail to the selected files.
func (r reading) plant() (plants []sense.Plant) {
	if !r.Scope.Plant {
		return nil
	}
	mayBeUnittest := r.Check.Command[1] != "pytest" && !slices.ContainsFunc(r.Check.Command[2:], startsPytest.MatchString)
	for _, name := range r.Selected() {
		source := language.Read(r.Site, name)
		// A module that is there for its doctests is not searched for functions.
		isSearched := language.Named(name, "test_*.py", "*_test.py", "test.py", "tests.py") || (mayBeUnittest && hasTestClass.MatchString(source))
		if !isSearched || source == "" {
			continue
		}
		plant := sense.NewPlant(name)
		text := fmt.Sprintf(plantedFunction, plant.Name)
		if mayBeUnittest || usesUnittest.MatchString(source) {
			text += fmt.Sprintf(plantedClass, plant.Name)
		}
		// A file that is run as a script starts its tests before its end.
		at := len(source)
		if guards := mainGuard.FindAllStringIndex(r.Dialect.Parse(source).Code, -1); guards != nil {
			at = guards[len(guards)-1][0]
		}
		err := r.Site.Files.WriteFile(name, []byte(source[:at]+"\n"+text+source[at:]), 0o644)
		if err == nil {
			plants = append(plants, plant)
		}
	}
	return plants
}

// account says which of the tree's files the build and the tests reached, and what they left out.
func (s *session) account() {
	done := s.built
	for _, name := range done.Compiled {
		s.reached(name)
	}
	s.Reached = sortedKeys(s.loaded)
	// Only a runner's own process is sure to have been traced.
	s.Traced = s.anyListed
	for _, dir := range sortedKeys(done.Unbuilt) {
		lines := strings.Split(done.Unbuilt[dir], "\n")
		s.Omit(path.Join(dir, "python-build"), "it fails here, so the project is imported from its sources: "+s.Unrooted(lines[len(lines)-1]))
	}
	if len(done.LeftOut) > 0 {
		s.Omit(s.Check.ID, "a test may skip itself for lack of these, which cannot be installed here: "+strings.Join(done.LeftOut, ", "))
	}
	if s.Check.Command[1] != "test" || !s.Traced || len(s.Selected()) > 0 {
		return
	}
	for _, folder := range s.foldersLeftOut() {
		s.Omit(folder, "the project's test command loads none of its test files. Set test in pawl.toml to run them")
	}
}

var suiteFolder = regexp.MustCompile(`^(tests?|testing)[^/]*(/[^/]+)?$`)

// foldersLeftOut returns the folders like tests/integration of which no test file was loaded.
// Those that lie deeper are often samples that the tests use.
func (s *session) foldersLeftOut() []string {
	ran := map[string]bool{}
	for _, name := range those(s.files, func(name string) bool { return language.Named(name, "test_*.py", "*_test.py") }) {
		folder := path.Dir(name)
		if suiteFolder.MatchString(language.Relative(folder, s.Check.Dir)) {
			ran[folder] = ran[folder] || s.loaded[name] || s.stages[name] > 0
		}
	}
	return those(sortedKeys(ran), func(folder string) bool { return !ran[folder] })
}

// body sketches a function from its first decorator on, without its name.
func body(source *language.Source, line int, name string) contracts.Sketch {
	start := source.Offset(line)
	def := strings.Index(source.Bare[start:], "def "+name+"(")
	if def < 0 {
		return ""
	}
	def += start
	indent := def - source.Offset(source.Line(def))
	last := source.Line(source.Closing(def))
	for ; source.Offset(last+1) < len(source.Bare); last++ {
		next := source.Bare[source.Offset(last+1):source.Offset(last+2)]
		if endsBlock(next, indent) {
			break
		}
	}
	words := language.Words(source.Code[start:source.Offset(last+1)])
	return contracts.SketchOf(slices.DeleteFunc(words, func(word string) bool { return word == name || word == "def" || word == "self" }))
}

// endsBlock reports whether a line is the first after a block whose head has some indent.
// An empty line is not, and neither is one that only closes a bracket or a string.
func endsBlock(line string, indent int) bool {
	code := strings.TrimLeft(line, " \t")
	if strings.TrimSpace(code) == "" {
		return false
	}
	return len(line)-len(code) <= indent && !strings.ContainsAny(code[:1], `)]}"'`)
}
