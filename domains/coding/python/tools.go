package python

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// firstServer starts the first language server that the project's environment has.
const firstServer = `for server in "pyright-langserver --stdio" pylsp jedi-language-server; do ` +
	`command -v ${server% *} >/dev/null && exec $server; done
echo "the project's environment has no language server" >&2`

func server(context.Context, string) (domain.Server, error) {
	return domain.Server{Language: "python", Argv: []string{"sh", "-c", firstServer}}, nil
}

var (
	projectTable = regexp.MustCompile(`(?m)^\[project\].*\n((?:[^\[\n].*\n?|\n)*)`)
	declaredList = regexp.MustCompile(`(?m)^dependencies *= *\[(?:"[^"]*"|'[^']*'|#.*|[^\]])*\]`)
)

// depend changes a dependency in pyproject.toml, or else in requirements.txt. It only edits the file. Setup installs what that asks for.
func depend(_ context.Context, site domain.Site, dir string, d domain.Dependency) error {
	change, err := newRequirementChange(d)
	if err != nil {
		return err
	}
	pyproject := path.Join(dir, "pyproject.toml")
	text := language.Read(site, pyproject)
	if start, end, found := editableProjectTable(text); found {
		edited, err := change.inProjectTable(text, start, end)
		if err != nil {
			return err
		}
		return site.Files.WriteFile(pyproject, edited, 0o644)
	}
	requirements := path.Join(dir, "requirements.txt")
	if text != "" && !slices.Contains(site.Paths, requirements) {
		return errors.New("this pyproject.toml lists its dependencies in a way of its own: edit it")
	}
	edited := change.inRequirementsFile(language.Read(site, requirements))
	return site.Files.WriteFile(requirements, edited, 0o644)
}

// editableProjectTable returns the offsets of the body of [project], unless there is none or it calls its "dependencies" dynamic.
func editableProjectTable(text string) (start, end int, found bool) {
	at := projectTable.FindStringSubmatchIndex(text)
	if at == nil || strings.Contains(text[at[2]:at[3]], `"dependencies"`) {
		return 0, 0, false
	}
	return at[2], at[3], true
}

// requirementChange is a dependency to change, with the line that asks for it, such as "attrs==23.1".
type requirementChange struct {
	domain.Dependency
	line string
}

func newRequirementChange(d domain.Dependency) (requirementChange, error) {
	version := strings.TrimPrefix(d.Version, "v")
	switch {
	case version == "" || version == "latest":
		return requirementChange{Dependency: d, line: d.Name}, nil
	case strings.IndexAny(version, "0123456789") == 0:
		return requirementChange{Dependency: d, line: d.Name + "==" + version}, nil
	case strings.IndexAny(version, "<>=!~") == 0:
		return requirementChange{Dependency: d, line: d.Name + version}, nil
	default:
		return requirementChange{}, errors.New("give a version such as 2.1 or >=2.1")
	}
}

// inLines returns some requirements with the change made.
func (c requirementChange) inLines(lines []string) []string {
	packageOf := func(line string) string {
		nameEnd := strings.IndexAny(line+" ", " <>=!~;[(#\r")
		return canonical(line[:nameEnd])
	}
	others := lists.Without(lines, func(line string) bool { return packageOf(line) == packageOf(c.Name) })
	if c.Remove {
		return others
	}
	return append(others, c.line)
}

// inProjectTable returns a pyproject.toml with the change made to the table between two offsets. The rest keeps its layout.
func (c requirementChange) inProjectTable(text string, start, end int) ([]byte, error) {
	var m manifest
	if err := language.TOML.Decode(text, &m); err != nil {
		return nil, err
	}
	newline := lineEnding(text)
	list := "dependencies = ["
	for _, line := range c.inLines(m.Project.Dependencies) {
		list += "\n    \"" + strings.ReplaceAll(line, `"`, `\"`) + `",`
	}
	list = strings.ReplaceAll(list+"\n]", "\n", newline)

	edit := language.Edit{Start: start, End: start, New: list + newline}
	if at := declaredList.FindStringIndex(text[start:end]); at != nil {
		edit = language.Edit{Start: start + at[0], End: start + at[1], New: list}
	}
	return language.Spliced([]byte(text), []language.Edit{edit}), nil
}

// inRequirementsFile returns a requirements.txt with the change made.
func (c requirementChange) inRequirementsFile(text string) []byte {
	lines := strings.FieldsFunc(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\r' || r == '\n' })
	newline := lineEnding(text)
	var edited []byte
	for _, line := range c.inLines(lines) {
		edited = append(edited, line+newline...)
	}
	return edited
}

func lineEnding(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
