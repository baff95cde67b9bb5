package typescript

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// suite is a run of a package's tests so far. Each test file is a unit.
type suite struct {
	reading
	trace trace
	// only holds the files that the run is narrowed to, if it is.
	only []string
	// faulty holds each file that was run, and whether it failed outside its tests.
	faulty map[string]bool
	// seen counts the tests with each id, and places remembers where each title stands in its file.
	seen   map[string]int
	places map[[2]string]contracts.Test
	// outcomes says how each step went, and titles holds each test's titles, the outermost first.
	outcomes []*outcome
	titles   map[string][]string
	// hits holds the probes that were reached, if any were set.
	hits map[hit]bool
}

func (r reading) test(ctx context.Context) error {
	own := r.ownSteps()
	r.followRunner(own)
	if len(r.Scope.Cover) > 0 {
		return r.cover(ctx)
	}
	selected := r.Selected()
	var plants []sense.Plant
	if r.Scope.Plant {
		plants = r.plant(selected)
		if len(plants) == 0 {
			return nil
		}
		selected = slices.DeleteFunc(selected, r.isStep)
	}
	s, err := r.runUnits(ctx, selected)
	if err == nil {
		r.Swallowed = s.isSwallowed(ctx, own)
	}
	r.Mark(plants)
	return err
}

// runUnits runs at least some units, or all if none is named.
func (r reading) runUnits(ctx context.Context, units []string) (*suite, error) {
	// A step that counts by its exit code may run any file.
	if slices.ContainsFunc(units, r.isStep) {
		units = nil
	}
	s, err := r.runSuite(ctx, units)
	if err == nil && s.missesSome() {
		r.Report = sense.Report{}
		return r.runSuite(ctx, nil)
	}
	return s, err
}

// aside returns a reading of the same check, for a further run whose results stay out of the report.
func (r reading) aside() reading {
	return reading{&language.Reading{Site: r.Site, Check: r.Check, Dialect: r.Dialect, Undeclared: r.Undeclared}}
}

// missesSome reports whether a narrowed run left out a file that was asked for. Another file may be what loads it.
func (s *suite) missesSome() bool {
	return slices.ContainsFunc(s.only, func(name string) bool {
		_, ran := s.faulty[name]
		return !ran && inTree(s.Site, name)
	})
}

func (r reading) newSuite(only []string) *suite {
	return &suite{
		reading: r,
		only:    only,
		faulty:  map[string]bool{},
		seen:    map[string]int{},
		places:  map[[2]string]contracts.Test{},
		titles:  map[string][]string{},
		hits:    map[hit]bool{},
	}
}

// runSteps runs some steps, and takes in what their runners report.
func (s *suite) runSteps(ctx context.Context, steps []step) (domain.Output, error) {
	command := s.stepCommand()
	var wanted []string
	for _, name := range s.only {
		wanted = append(wanted, path.Join(s.Site.Root, name))
	}
	command.Env = append(command.Env, "PAWL_ONLY="+strings.Join(wanted, "\n"))
	if len(s.Scope.Cover) > 0 {
		command.Env = append(command.Env, "PAWL_COVER=1")
	}
	run := stepRun{take: s.take}
	out, err := run.run(ctx, s.Site, command, steps)
	s.outcomes = run.outcomes
	return out, err
}

func (r reading) runSuite(ctx context.Context, only []string) (*suite, error) {
	s := r.newSuite(only)
	built := readRecord(r.Site, r.Check.Dir, buildRecord)
	installed := readRecord(r.Site, r.Check.Dir, installRecord)
	s.trace = built.Trace
	steps := r.steps()
	if len(only) > 0 || len(r.Scope.Cover) > 0 {
		steps = slices.DeleteFunc(steps, step.onlyChecksTypes)
	}
	out, err := s.runSteps(ctx, steps)
	s.listUnits()
	if err != nil {
		return s, err
	}
	if err := s.judgeSteps(s.outcomes, out); err != nil {
		return s, err
	}
	// An install script that failed matters only if something does not work.
	if len(r.Diagnostics) > 0 || slices.ContainsFunc(r.Tests, func(t contracts.Test) bool { return t.Status == contracts.Failed }) {
		installed.addTo(r)
	}
	built.addTo(r)
	r.Reached = s.trace.files()
	r.Traced = s.trace.complete()
	return s, nil
}

// steps returns the steps of the check's command.
func (r reading) steps() []step { return split(r.Check.Dir, r.Check.Command[2]) }

// stepCommand returns the folder and the variables with which a package manager would run the check's steps.
func (r reading) stepCommand() domain.Command {
	name := path.Join(r.Check.Dir, "package.json")
	command := domain.Command{Dir: r.Check.Dir, Sidecars: r.Check.Tests}
	command.Env = []string{"npm_command=run-script", "npm_package_json=" + path.Join(r.Site.Root, name)}
	for key, value := range parseManifest(language.Read(r.Site, name)).variables("test") {
		command.Env = append(command.Env, key+"="+strings.ReplaceAll(value, "\x00", ""))
	}
	return command
}

// take adds one event of a step to the report.
func (s *suite) take(o *outcome, e event) {
	if e.Type == "ran" {
		s.noteHit(e)
		return
	}
	wasForTrace := s.trace.take(s.Site, e)
	if wasForTrace || s.Full() || len(s.faulty) > sense.MaxTests {
		return
	}
	file := ""
	if e.File != "" {
		file = s.InTree(e.File)
	}
	if e.Type == "file" && len(s.only) > 0 && !slices.Contains(s.only, file) {
		return
	}
	if _, known := s.faulty[file]; !known && file != "" {
		s.faulty[file] = false
	}
	if e.Type == "fault" || e.Status == contracts.Failed {
		o.failures++
	}
	switch e.Type {
	case "fault":
		s.fault(file, e.Text)
	case "test", "assertion":
		s.record(cmp.Or(file, path.Join(s.Check.Dir, "package.json")), e)
	}
}

// listUnits makes a unit of each file that was run. One that failed before it had reported any test is blocked.
func (s *suite) listUnits() {
	listed := map[string]bool{}
	for _, t := range s.Tests {
		listed[t.Unit] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.faulty)) {
		unit := contracts.Unit{ID: name, Files: []string{name}}
		if s.faulty[name] && !listed[name] {
			unit.BlockedAt = 1
			unit.Unlisted = true
		}
		s.Units = append(s.Units, unit)
	}
}

const longestTitle = 1000

// record adds a test. An assertion is a case of the test around it, and tests whose titles are made up as they run share a parent.
func (s *suite) record(file string, e event) {
	if len(e.Titles) == 0 || !slices.Contains([]contracts.Status{contracts.Passed, contracts.Failed, contracts.Skipped}, e.Status) {
		return
	}
	title := e.Titles[len(e.Titles)-1]
	outer := slices.DeleteFunc(e.Titles[:len(e.Titles)-1], func(title string) bool { return title == "" })
	group := clip.Middle(strings.Join(append([]string{file}, outer...), " > "), 4*longestTitle)
	declared := title
	if e.Type == "assertion" && len(outer) > 0 {
		declared = outer[len(outer)-1]
	}
	t := s.declaration(file, declared)
	switch {
	case t.Line == 0 && e.Type == "assertion":
		t.Parent = file + " > (generated)"
	case t.Line == 0:
		t.Parent = group + " > (generated)"
	case e.Type == "assertion" && len(outer) > 0:
		t.Parent = group
	}
	t.ID = s.Unrooted(group + " > " + clip.Middle(title, longestTitle))
	s.seen[t.ID]++
	if s.seen[t.ID] > 1 {
		t.ID += fmt.Sprint(" #", s.seen[t.ID])
	}
	s.titles[t.ID] = slices.Concat(outer, []string{title})
	t.Status = e.Status
	t.Output = frames.ReplaceAllString(e.Text, "")
	s.RecordCase(t)
}

// declaration returns a test with the place and the code of a title in a file. Its Line is 0 if the title is not written there.
func (s *suite) declaration(file, title string) contracts.Test {
	key := [2]string{file, title}
	if t, known := s.places[key]; known {
		return t
	}
	t := contracts.Test{Unit: file, Path: file}
	source := s.Source(file)
	at := -1
	for _, quote := range []string{`"`, `'`, "`"} {
		at = max(at, strings.Index(source.Code, quote+title+quote))
	}
	if at >= 0 {
		call := max(strings.LastIndexByte(source.Bare[:at], '('), 0)
		t.Line = source.Line(at)
		t.Body = source.Sketch(at+len(title)+2, source.Closing(call))
	}
	s.places[key] = t
	return t
}

var (
	frames = regexp.MustCompile(`\n\s+at .*(node_modules/|node:|<anonymous>\)|/pawl-hook\.).*`)
	thrown = regexp.MustCompile(`(?m)^\s*(\w*Error\b.*|Cannot find module.*|.*error.? TS\d+.*)$`)
)

// fault reports a failure that is no one test's. The file is "" if it is no one file's either.
func (s *suite) fault(file, text string) {
	text = sense.Text(frames.ReplaceAllString(text, ""))
	first, _, _ := strings.Cut(text, "\n")
	message := cmp.Or(strings.TrimSpace(thrown.FindString(text)), first, "the file failed outside any test")
	detail := strings.TrimPrefix(text, message)
	if file == "" {
		message = "an error outside any test: " + message
	} else {
		s.faulty[file] = true
	}
	s.Place(contracts.Diagnostic{Class: language.Runtime, Unit: file, Path: file, Message: message, Detail: detail}, 0)
}
