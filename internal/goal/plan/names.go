package plan

import (
	"regexp"
	"slices"
	"strings"
)

// Matching returns a test for the names that a pattern is all of, where * stands for any text. That is how the gate reads a pattern.
func Matching(pattern string) func(name string) bool { return between(`^`, pattern, `$`) }

// Mentioning returns a test for the ids and paths that a pattern is some whole parts of. A model that has yet to see
// the ids writes TestTotal for example.com/cart.TestTotal/empty, and test_total for tests/test_cart.py::test_total[0].
func Mentioning(pattern string) func(name string) bool {
	return between(`(?:^|[./: ])`, pattern, `(?:$|[/\[:]| > )`)
}

func between(start, pattern, end string) func(name string) bool {
	literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
	expression := regexp.MustCompile(`(?s)` + start + strings.ReplaceAll(literal, `\*`, ".*") + end)
	return func(name string) bool { return pattern != "" && name != "" && expression.MatchString(name) }
}

// readingTools only read, so the planning model may call them before it proposes anything.
var readingTools = []string{"read_file", "list_files", "glob", "grep"}

// IsReadingTool reports whether the planning model may look at the project with a tool.
func IsReadingTool(name string) bool { return slices.Contains(readingTools, name) }
