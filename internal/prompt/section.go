package prompt

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// section is one Markdown file of a library.
type section struct {
	ID       string
	Version  int
	Role     contracts.Role
	Required bool
	MaxBytes int `yaml:"max_bytes"`
	Vars     map[string]struct{ Type string }

	// file is its path, text is all of the file, and body is what follows the front matter.
	file, text, body string
}

var (
	frontMatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?)\n---[ \t]*(?:\n(.*))?\z`)
	placeholder = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`)
	boundedText = regexp.MustCompile(`^BoundedText<([1-9]\d{0,6})>$`)
)

func parseSection(file, text string) (section, error) {
	s := section{file: file, text: text}
	parts := frontMatter.FindStringSubmatch(text)
	if parts == nil {
		return s, errors.New("it must start with YAML front matter between two lines of ---")
	}
	// The newline stands for the opening ---, so that an error has the file's own line number.
	decoder := yaml.NewDecoder(strings.NewReader("\n" + parts[1]))
	decoder.KnownFields(true)
	s.body = strings.TrimSpace(parts[2])
	return s, decoder.Decode(&s)
}

func (s section) library() string { return path.Dir(s.ID) }

// bound returns the most bytes that a variable's value may have, or 0 if its type is unknown.
func (s section) bound(name string) int {
	if s.Vars[name].Type == "Int" {
		return len("-9223372036854775808")
	}
	found := boundedText.FindStringSubmatch(s.Vars[name].Type)
	if found == nil {
		return 0
	}
	// The pattern has matched only digits.
	size, _ := strconv.Atoi(found[1])
	return size
}

// faults lints the section.
func (s section) faults() []string {
	var l lint
	l.require(strings.Count(s.ID, "/") == 1, "the id %q is not of the form LIBRARY/NAME", s.ID)
	l.require(s.Version > 0, "version must be 1 or more")
	l.require(s.Role == contracts.RoleSystem || s.Role == contracts.RoleUser, "the role %q is neither system nor user", s.Role)
	l.require(s.body != "", "the section has no text")

	used := map[string]bool{}
	for _, name := range s.placeholders() {
		_, declared := s.Vars[name]
		// One that is used twice is reported once.
		l.require(declared || used[name], "undeclared variable %s", name)
		used[name] = true
	}
	supplied, isPawls := variables[s.library()]
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		l.require(used[name], "unused variable %s", name)
		l.require(s.bound(name) > 0, "unknown type %q of %s: use BoundedText<N> or Int", s.Vars[name].Type, name)
		if isPawls {
			isSupplied := slices.Contains(commonVariables, name) || slices.Contains(supplied, name)
			l.require(s.Vars[name].Type != "Int" || name == "rejections", "%s is text, and not an Int", name)
			l.require(isSupplied, "Pawl gives the %s library no variable %s", s.library(), name)
		}
	}

	const tooLarge = "over max_bytes: with its variables at their bounds the section has %d bytes, and max_bytes is %d"
	size := s.largestSize()
	l.require(size <= s.MaxBytes, tooLarge, size, s.MaxBytes)
	return l.faults
}

// lint gathers what is wrong with a section.
type lint struct{ faults []string }

func (l *lint) require(holds bool, format string, args ...any) {
	if !holds {
		l.faults = append(l.faults, fmt.Sprintf(format, args...))
	}
}

// placeholders returns the name in each of the body's placeholders, repeats included.
func (s section) placeholders() []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(s.body, -1) {
		names = append(names, match[1])
	}
	return names
}

// largestSize returns how many bytes the section has when every variable is at its bound.
func (s section) largestSize() int {
	size := len(placeholder.ReplaceAllString(s.body, ""))
	for _, name := range s.placeholders() {
		size += s.bound(name)
		if untrusted[name] {
			size += len(delimited(""))
		}
	}
	return size
}

// render returns "" for an optional section with an empty variable. Values are
// put in place in one pass, so they are never read as a template.
func (s section) render(values Values) string {
	for name := range s.Vars {
		if values[name] == "" && !s.Required {
			return ""
		}
	}
	return placeholder.ReplaceAllStringFunc(s.body, func(match string) string {
		name := placeholder.FindStringSubmatch(match)[1]
		value := shorten(values[name], s.bound(name))
		if untrusted[name] {
			return delimited(value)
		}
		return value
	})
}

// shorten returns at most bound bytes of a text. If the bound has room for a notice that says so, it is the middle that is left out.
func shorten(text string, bound int) string {
	const notice = 48
	if len(text) > bound && bound > 2*notice {
		text = clip.Middle(text, bound-notice)
	}
	return strings.ToValidUTF8(text[:min(len(text), bound)], "")
}

// delimited names the tags after the text's own hash, so the text cannot close them.
func delimited(text string) string {
	tag := "data-" + contracts.DigestOf([]byte(text)).Hex()[:12]
	return "<" + tag + ">\n" + text + "\n</" + tag + ">"
}
