package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// event is a line from runner.py.
type event struct {
	Kind, ID, Path, Text string
	Line                 int
}

// The stages at which a test file can be stopped.
const (
	atImport = iota + 1
	atRun
)

// session is a run of pytest so far.
type session struct {
	reading
	listed  bool
	running string
	stages  map[string]int
}

func (r reading) pytest(ctx context.Context) error {
	var scope struct {
		Files []string        `json:"files"`
		Tests []string        `json:"tests"`
		Shard contracts.Shard `json:"shard"`
	}
	scope.Shard = r.Scope.Shard
	for _, name := range r.Selected() {
		scope.Files = append(scope.Files, language.Relative(name, r.Check.Dir))
	}
	for _, t := range r.Scope.Tests {
		scope.Tests = append(scope.Tests, language.Relative(cmp.Or(t.Parent, t.ID), r.Check.Dir))
	}
	plants := r.plant()
	for _, plant := range plants {
		scope.Tests = append(scope.Tests, plant.Name)
	}
	args := []string{"-o", "cache_dir=.pytest_cache"}
	for _, dir := range r.nested {
		args = append(args, "--ignore="+language.Relative(dir, r.Check.Dir))
	}
	narrowing, err := json.Marshal(scope)
	if err != nil {
		return err
	}
	s := &session{reading: r, stages: map[string]int{}}
	lines := sense.Lines{Take: s.take}
	out, err := r.Run(ctx, &lines, append(args, string(narrowing))...)
	if err != nil && !errors.As(err, new(domain.Interruption)) {
		return err
	}
	s.conclude(out)
	if r.Mark(plants); err == nil {
		r.Explain(out, language.Runtime)
	}
	return err
}

func (r reading) plant() (plants []sense.Plant) {
	for _, name := range r.Selected() {
		plant := sense.NewPlant(name)
		text := fmt.Sprintf("def test_%s():\n    assert 1 == 2\n", plant.Name)
		if strings.Contains(language.Read(r.Site, name), "unittest") {
			text += fmt.Sprintf("class Test_%s(__import__('unittest').TestCase):\n    def test_equal(self): self.assertEqual(1, 2)\n    def test_true(self): self.assertTrue(False)\n", plant.Name)
		}
		// A module that is there for its doctests is not searched for functions.
		if r.Scope.Plant && language.Named(name, "test_*.py", "*_test.py", "test.py", "tests.py") && language.Append(r.Site, name, text) {
			plants = append(plants, plant)
		}
	}
	return plants
}

func (s *session) take(line []byte) {
	var e event
	if json.Unmarshal(line, &e) != nil {
		return
	}
	id := strings.TrimPrefix(s.Check.Dir+"/", "./") + e.ID
	switch known := s.Test(id); {
	case e.Kind == "listed":
		s.listed = true
	case e.Kind == "uncollected":
		s.uncollected(s.InTree(e.Path), e.Text)
	case e.Kind == "collected" && !s.listed:
		s.collected(id, s.InTree(e.Path), e.Line)
	case known == nil:
	case e.Kind == "started":
		s.running = id
	case e.Kind == "passed" || e.Kind == "failed" || e.Kind == "skipped":
		t := *known
		t.Status, t.Output, s.running = contracts.Status(e.Kind), e.Text, ""
		s.RecordCase(t)
	}
}

func (s *session) collected(id, file string, line int) {
	t := contracts.Test{ID: id, Status: contracts.Blocked, Unit: file, Path: file, Line: line}
	function, _, isCase := strings.Cut(id[max(strings.Index(id, "::"), 0):], "[")
	if isCase {
		t.Parent = file + function
	}
	t.Symbol = function[strings.LastIndexByte(function, ':')+1:]
	t.Body = body(s.Source(file), line, t.Symbol)
	s.RecordCase(t)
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
		if code := strings.TrimLeft(next, " \t"); strings.TrimSpace(code) != "" && len(next)-len(code) <= indent && !strings.ContainsAny(code[:1], `)]}"'`) {
			break
		}
	}
	words := language.Words(source.Code[start:source.Offset(last+1)])
	return contracts.SketchOf(slices.DeleteFunc(words, func(word string) bool { return word == name || word == "def" || word == "self" }))
}

var (
	raised      = regexp.MustCompile(`(?m)^E +([\w.]+: .*)`)
	syntaxError = regexp.MustCompile(`(?s)E +File "([^"]+)", line (\d+)\n.*E +(?:Syntax|Indentation|Tab)Error: ([^\n]*)`)
)

// uncollected reports a syntax error as the check for syntax does, so that it counts once.
func (s *session) uncollected(file, text string) {
	// Every shard collects every file, and the first speaks for them.
	if file != "" && s.Scope.Shard.Has(0) && len(s.stages) < sense.MaxDiagnostics {
		s.stages[file] = atImport
	}
	if found := syntaxError.FindStringSubmatch(text); found != nil && s.InTree(found[1]) != "" {
		line, _ := strconv.Atoi(found[2])
		s.syntax(s.InTree(found[1]), line, found[3])
		return
	}
	d := contracts.Diagnostic{Class: language.Runtime, Unit: file, Path: file, Message: "the tests cannot be collected", Detail: text}
	if all := raised.FindAllStringSubmatch(text, -1); all != nil {
		d.Message = all[len(all)-1][1]
	}
	if strings.HasPrefix(d.Message, "ImportError") || strings.HasPrefix(d.Message, "ModuleNotFoundError") {
		d.Class = language.ImportGraph
	}
	s.Place(d, 0)
}

func (s *session) conclude(out domain.Output) {
	if !s.listed {
		s.uncollected("", out.Stderr)
		s.Dark = true
		return
	}
	if t := s.Test(s.running); t != nil {
		unfinished := *t
		unfinished.Status, unfinished.Output = contracts.Failed, "the test never ended\n"+out.Stderr
		s.RecordCase(unfinished)
	}
	for _, t := range s.Tests {
		stage := 0
		if t.Status == contracts.Blocked {
			stage = atRun
		}
		s.stages[t.Unit] = cmp.Or(s.stages[t.Unit], stage)
	}
	for _, file := range slices.Sorted(maps.Keys(s.stages)) {
		s.Units = append(s.Units, contracts.Unit{ID: file, Files: []string{file}, BlockedAt: s.stages[file], Unlisted: s.stages[file] == atImport})
	}
}
