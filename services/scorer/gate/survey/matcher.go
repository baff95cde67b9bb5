package survey

import (
	"regexp"
	"strings"
)

// Matcher reports whether a name, such as that of a test or a file, is one of some chosen ones.
type Matcher func(name string) bool

// Matching returns a Matcher for any of the patterns that a user wrote. In a pattern, * matches anything.
func Matching(patterns []string) Matcher {
	if len(patterns) == 0 {
		return func(string) bool { return false }
	}
	alternatives := make([]string, len(patterns))
	for i, pattern := range patterns {
		literal := regexp.QuoteMeta(strings.ToValidUTF8(pattern, "\uFFFD"))
		alternatives[i] = strings.ReplaceAll(literal, `\*`, ".*")
	}
	return regexp.MustCompile(`(?s)^(?:` + strings.Join(alternatives, "|") + `)$`).MatchString
}

// In returns a Matcher for the members of a set.
func In(set map[string]bool) Matcher {
	return func(name string) bool { return set[name] }
}
