package python

import (
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

// watchedFile is a file whose lines the tests' processes are to watch. Events name it by its place in the list.
type watchedFile struct {
	Path string `json:"path"`
	// Copies are the paths among the packages at which the build has installed it.
	Copies []string `json:"copies"`
}

// place is a line of a watched file.
type place struct{ file, line int }

// unseen stands for lines that may have run where they could not be seen, as in a Python that was started without Pawl's variables.
var unseen = place{file: -1}

// sighting is a line that a process ran during a test. The process is 0 for the runner's own, and the test is "" between tests.
type sighting struct {
	place
	test    string
	process int
}

// coverage gathers the answer to Scope.Cover.
type coverage struct {
	asked []contracts.FileLines
	// statements has the first and last line of each statement that can run, for each file that compiles.
	statements map[int][][2]int
	sightings  []sighting
	// test is the one that has started and not yet finished.
	test string
}

func newCoverage(scope contracts.Scope) coverage {
	isPython := func(file contracts.FileLines) bool { return path.Ext(file.Path) == ".py" }
	return coverage{asked: those(scope.Cover, isPython), statements: map[int][][2]int{}}
}

func (c *coverage) watched(site string, done built) (files []watchedFile) {
	copies := map[string][]string{}
	for _, module := range sortedKeys(done.Copies) {
		copies[done.Copies[module]] = append(copies[done.Copies[module]], module)
	}
	for _, file := range c.asked {
		files = append(files, watchedFile{Path: path.Join(site, file.Path), Copies: copies[file.Path]})
	}
	return files
}

// take notes an event that bears on coverage. Test is the id of the test that the event names.
func (c *coverage) take(e event, test string) {
	switch e.Kind {
	case "statements":
		c.statements[e.File] = e.Spans
	case "started":
		c.test = test
	case "finished", "exited":
		c.test = ""
	case "ran":
		c.sightings = append(c.sightings, sighting{place: place{e.File, e.Line}, test: c.test, process: e.Process})
	case "imported":
		c.sightings = append(c.sightings, sighting{place: place{e.File, e.Line}})
	}
}

// linesRun returns the lines that ran during a test that passed, or outside any test.
//
// A process that outlives a test, such as a server, tells of each line once. If that was during
// a test that failed, it cannot be known whether a later one ran the line too, and then that is unseen.
func (c *coverage) linesRun(passed func(test string) bool) map[place]bool {
	firstTest := map[int]string{}
	outlives := map[int]bool{}
	for _, s := range c.sightings {
		if _, isKnown := firstTest[s.process]; !isKnown {
			firstTest[s.process] = s.test
		}
		outlives[s.process] = outlives[s.process] || (s.process != 0 && s.test != firstTest[s.process])
	}
	run := map[place]bool{}
	for _, s := range c.sightings {
		if s.test == "" || passed(s.test) {
			run[s.place] = true
		} else if outlives[s.process] {
			run[unseen] = true
		}
	}
	return run
}

// answer says which of the lines asked about were run. It leaves out a file with a line that may have run unseen.
func (c *coverage) answer(run map[place]bool, isVisible func(name string) bool) (covered []contracts.CoveredFile) {
	for number, asked := range c.asked {
		statements, compiles := c.statements[number]
		if !compiles || !isVisible(asked.Path) {
			continue
		}
		file := contracts.CoveredFile{Path: asked.Path}
		for _, span := range statements {
			start, _ := slices.BinarySearch(asked.Lines, span[0])
			end, _ := slices.BinarySearch(asked.Lines, span[1]+1)
			file.Executable = append(file.Executable, asked.Lines[start:end]...)
			if start < end && anyRun(run, number, span) {
				file.Run = append(file.Run, asked.Lines[start:end]...)
			}
		}
		if !run[unseen] || len(file.Run) == len(file.Executable) {
			covered = append(covered, file)
		}
	}
	return covered
}

func anyRun(run map[place]bool, file int, span [2]int) bool {
	for line := span[0]; line <= span[1]; line++ {
		if run[place{file, line}] {
			return true
		}
	}
	return false
}

// cover fills in Covered, once the commands have run to their end.
func (s *session) cover() {
	if !s.anyListed || s.Dark {
		return
	}
	passed := func(id string) bool { return s.Test(id) != nil && s.Test(id).Status == contracts.Passed }
	// A file that no test loaded is another project's to speak for, or may have been compiled into an extension.
	isVisible := func(name string) bool {
		isOwn := language.Within(name, s.Check.Dir) && !withinAny(name, s.nested)
		return s.loaded[name] || (isOwn && !slices.Contains(s.built.Compiled, name))
	}
	s.Covered = s.coverage.answer(s.coverage.linesRun(passed), isVisible)
}
