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
	size, _ := strconv.Atoi(found[1]) // it is digits
	return size
}

func (s section) faults() (faults []string) {
	need := func(holds bool, format string, args ...any) {
		if !holds {
			faults = append(faults, fmt.Sprintf(format, args...))
		}
	}
	need(strings.Count(s.ID, "/") == 1, "the id %q is not of the form LIBRARY/NAME", s.ID)
	need(s.Version > 0, "version must be 1 or more")
	need(s.Role == contracts.RoleSystem || s.Role == contracts.RoleUser, "the role %q is neither system nor user", s.Role)
	need(s.body != "", "the section has no text")
	size := len(placeholder.ReplaceAllString(s.body, ""))
	used := map[string]bool{}
	for _, match := range placeholder.FindAllStringSubmatch(s.body, -1) {
		name := match[1]
		_, declared := s.Vars[name]
		need(declared || used[name], "undeclared variable %s", name)
		size = size + s.bound(name)
		used[name] = true
		if untrusted[name] {
			size += len(delimited(""))
		}
	}
	supplied, isPawls := variables[s.library()]
	for _, name := range slices.Sorted(maps.Keys(s.Vars)) {
		need(used[name], "unused variable %s", name)
		need(s.bound(name) > 0, "unknown type %q of %s: use BoundedText<N> or Int", s.Vars[name].Type, name)
		need(s.Vars[name].Type != "Int" || !isPawls || name == "rejections", "%s is text, and not an Int", name)
		need(!isPawls || slices.Contains(commonVariables, name) || slices.Contains(supplied, name), "Pawl gives the %s library no variable %s", s.library(), name)
	}
	need(size <= s.MaxBytes, "over max_bytes: with its variables at their bounds the section has %d bytes, and max_bytes is %d", size, s.MaxBytes)
	return faults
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

// shorten leaves out the middle of a long text, and has room for saying so if the bound allows.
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
