package maven

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// The stages at which a module can stop. The compiler reports no type error while there is a syntax error.
const (
	atStart = iota + 1
	atSyntax
	atCompile
	afterCompile
	atTestSyntax
	atTestCompile
	atRun
)

var (
	goalStarts = regexp.MustCompile(`^\[INFO\] --- \S+:([\w-]+) (?:\(.*\) )?@ (\S+) ---`)
	goalFailed = regexp.MustCompile(`^\[ERROR\] Failed to execute goal (?:(\S+) (?:\(\S*\) )?)?on project (\S+): ?(.*?)` +
		`(?: -> \[Help \d+\])?$`)
	sourceError = regexp.MustCompile(`^\[(ERROR|WARNING|WARN)\] (.+?\.java):\[(\d+)(?:,(\d+))?\] (?:error: )?(.*)`)
	errorDetail = regexp.MustCompile(`^(?:\[ERROR\] )?\s*((symbol|location|required|found|reason)\s*:.*)`)
	forkCrashed = regexp.MustCompile(`^\[ERROR\] .*(forked VM terminated without|error in the forked process|timeout .*in the fork)`)
	syntaxError = regexp.MustCompile(`expected$|^illegal (start|character)|^reached end of file|^unclosed |^not a statement|^'\w+' without`)
	undeclared  = regexp.MustCompile(`cannot find symbol: (?:\w+ )?(\w+)|package (?:\w+\.)*(\w+) does not exist`)
	unavailable = regexp.MustCompile(`Could not resolve dependencies|in offline mode|could not be resolved`)
	advice      = regexp.MustCompile(`^\[ERROR\]\s*($|-> \[Help|To see the full|Re-run Maven|For more information` +
		`|\[Help|After correcting|mvn <)`)
)

// buildLog follows what Maven prints. Tests print there too, so it can add a finding but never a pass.
type buildLog struct {
	run     *run
	current *module
	// goals lists those that were started in each module.
	goals    map[*module][]string
	failures map[*module]failure
	crashes  map[*module]string
	findings []finding
	// errors holds the first lines of Maven's own, for a failure that is no module's.
	errors []string
}

type failure struct{ goal, message string }

type finding struct {
	contracts.Diagnostic
	column    int
	isWarning bool
	// isOpen says that the lines which follow may still add to it.
	isOpen bool
}

func newBuildLog(r *run) *buildLog {
	return &buildLog{
		run:      r,
		current:  r.modules[0],
		goals:    map[*module][]string{},
		failures: map[*module]failure{},
		crashes:  map[*module]string{},
	}
}

func (l *buildLog) named(artifact string) *module {
	for _, m := range l.run.modules {
		if m.artifact() == artifact {
			return m
		}
	}
	return l.run.modules[0]
}

func (l *buildLog) take(line string) {
	line = sense.Text(line)
	if strings.HasPrefix(line, "[ERROR]") && !advice.MatchString(line) && len(l.errors) < 20 {
		l.errors = append(l.errors, strings.TrimSpace(strings.TrimPrefix(line, "[ERROR]")))
	}
	if started := goalStarts.FindStringSubmatch(line); started != nil {
		l.current = l.named(started[2])
		if !slices.Contains(l.goals[l.current], started[1]) && len(l.goals[l.current]) < 100 {
			l.goals[l.current] = append(l.goals[l.current], started[1])
		}
	} else if failed := goalFailed.FindStringSubmatch(line); failed != nil {
		l.current = l.named(failed[2])
		l.failures[l.current] = failure{goal: failed[1], message: failed[3]}
	} else if found := sourceError.FindStringSubmatch(line); found != nil {
		l.addFinding(found)
	} else if detail := errorDetail.FindStringSubmatch(line); detail != nil {
		l.addDetail(detail[1], detail[2])
	} else if forkCrashed.MatchString(line) {
		l.crashes[l.current] = line
	}
}

func (l *buildLog) addFinding(found []string) {
	name := found[2]
	if !path.IsAbs(name) {
		name = path.Join(l.run.Site.Root, l.current.dir, name)
	}
	next := finding{isWarning: found[1] != "ERROR", isOpen: true}
	next.Path = l.run.InTree(name)
	next.Message = found[5]
	// The pattern admits only digits here.
	next.Line, _ = strconv.Atoi(found[3])
	// A number that is absent reads as 0.
	next.column, _ = strconv.Atoi(found[4])
	if len(l.findings) > 0 {
		l.findings[len(l.findings)-1].isOpen = false
	}
	// Maven repeats each error at the end of the build.
	isKnown := slices.ContainsFunc(l.findings, func(known finding) bool {
		return known.Path == next.Path && known.Line == next.Line && known.column == next.column && strings.HasPrefix(known.Message, next.Message)
	})
	if next.Path != "" && !isKnown && len(l.findings) < sense.MaxDiagnostics {
		l.findings = append(l.findings, next)
	}
}

func (l *buildLog) addDetail(text, kind string) {
	if len(l.findings) == 0 || !l.findings[len(l.findings)-1].isOpen {
		return
	}
	last := &l.findings[len(l.findings)-1]
	if kind == "symbol" && last.Message == "cannot find symbol" {
		_, symbol, _ := strings.Cut(text, ":")
		last.Message += ": " + strings.TrimSpace(symbol)
		return
	}
	last.Detail = sense.Text(last.Detail + "\n" + text)
}

func (l *buildLog) started(m *module) bool { return len(l.goals[m]) > 0 }

// built reports whether Maven went through a module without a failure.
func (l *buildLog) built(m *module) bool {
	_, failed := l.failures[m]
	return l.started(m) && !failed
}

// report adds a module's findings to the check's, and returns the stage at which it stopped, or 0.
func (l *buildLog) report(m *module, hasReports bool) int {
	r := l.run
	failed, hasFailed := l.failures[m]
	if crash := l.crashes[m]; crash != "" {
		const message = "the JVM that ran the tests ended early"
		r.Place(contracts.Diagnostic{Class: language.Runtime, Unit: r.unitID(m), Message: message, Detail: crash}, 0)
		return atRun
	}
	isTestFailure := strings.Contains(failed.message, "There are test failures") && hasReports
	switch {
	case !hasFailed && !l.started(m) && !hasReports && len(l.failures) > 0 && m.pom.value("packaging") != "pom":
		// Maven skips a module that depends on one that failed.
		return atStart
	case !hasFailed || isTestFailure:
		return 0
	}
	hasSyntaxError := l.reportFindings(m, failed)
	switch {
	case strings.HasSuffix(failed.goal, ":compile") && hasSyntaxError:
		return atSyntax
	case strings.HasSuffix(failed.goal, ":compile"):
		return atCompile
	case strings.HasSuffix(failed.goal, ":testCompile") && hasSyntaxError:
		return atTestSyntax
	case strings.HasSuffix(failed.goal, ":testCompile"):
		return atTestCompile
	case hasReports:
		return 0
	case slices.Contains(l.goals[m], "testCompile"):
		return atRun
	case slices.Contains(l.goals[m], "compile"):
		return afterCompile
	default:
		return atStart
	}
}

// reportFindings places what a failed goal said of the module's files, or else the failure itself.
func (l *buildLog) reportFindings(m *module, failed failure) (hasSyntaxError bool) {
	r := l.run
	var errors, warnings []finding
	for _, found := range l.findings {
		switch {
		case r.moduleOf(found.Path) != m:
		case found.isWarning:
			warnings = append(warnings, found)
		default:
			errors = append(errors, found)
		}
	}
	isCompiler := strings.Contains(failed.goal, "maven-compiler-plugin")
	class := language.Type
	if !isCompiler {
		class = language.Lint
	}
	if len(errors) == 0 && (isCompiler || strings.Contains(failed.goal, "checkstyle")) && !unavailable.MatchString(failed.message) {
		// The project has made its warnings fatal.
		errors = warnings
		class = language.Lint
	}
	for _, found := range errors {
		found.Unit = r.unitID(m)
		found.Class = class
		if isCompiler && syntaxError.MatchString(found.Message) {
			found.Class = language.Syntax
			hasSyntaxError = true
		}
		r.Place(found.Diagnostic, found.column)
	}
	if len(errors) == 0 {
		goal := cmp.Or(failed.goal, "the build")
		r.Place(contracts.Diagnostic{
			Class:   classOfFailure(failed.message, language.Build),
			Unit:    r.unitID(m),
			Path:    m.file,
			Message: goal + " fails: " + cmp.Or(failed.message, l.lineAfter(failed.goal)),
			Detail:  strings.Join(l.errors, "\n"),
		}, 0)
	}
	return hasSyntaxError
}

// lineAfter returns the error that follows the one about a goal. Some plugins start their message on a new line.
func (l *buildLog) lineAfter(goal string) string {
	i := slices.IndexFunc(l.errors, func(line string) bool { return strings.Contains(line, goal) })
	if i < 0 || i+1 == len(l.errors) {
		return "see its output"
	}
	return l.errors[i+1]
}

func classOfFailure(message, otherwise string) string {
	if unavailable.MatchString(message) {
		return language.Dependency
	}
	return otherwise
}

// projectFault describes a failure that came before any module was built, such as a broken POM.
func (l *buildLog) projectFault() contracts.Diagnostic {
	said := strings.Join(l.errors, "\n")
	return contracts.Diagnostic{
		Class:   classOfFailure(said, language.Manifest),
		Path:    l.run.modules[0].file,
		Message: "Maven cannot start the build",
		Detail:  said,
	}
}
