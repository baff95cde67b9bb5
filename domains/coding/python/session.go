package python

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// event is a line from the launcher, or from a reporter through it.
type event struct {
	Kind, ID, Path, Text string
	Line, Status         int
	// These are for coverage: the number of a watched file, the process that ran a line of it, and its statements.
	File, Process int
	Spans         [][2]int
}

// The stages at which a test file can be stopped.
const (
	atImport = iota + 1
	atRun
)

// These exit statuses have a meaning of their own.
const (
	internalError  = 3
	noTestsRan     = 5
	killedBySignal = 128
)

// session is a run of the project's test commands so far.
type session struct {
	reading
	// commands are those that have started. The last is the one that is running.
	commands  []*commandRun
	anyListed bool
	stages    map[string]int
	loaded    map[string]bool
	built     built
	coverage  coverage
}

// commandRun is what one command has reported.
type commandRun struct {
	text string
	// listing says that a runner has begun and has not yet listed its tests, and listed that one has.
	listing, listed bool
	hasTests        bool
	running         string
	// explained says that a test has failed or a file has not loaded, so that the command has reason to fail.
	explained  bool
	hasFailure bool
	ended      bool
	status     int
}

func newSession(r reading) *session {
	return &session{
		reading:  r,
		stages:   map[string]int{},
		loaded:   map[string]bool{},
		built:    readBuilt(r.Site, r.Check.Dir),
		coverage: newCoverage(r.Scope),
	}
}

// idOf returns the id of the test that an event names.
func (s *session) idOf(e event) string { return strings.TrimPrefix(s.Check.Dir+"/", "./") + e.ID }

func (s *session) take(line []byte) {
	var e event
	if err := json.Unmarshal(line, &e); err != nil {
		return
	}
	s.coverage.take(e, s.idOf(e))
	if e.Kind == "command" && len(s.commands) < len(s.Check.Command) {
		s.commands = append(s.commands, &commandRun{text: e.Text})
	}
	if len(s.commands) == 0 {
		return
	}
	run := s.commands[len(s.commands)-1]
	switch e.Kind {
	case "began":
		run.listing = true
	case "listed":
		run.listing = false
		run.listed = true
		s.anyListed = true
	case "exited":
		run.ended = true
		run.status = e.Status
	case "loaded":
		s.reached(e.Path)
	case "uncollected":
		run.explained = true
		s.uncollected(s.InTree(e.Path), e.Text)
	case "skipped_file":
		s.skippedFile(s.InTree(e.Path))
	default:
		s.takeTest(run, e)
	}
}

func (s *session) takeTest(run *commandRun, e event) {
	id := s.idOf(e)
	known := s.Test(id)
	switch {
	case e.Kind == "collected" && run.listing:
		run.hasTests = true
		s.collected(id, s.InTree(e.Path), e.Line)
	case known == nil:
	case e.Kind == "started":
		run.running = id
	case e.Kind == "passed" || e.Kind == "failed" || e.Kind == "skipped":
		t := *known
		t.Status = contracts.Status(e.Kind)
		t.Output = e.Text
		s.RecordCase(t)
		run.running = ""
		run.explained = run.explained || t.Status == contracts.Failed
		run.hasFailure = run.hasFailure || t.Status == contracts.Failed
	}
}

func (s *session) reached(name string) {
	file := s.InTree(name)
	if _, module, isInstalled := strings.Cut(file, "/site-packages/"); isInstalled {
		file = s.built.Copies[module]
	}
	if _, inTree := slices.BinarySearch(s.Site.Paths, file); inTree {
		s.loaded[file] = true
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

// skippedFile records a file that skips itself as it loads, which a runner counts as one skipped test.
func (s *session) skippedFile(file string) {
	if file != "" && s.Scope.Shard.Has(0) {
		s.Record(contracts.Test{ID: file, Status: contracts.Skipped, Unit: file, Path: file})
	}
}

var (
	// Pytest puts an E before the lines of an error, and unittest puts nothing.
	raised      = regexp.MustCompile(`(?m)^(?:E +)?([\w.]+(?:Error|Exception|Warning|Configured): .*)|^E +([\w.]+: .*)`)
	syntaxError = regexp.MustCompile(`(?m)^E? +File "([^"]+)", line (\d+)\n(?:.*\n){0,3}?(?:E +)?(?:Syntax|Indentation|Tab)Error: (.*)`)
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
		d.Message = cmp.Or(all[len(all)-1][1:]...)
	}
	if strings.HasPrefix(d.Message, "ImportError") || strings.HasPrefix(d.Message, "ModuleNotFoundError") {
		d.Class = language.ImportGraph
	}
	s.Place(d, 0)
}

var (
	startsPytest = regexp.MustCompile(`\bpy\.?test\b`)
	namesRunner  = regexp.MustCompile(`\b(py\.?test|unittest|nose2|xmlrunner|(manage\.py|django(-admin)?) .*\btest)\b`)
	// startsRunner matches a script of the project's too, which may have a runner in it.
	startsRunner = regexp.MustCompile(namesRunner.String() + `|(?i:\b(run[-_]?tests?|tests?[-_]?runner|all[-_]?tests)\b)`)
)

// conclude gives a result to what has none, once the commands have ended or been stopped.
func (s *session) conclude(out domain.Output, finished bool) {
	if len(s.commands) == 0 {
		s.uncollected("", out.Stderr)
		s.Dark = true
		return
	}
	for _, run := range s.commands {
		s.concludeCommand(run, out, finished)
		s.Swallowed = s.Swallowed || (run.hasFailure && run.ended && run.status == 0)
	}
	for _, t := range s.Tests {
		stage := 0
		if t.Status == contracts.Blocked {
			stage = atRun
		}
		s.stages[t.Unit] = cmp.Or(s.stages[t.Unit], stage)
	}
	for _, file := range sortedKeys(s.stages) {
		stage := s.stages[file]
		s.Units = append(s.Units, contracts.Unit{ID: file, Files: []string{file}, BlockedAt: stage, Unlisted: stage == atImport})
	}
}

func (s *session) concludeCommand(run *commandRun, out domain.Output, finished bool) {
	// A part of a suite may be empty.
	succeeded := run.ended && (run.status == 0 || (run.status == noTestsRan && run.listed && !run.hasTests))
	// No failing test accounts for a signal, or for pytest's own crash.
	crashed := run.status < 0 || run.status > killedBySignal || (run.status == internalError && startsPytest.MatchString(run.text))
	unfinished := s.Test(run.running)
	switch {
	case run.listing, !run.listed && namesRunner.MatchString(run.text), !run.listed && !succeeded && startsRunner.MatchString(run.text):
		// A runner that lists nothing has shown nothing, whatever its exit status.
		s.uncollected("", out.Stderr)
		s.Dark = true
	case !run.listed:
		s.recordByExitStatus(run, out)
	case unfinished != nil:
		t := *unfinished
		t.Status = contracts.Failed
		t.Output = "the test never ended\n" + out.Stderr
		s.RecordCase(t)
	case finished && !succeeded && (crashed || !run.explained):
		message := fmt.Sprintf("the command exited with status %d", run.status)
		if len(s.commands) > 1 {
			message += ": " + run.text
		}
		s.Find(contracts.Diagnostic{Class: language.Runtime, Message: message, Detail: out.Stderr})
	}
}

// recordByExitStatus counts a command in which no runner reported as one test.
func (s *session) recordByExitStatus(run *commandRun, out domain.Output) {
	if !s.Scope.Shard.Has(0) {
		return
	}
	id := path.Join(s.Check.Dir, "command") + "::" + run.text
	t := contracts.Test{ID: id, Status: contracts.Passed, Unit: id}
	if !run.ended || run.status != 0 {
		t.Status = contracts.Failed
		t.Output = s.Unrooted(out.Stderr)
	}
	s.Record(t)
}
