package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case language.Named(name, "pyproject.toml"):
		return language.TOML.Graft(into, from,
			"tool.pytest", "tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright"), true
	case language.Named(name, "setup.cfg", "tox.ini"):
		return graftSections(into, from), true
	default:
		// The last few would be imported in place of the runner, or before it.
		return from, language.Named(name, "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "ruff.toml", ".ruff.toml",
			"mypy.ini", ".mypy.ini", "pyrightconfig.json", "sitecustomize.py", "usercustomize.py", "entry_points.txt") || strings.Contains("/"+name, "/.venv/")
	}
}

var toolSection = regexp.MustCompile(`(?m)^\[(tool:pytest|pytest|mypy[^\]]*)\].*(\n([^\[\n].*)?)*`)

func graftSections(into, from []byte) []byte {
	ours := toolSection.FindAllString(string(into), -1)
	theirs := toolSection.FindAllString(string(from), -1)
	if slices.Equal(strings.Fields(strings.Join(ours, "\n")), strings.Fields(strings.Join(theirs, "\n"))) {
		return into
	}
	return []byte(toolSection.ReplaceAllString(string(into), "") + "\n" + strings.Join(theirs, "\n"))
}

var docstring = regexp.MustCompile(`(?:\A(?:\s|#.*\n)*|\b(?:def|class)\s+(\w+)(?:[^"']|"[^"\n]*"|'[^'\n]*')*?:\s*\n\s*)([rR]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''))`)

// graftDoctests swaps the docstrings that hold examples, by the name of what they document.
func graftDoctests(into, from []byte) []byte {
	old := map[string][]string{}
	for _, match := range docstring.FindAllStringSubmatch(string(from), -1) {
		old[match[1]] = append(old[match[1]], match[2])
	}
	var edits []language.Edit
	for _, at := range docstring.FindAllSubmatchIndex(into, -1) {
		name := string(into[max(at[2], 0):max(at[3], 0)])
		if len(old[name]) == 0 {
			continue
		}
		if strings.Contains(old[name][0], ">>>") {
			edits = append(edits, language.Edit{Start: at[4], End: at[5], New: old[name][0]})
		}
		old[name] = old[name][1:]
	}
	return language.Spliced(into, edits)
}
