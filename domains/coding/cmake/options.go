package cmake

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func isListFile(name string) bool { return language.Named(name, listFile, "*.cmake") }

// ownListFiles returns a project's CMake files by their paths, without those of the code that it borrows.
func ownListFiles(files domain.Files, dir string) map[string][]statement {
	parsed := map[string][]statement{}
	for _, name := range files.Paths {
		if language.Within(name, dir) && isListFile(name) && !language.Borrowed(language.Relative(name, dir)) {
			parsed[name] = parse(files.Text(name))
		}
	}
	// A folder that names a project of its own has options of its own, as a copy of GoogleTest does.
	var nested []string
	for name, list := range parsed {
		isTestSuite := testFolder.MatchString(path.Base(path.Dir(name)) + "/")
		if path.Base(name) == listFile && path.Dir(name) != dir && !isTestSuite && calls(list, "project") {
			nested = append(nested, path.Dir(name))
		}
	}
	maps.DeleteFunc(parsed, func(name string, _ []statement) bool {
		return slices.ContainsFunc(nested, func(folder string) bool { return language.Within(name, folder) })
	})
	return parsed
}

func ownStatements(files domain.Files, dir string) []statement {
	var all []statement
	for _, list := range ownListFiles(files, dir) {
		all = append(all, flatten(list)...)
	}
	return all
}

func enablesTests(files domain.Files, dir string) bool {
	return slices.ContainsFunc(ownStatements(files, dir), func(s statement) bool {
		return s.name == "enable_testing" || (s.name == "include" && s.first() == "CTest")
	})
}

func isOption(s statement) bool { return s.name == "option" || s.name == "cmake_dependent_option" }

var (
	wordBoundary = regexp.MustCompile(`([a-z\d])([A-Z])`)
	testWord     = regexp.MustCompile(`(^|_)(UNIT)?TEST(S|ING)?(_|$)`)
	// These switch tests off, or ask for more than a compiler and a sandbox.
	specialWord = regexp.MustCompile(`(^|_)(DISABLE|SKIP|NO|NOT|WITHOUT|INSTALL|FUZZ\w*|CUDA|GPU|MPI|BENCH\w*|PERF\w*|COVERAGE|VALGRIND` +
		`|\w*SAN|SANITIZE\w*|ONLINE|NETWORK|INTEGRATION|LONG|SLOW|STRESS|ONLY|SYSTEM|EXTERNAL)(_|$)`)
	plainWords = []string{"BUILD", "ENABLE", "WITH", "UNIT", "TEST", "TESTS", "TESTING", "UNITTEST", "UNITTESTS"}
	isOn       = regexp.MustCompile(`(?i)^(on|true|yes|y|1)$`)
	definition = regexp.MustCompile(`^(?:-D)?(\w+)(?::BOOL)?=(\w+)$`)
)

// normalized returns a name such as JSON_BuildTests as JSON_BUILD_TESTS.
func normalized(name string) string {
	name = strings.NewReplacer("-", "_", "+", "P").Replace(name)
	return strings.ToUpper(wordBoundary.ReplaceAllString(name, "${1}_${2}"))
}

// isAboutTests reports whether an option adds tests that need nothing special.
func isAboutTests(option string) bool {
	return testWord.MatchString(normalized(option)) && !specialWord.MatchString(normalized(option))
}

// isMainSwitch reports whether an option's name says "build the tests", and nothing more than whose they are.
func isMainSwitch(option, project string) bool {
	var rest []string
	for word := range strings.SplitSeq(normalized(option), "_") {
		if !slices.Contains(plainWords, word) {
			rest = append(rest, word)
		}
	}
	isPrefix := len(rest) == 1 && strings.HasPrefix(normalized(option), rest[0]+"_")
	namesProject := strings.Contains(strings.ReplaceAll(normalized(project), "_", ""), strings.Join(rest, ""))
	return isAboutTests(option) && (namesProject || isPrefix)
}

// testOptions returns the options that a contributor would switch on to get the project's tests.
func testOptions(files domain.Files, dir string) []string {
	project := ""
	for _, s := range flatten(parse(files.Text(path.Join(dir, listFile)))) {
		if s.name == "project" {
			project = s.first()
		}
	}
	var known, assigned []string
	for _, s := range ownStatements(files, dir) {
		switch {
		case isOption(s):
			known = append(known, strings.ReplaceAll(s.first(), "${PROJECT_NAME}", project))
		case s.name == "if":
			known = append(known, s.arguments...)
		case s.name == "set" && !slices.Contains(s.arguments, "CACHE"):
			assigned = append(assigned, s.first())
		}
	}
	var chosen []string
	for _, option := range known {
		if plainName.MatchString(option) && isMainSwitch(option, project) && !slices.Contains(conditionWords, option) {
			chosen = append(chosen, option)
		}
	}
	if len(chosen) == 0 {
		for _, option := range switchedOn(files, dir) {
			if isAboutTests(option) && slices.Contains(known, option) && !slices.Contains(assigned, option) {
				chosen = append(chosen, option)
			}
		}
	}
	return lists.SortedSet(chosen)
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z]\w*$`)
	// In a condition, TEST is an operator and not a variable.
	conditionWords = []string{"TEST", "test", "tests"}
)

// switchedOn returns the options that the project's CI or its presets switch on.
func switchedOn(files domain.Files, dir string) []string {
	var options []string
	for _, step := range language.Automation(files) {
		if !step.Runs("cmake") {
			continue
		}
		for _, word := range step.Words {
			if set := definition.FindStringSubmatch(word); set != nil && isOn.MatchString(set[2]) {
				options = append(options, set[1])
			}
		}
	}
	var presets struct {
		ConfigurePresets []struct{ CacheVariables language.Table }
	}
	// Most projects have no presets.
	_ = language.JSON.Decode(files.Text(path.Join(dir, "CMakePresets.json")), &presets)
	for _, preset := range presets.ConfigurePresets {
		for option, value := range preset.CacheVariables {
			if typed, isTyped := value.(language.Table); isTyped {
				value = typed["value"]
			}
			if text, _ := value.(string); value == true || isOn.MatchString(text) {
				options = append(options, option)
			}
		}
	}
	return options
}
