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
)

func server(context.Context, string) (domain.Server, error) {
	const first = `for server in "pyright-langserver --stdio" pylsp jedi-language-server; do command -v ${server% *} >/dev/null && exec $server; done
echo "the project's environment has no language server" >&2`
	return domain.Server{Language: "python", Argv: []string{"sh", "-c", first}}, nil
}

var (
	projectTable = regexp.MustCompile(`(?m)^\[project\].*\n((?:[^\[\n].*\n?|\n)*)`)
	declaredList = regexp.MustCompile(`(?m)^dependencies *= *\[(?:"[^"]*"|'[^']*'|#.*|[^\]])*\]`)
)

// depend only edits the manifest. Set-up installs what it then asks for.
func depend(_ context.Context, site domain.Site, dir string, d domain.Dependency) error {
	wanted := d.Name
	switch version := strings.TrimPrefix(d.Version, "v"); {
	case version == "" || version == "latest":
	case strings.IndexAny(version, "0123456789") == 0:
		wanted += "==" + version
	case strings.IndexAny(version, "<>=!~") == 0:
		wanted += version
	default:
		return errors.New("give a version such as 2.1 or >=2.1")
	}
	changed := func(lines []string) []string {
		name := func(line string) string { return canonical(line[:strings.IndexAny(line+" ", " <>=!~;[(#\r")]) }
		lines = slices.DeleteFunc(lines, func(line string) bool { return name(line) == name(d.Name) })
		if d.Remove {
			return lines
		}
		return append(lines, wanted)
	}
	file := path.Join(dir, "pyproject.toml")
	text := language.Read(site, file)
	if table := projectTable.FindStringSubmatchIndex(text); table != nil && !strings.Contains(text[table[2]:table[3]], `"dependencies"`) {
		var m manifest
		if err := language.TOML.Decode(text, &m); err != nil {
			return err
		}
		list := "dependencies = ["
		for _, line := range changed(m.Project.Dependencies) {
			list += "\n    \"" + strings.ReplaceAll(line, `"`, `\"`) + `",`
		}
		edit := language.Edit{Start: table[2], End: table[2], New: list + "\n]\n"}
		if at := declaredList.FindStringIndex(text[table[2]:table[3]]); at != nil {
			edit = language.Edit{Start: table[2] + at[0], End: table[2] + at[1], New: list + "\n]"}
		}
		edit.New = strings.ReplaceAll(edit.New, "\n", ending(text))
		return site.Files.WriteFile(file, language.Spliced([]byte(text), []language.Edit{edit}), 0o644)
	}
	file = path.Join(dir, "requirements.txt")
	if text != "" && !slices.Contains(site.Paths, file) {
		return errors.New("this pyproject.toml lists its dependencies in a way of its own: edit it")
	}
	text = language.Read(site, file)
	lines := changed(strings.FieldsFunc(strings.TrimPrefix(text, "\ufeff"), func(r rune) bool { return r == '\r' || r == '\n' }))
	return site.Files.WriteFile(file, []byte(strings.Join(append(lines, ""), ending(text))), 0o644)
}

func ending(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
