package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

// startupFiles make Python or pytest load code before any test.
var startupFiles = []string{"sitecustomize.py", "usercustomize.py", "entry_points.txt"}

// settings implements language.Language.Settings. What only says where the code is, and so excuses nothing, stays as into has it.
func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case language.Named(name, "pyproject.toml"):
		return withAdditions(name, graftPyproject(into, from), into), true
	case language.Named(name, "setup.cfg", "tox.ini"):
		return withAdditions(name, keepMypyLayout(graftSections(into, from), into), into), true
	case language.Named(name, "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"):
		return withAdditions(name, from, into), true
	case language.Named(name, "conftest.py"):
		return graftConftest(into, from), true
	case language.Named(name, "mypy.ini", ".mypy.ini"):
		return keepMypyLayout(from, into), true
	case language.Named(name, "ruff.toml", ".ruff.toml"):
		return keepKeys(language.TOML, from, into, ruffLayout), true
	case language.Named(name, "pyrightconfig.json"):
		return keepKeys(language.JSON, from, into, pyrightLayout), true
	default:
		// A file in the environment could be imported in place of the runner.
		isInEnvironment := strings.Contains("/"+name, "/.venv/")
		return from, language.Named(name, startupFiles...) || isInEnvironment
	}
}

var toolSection = regexp.MustCompile(`(?m)^\[(tool:pytest|pytest|mypy[^\]]*)\].*(\n([^\[\n].*)?)*`)

// graftSections gives an INI file the sections for pytest and mypy that another version has.
func graftSections(into, from []byte) []byte {
	ours := strings.Join(toolSection.FindAllString(string(into), -1), "\n")
	theirs := strings.Join(toolSection.FindAllString(string(from), -1), "\n")
	if slices.Equal(strings.Fields(ours), strings.Fields(theirs)) {
		return into
	}
	otherSections := toolSection.ReplaceAllString(string(into), "")
	return []byte(otherSections + "\n" + theirs)
}

const (
	moduleHead     = `\A(?:\s|#.*\n)*`
	definitionHead = `\b(?:def|class)\s+(\w+)(?:[^"']|"[^"\n]*"|'[^'\n]*')*?:\s*\n\s*`
)

// docstring has the name of what is documented in its first group, which is empty for the module, and the string in its second.
var docstring = regexp.MustCompile(`(?:` + moduleHead + `|` + definitionHead + `)([rR]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''))`)

// graftDoctests implements language.Language.InlineTests. Where the other version's docstring has examples, it takes the place of ours.
// Docstrings are paired by the name of what they document, and those that share a name in their order.
func graftDoctests(into, from []byte) []byte {
	unpaired := map[string][]string{}
	for _, match := range docstring.FindAllStringSubmatch(string(from), -1) {
		name := match[1]
		unpaired[name] = append(unpaired[name], match[2])
	}
	var edits []language.Edit
	for _, at := range docstring.FindAllSubmatchIndex(into, -1) {
		name := ""
		if at[2] >= 0 {
			name = string(into[at[2]:at[3]])
		}
		if len(unpaired[name]) == 0 {
			continue
		}
		theirs := unpaired[name][0]
		unpaired[name] = unpaired[name][1:]
		if strings.Contains(theirs, ">>>") {
			edits = append(edits, language.Edit{Start: at[4], End: at[5], New: theirs})
		}
	}
	return language.Spliced(into, edits)
}
