package python

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

func isArchive(name string) bool { return language.Named(name, "*.whl", "*.tar.gz", "*.zip") }

// isPlain reports whether a line asks for a package of a registry, and for nothing else.
func isPlain(line string) bool {
	parts := requirement.FindStringSubmatch(line)
	return parts != nil && !isArchive(parts[1]) && !strings.HasPrefix(parts[3], "@") && !strings.Contains(line, " -")
}

// nameOf returns the name of the package that a requirement asks for, or "".
func nameOf(line string) string { return canonical(firstGroup(requirement, line)) }

func asksFor(name string) func(line string) bool {
	return func(line string) bool { return nameOf(line) == name }
}

func bothMarkers(first, second string) string {
	first = strings.TrimSpace(first)
	second = strings.TrimSpace(second)
	if first == "" || second == "" {
		return first + second
	}
	return "(" + first + ") and (" + second + ")"
}

func withMarker(line, marker string) string {
	if marker == "" {
		return line
	}
	return line + " ; " + marker
}

// withoutMarker returns a requirement without its marker and without spaces.
func withoutMarker(line string) string {
	wanted, _, _ := strings.Cut(line, ";")
	return strings.ReplaceAll(wanted, " ", "")
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' || r == '\n' })
}

// isConstraint leaves out the lines with extras, which installers refuse as constraints.
func isConstraint(line string) bool { return isPlain(line) && !strings.Contains(line, "[") }
