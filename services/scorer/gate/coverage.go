package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// maxCoveredLines bounds the lines that one request names. The files that do not fit count as unseen.
const maxCoveredLines = 20000

// coverage is what the tests ran of a change.
type coverage struct {
	// summary is nil if no sensor could see any changed line.
	summary *contracts.Coverage
	// idle lists those of the newly passing tests that ran none of the changed code, and so prove nothing.
	idle  []string
	notes []string
}

// gatherCoverage measures a candidate that is about to pass. The tests are those that would be its fixes and its witnesses.
//
// Those tests run first and by themselves, which shows whether they are idle. They often run every changed line, and then
// that is all. A whole check runs only for the lines that are left, and a Reaching check only for those that are left after that.
func gatherCoverage(c Case, trees compare.Trees, tests []contracts.Test, evidence *supply) (found coverage) {
	seen := sightings{}
	// first holds what each check saw of the newly passing tests.
	first := map[string]sightings{}
	isBlind := map[string]bool{}
	for _, run := range trees.Candidate.Checks {
		own := lists.Only(tests, func(t contracts.Test) bool { return trees.Candidate.Sensors[t.ID] == run.Check.ID })
		if len(own) == 0 || !run.IsProjects() {
			continue
		}
		scope := contracts.Scope{Cover: linesToCover(trees, run, linesAndBeside)}
		for _, t := range lists.First(own, maxNamed) {
			scope.Tests = append(scope.Tests, nameOnly(t))
		}
		report := requestCover(c, run, scope, evidence)
		seen.add(scope.Cover, report)
		isBlind[run.Check.ID] = len(scope.Cover) > 0 && len(report.Covered) == 0

		first[run.Check.ID] = sightings{}
		first[run.Check.ID].add(scope.Cover, report)
		idle, note := findIdle(c, trees, newlyPassing{tests: own, report: report, seen: first[run.Check.ID]})
		found.idle = append(found.idle, idle...)
		if note != "" {
			found.notes = append(found.notes, note)
		}
	}

	for _, reaching := range []bool{false, true} {
		if evidence.isShort() {
			return coverage{}
		}
		runs := lists.Only(trees.Candidate.Checks, func(r survey.Run) bool { return r.Check.Reaching == reaching && !isBlind[r.Check.ID] })
		// The checks run side by side, so every request is made up before any answer is taken in.
		scopes := scopesForTheRest(trees, runs, seen, first)
		for i, run := range runs {
			seen.add(scopes[i].Cover, requestCover(c, run, scopes[i], evidence))
		}
	}
	found.summary = seen.summary(trees.Diff)
	if unseen := seen.unseenFiles(trees.Diff); found.summary != nil && len(unseen) > 0 {
		found.notes = append(found.notes, "The count of changed lines leaves out "+someOf(unseen)+", which coverage could not see.")
	}
	return found
}

// scopesForTheRest returns, for each of some checks, the changed lines that no test is known to have run. A line that one
// check cannot run is still put to the others, which may build it with other features or tags.
func scopesForTheRest(trees compare.Trees, runs []survey.Run, seen sightings, first map[string]sightings) (scopes []contracts.Scope) {
	for _, run := range runs {
		openLines := func(change contracts.Change) []int {
			return lists.Without(change.Lines, func(line int) bool {
				return seen[change.Path][line] == lineRun || first[run.Check.ID][change.Path][line] == lineNotExecutable
			})
		}
		scopes = append(scopes, contracts.Scope{Cover: linesToCover(trees, run, openLines)})
	}
	return scopes
}

// requestCover returns what a check saw of some lines. A run that did not reach its end saw nothing.
func requestCover(c Case, run survey.Run, scope contracts.Scope, evidence *supply) contracts.Report {
	if len(scope.Cover) == 0 {
		return contracts.Report{}
	}
	e, _ := evidence.request(contracts.Measurement{Snapshot: c.Candidate, Check: &run.Check, Scope: scope})
	if e.Dark || e.Interrupted != "" {
		return contracts.Report{}
	}
	return e.Report
}

func linesAndBeside(change contracts.Change) []int {
	return lists.SortedSet(change.Lines, change.Beside)
}

// linesToCover returns the wanted lines of each changed file that a check might see. The user's own measures are never
// covered, since the lines that a held-out test runs would tell of it.
func linesToCover(trees compare.Trees, run survey.Run, wanted func(contracts.Change) []int) (files []contracts.FileLines) {
	if !run.Check.Tests || run.Check.Reader != nil || !run.IsProjects() || run.Stopped() || run.Unavailable != "" {
		return nil
	}
	room := maxCoveredLines
	for _, change := range trees.Diff.Changes {
		lines := wanted(change)
		isInFolder := run.Check.Dir == "." || strings.HasPrefix(change.Path, run.Check.Dir+"/")
		if !change.Source || len(lines) == 0 || len(lines) > room || !isInFolder {
			continue
		}
		toolchains := toolchainsOf(trees.Candidate, change.Path)
		if len(toolchains) == 0 || toolchains[run.Check.Toolchain] {
			files = append(files, contracts.FileLines{Path: change.Path, Lines: lines})
			room -= len(lines)
		}
	}
	return files
}

// toolchainsOf returns the set of the toolchains whose own checks take a file in.
func toolchainsOf(s survey.Survey, path string) map[string]bool {
	toolchains := map[string]bool{}
	hasFile := func(u contracts.Unit) bool { return slices.Contains(u.Files, path) }
	for _, run := range s.Checks {
		if run.IsProjects() && run.Check.Reader == nil && slices.ContainsFunc(run.Units, hasFile) {
			toolchains[run.Check.Toolchain] = true
		}
	}
	return toolchains
}

// sighting is what is known of a line. Of two that disagree, the greater holds.
type sighting int

const (
	lineUnseen sighting = iota
	lineNotExecutable
	lineMissed
	lineRun
)

// sightings holds what the sensors have said, by file and line.
type sightings map[string]map[int]sighting

// add takes in a sensor's answer, as far as it is about the lines that were asked for.
func (s sightings) add(asked []contracts.FileLines, report contracts.Report) {
	for _, file := range asked {
		answer, isAnswered := lists.Find(report.Covered, func(f contracts.CoveredFile) bool { return f.Path == file.Path })
		if !isAnswered {
			continue
		}
		said := map[int]sighting{}
		for _, line := range answer.Executable {
			said[line] = lineMissed
		}
		for _, line := range answer.Run {
			said[line] = lineRun
		}
		if s[file.Path] == nil {
			s[file.Path] = map[int]sighting{}
		}
		for _, line := range file.Lines {
			s[file.Path][line] = max(s[file.Path][line], said[line], lineNotExecutable)
		}
	}
}

// linesThatAre returns those of a change's lines of which just this is known.
func (s sightings) linesThatAre(change contracts.Change, state sighting) []int {
	return lists.Only(change.Lines, func(line int) bool { return s[change.Path][line] == state })
}

// has reports whether something is known of any line.
func (s sightings) has(state sighting) bool {
	for _, lines := range s {
		if slices.Contains(slices.Collect(maps.Values(lines)), state) {
			return true
		}
	}
	return false
}

// unseenFiles returns the source files with changed lines for which no sensor answered.
func (s sightings) unseenFiles(diff contracts.Diff) (paths []string) {
	for _, change := range diff.Changes {
		if change.Source && len(s.linesThatAre(change, lineUnseen)) > 0 {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// summary counts the changed lines that can run. It is nil if there is none.
func (s sightings) summary(diff contracts.Diff) *contracts.Coverage {
	summary := contracts.Coverage{Missed: []contracts.FileLines{}}
	for _, change := range diff.Changes {
		run := s.linesThatAre(change, lineRun)
		missed := s.linesThatAre(change, lineMissed)
		summary.Run += len(run)
		summary.Changed += len(run) + len(missed)
		if len(missed) > 0 {
			summary.Missed = append(summary.Missed, contracts.FileLines{Path: change.Path, Lines: missed})
		}
	}
	if summary.Changed == 0 {
		return nil
	}
	return &summary
}
