package cmake

import (
	"cmp"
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

const (
	opening = "[‘'`]"
	closing = "[’']"
)

var (
	undeclared = regexp.MustCompile(`(?:undefined reference to|declaration of function|undeclared \w+|member named|type name) ` +
		opening + `(?:\w+::)*(\w+)` +
		`|` + opening + `(?:\w+::)*(\w+)` + closing + ` (?:undeclared|was not declared|is not a member|has not been declared|does not name)` +
		`|(\w+)\.h\w*(?:: No such file|' file not found)`)
	compilerError = regexp.MustCompile(`^(.+?):(\d+):(?:(\d+):)? (?:fatal )?error: (.*)`)
	// The compiler gives these on its way to an error in a header, or in a template.
	compilerTrail = regexp.MustCompile(`^(?:In file included from |from )(.+?):(\d+)|^(.+?):(\d+):\d+:\s+required from`)
	linkerError   = regexp.MustCompile(`(undefined reference to .*|multiple definition of [^;]*|cannot find -l\S+)`)
	// Ninja names the step that failed before its output, and make after it.
	failedStep = regexp.MustCompile(`^FAILED: (?:\[code=\d+\] )?(\S+)|^\S*make\S*: \*\*\* \[(?:.*: )?(.+)\] Error`)
	objectOf   = regexp.MustCompile(`CMakeFiles/([^/]+)\.dir/`)
)

// compileLog turns what a build prints into findings.
type compileLog struct {
	*run
	// trailPath and trailLine are the last place in the tree that led the compiler to another file.
	trailPath string
	trailLine int
	// blamed lists the targets of which a step failed.
	blamed []string
}

func (l *compileLog) blames(t *target) bool { return slices.Contains(l.blamed, t.name) }

func (l *compileLog) take(line string) {
	line = sense.Text(line)
	if step := failedStep.FindStringSubmatch(line); step != nil {
		l.blame(cmp.Or(step[1], step[2]))
	} else if found := compilerError.FindStringSubmatch(line); found != nil {
		l.placeError(found)
	} else if found := linkerError.FindString(line); found != "" {
		l.Place(contracts.Diagnostic{Class: language.Build, Unit: l.linkedUnit(), Message: found, Detail: l.tidy(line)}, 0)
	} else if trail := compilerTrail.FindStringSubmatch(line); trail != nil {
		l.follow(trail)
	}
}

func (l *compileLog) follow(trail []string) {
	if name := l.InTree(absolute(l.folder.path, strings.TrimSpace(trail[1]+trail[3]))); name != "" {
		l.trailPath = name
		// The pattern admits only digits here.
		l.trailLine, _ = strconv.Atoi(trail[2] + trail[4])
	}
}

func (l *compileLog) blame(output string) {
	l.trailPath = ""
	l.trailLine = 0
	if object := objectOf.FindStringSubmatch(output); object != nil {
		l.blamed = append(l.blamed, object[1])
		return
	}
	for _, t := range l.targets {
		if t.artifact == absolute(l.folder.path, output) {
			l.blamed = append(l.blamed, t.name)
		}
	}
}

func (l *compileLog) linkedUnit() string {
	if !l.usesNinja || len(l.blamed) == 0 {
		return ""
	}
	return l.unitID(l.blamed[len(l.blamed)-1])
}

func (l *compileLog) placeError(found []string) {
	finding := contracts.Diagnostic{Class: classOf(found[4]), Path: l.InTree(absolute(l.folder.path, found[1])), Message: l.tidy(found[4])}
	// The pattern admits only digits here.
	finding.Line, _ = strconv.Atoi(found[2])
	// A number that is absent reads as 0.
	column, _ := strconv.Atoi(found[3])
	if finding.Path == "" {
		finding.Path = l.trailPath
		finding.Line = l.trailLine
		finding.Detail = l.tidy(found[0])
	}
	// A file that several targets compile gives one finding, so its unit does not depend on which came first.
	owner := slices.IndexFunc(l.targets, func(t *target) bool { return slices.Contains(t.sources, finding.Path) })
	if owner >= 0 {
		finding.Unit = l.unitID(l.targets[owner].name)
	}
	l.Place(finding, column)
}

func classOf(message string) string {
	switch {
	case strings.Contains(message, "[-W") || strings.Contains(message, "No such file") || strings.HasPrefix(message, "#error"):
		return language.Build
	case strings.HasPrefix(message, "expected ") || strings.HasPrefix(message, "missing terminating") || strings.HasPrefix(message, "stray "):
		return language.Syntax
	default:
		return language.Type
	}
}

// tidy returns text without the path at which the build folder happens to be.
func (r *run) tidy(text string) string { return strings.ReplaceAll(text, r.folder.path, "build") }

var configureError = regexp.MustCompile(`^CMake Error(?: (?:at|in) (.+?)(?::(\d+))?(?: \(\w+\))?)?:(.*)$`)

// configureLog gathers CMake's errors, each of which is a heading and some indented lines.
type configureLog struct {
	errors []contracts.Diagnostic
	isOpen bool
}

func (l *configureLog) take(line string) {
	heading := configureError.FindStringSubmatch(line)
	switch {
	case heading != nil && len(l.errors) < sense.MaxDiagnostics:
		// A number that is absent reads as 0.
		number, _ := strconv.Atoi(heading[2])
		l.errors = append(l.errors, contracts.Diagnostic{Class: language.Manifest, Path: heading[1], Line: number, Message: heading[3]})
		l.isOpen = true
	case line == "":
	case l.isOpen && strings.HasPrefix(line, " "):
		last := &l.errors[len(l.errors)-1]
		last.Message = sense.Text(last.Message + " " + strings.TrimSpace(line))
	default:
		l.isOpen = false
	}
}

var packageMissing = regexp.MustCompile(`Could NOT find|Could not find a package configuration|A required package was not found`)

func (r *run) reportConfigure(log *configureLog, out domain.Output) {
	r.Dark = true
	if len(log.errors) == 0 {
		r.Place(contracts.Diagnostic{Class: language.Manifest, Message: "CMake cannot configure the project", Detail: r.tidy(out.Stdout)}, 0)
	}
	if downloads := r.missingDownloads(); len(downloads) > 0 {
		r.Place(contracts.Diagnostic{Class: language.Dependency, Message: downloadsRemedy(downloads)}, 0)
	}
	for _, finding := range log.errors {
		if finding.Path != "" {
			finding.Path = r.InTree(finding.Path)
		}
		finding.Message = r.tidy(finding.Message)
		if packageMissing.MatchString(finding.Message) {
			finding.Class = language.Dependency
			finding.Detail = "Install the package on this machine, or set the option that does without it under features in pawl.toml."
		}
		r.Place(finding, 0)
	}
}

var downloadOption = regexp.MustCompile(`(?m)^FETCHCONTENT_SOURCE_DIR_(\S+):PATH=\r?$`)

// missingDownloads returns what FetchContent was asked for and was given no folder for. Its cache has an entry for each.
func (r *run) missingDownloads() []string {
	var names []string
	for _, entry := range downloadOption.FindAllSubmatch(r.folder.read("CMakeCache.txt"), -1) {
		names = append(names, string(entry[1]))
	}
	return names
}

func downloadsRemedy(names []string) string {
	return "the project downloads " + strings.ToLower(strings.Join(names, " and ")) + " with FetchContent, and a build has no network. " +
		"Name a copy on this machine in pawl.toml, under [[project]]: features = [\"FETCHCONTENT_SOURCE_DIR_" + names[0] + "=" +
		path.Join("/usr/src", strings.ToLower(names[0])) + "\"]"
}
