package python

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// additions are those of pytest's settings whose new entries can make no test pass that could load before.
type additions struct {
	Folders []string `json:"pythonpath,omitempty"`
	Markers []string `json:"markers,omitempty"`
}

// additionsComment starts the line that helpers/pawl_additions.py reads.
const additionsComment = "# pawl-additions: "

// withAdditions returns a grafted file of settings, with a comment that lists the folders and markers that only our version has.
func withAdditions(name string, grafted, ours []byte) []byte {
	has := readAdditions(name, grafted)
	wants := readAdditions(name, ours)
	added := additions{
		Folders: lists.Without(wants.Folders, func(folder string) bool { return slices.Contains(has.Folders, folder) }),
		Markers: lists.Without(wants.Markers, func(marker string) bool { return slices.Contains(has.Markers, marker) }),
	}
	if len(added.Folders)+len(added.Markers) == 0 {
		return grafted
	}
	return slices.Concat(grafted, []byte("\n"+additionsComment), []byte(contracts.JSONOf(added)), []byte("\n"))
}

func readAdditions(name string, content []byte) (found additions) {
	var tables []any
	if path.Ext(name) == ".toml" {
		var document language.Table
		// A file that does not parse adds nothing.
		_ = language.TOML.Decode(string(content), &document)
		tables = []any{lookUp(document, "tool", "pytest", "ini_options"), lookUp(document, "tool", "pytest"), document["pytest"]}
	} else {
		sections := parseINI(string(content))
		for _, section := range []map[string]string{sections["pytest"], sections["tool:pytest"]} {
			tables = append(tables, language.Table{"pythonpath": section["pythonpath"], "markers": section["markers"]})
		}
	}
	for _, table := range tables {
		if folders, isText := lookUp(table, "pythonpath").(string); isText {
			found.Folders = append(found.Folders, strings.Fields(folders)...)
		} else {
			found.Folders = append(found.Folders, texts(lookUp(table, "pythonpath"))...)
		}
		found.Markers = append(found.Markers, logicalLines(strings.Join(texts(lookUp(table, "markers")), "\n"))...)
	}
	return found
}

// pathWords are all the words that a statement may have if it is only to work out a folder and put it on the path.
var pathWords = strings.Fields("import from os sys pathlib Path path insert append join dirname abspath realpath normpath " +
	"pardir resolve absolute parent parents joinpath str __file__ if not in")

// graftConftest returns their conftest.py, after the statements by which only ours puts a folder on the path.
// The folder comes last there, so that it makes new code importable and stands in for nothing.
func graftConftest(ours, theirs []byte) []byte {
	file := grammar.Parse(string(ours))
	if ours != nil && theirs == nil && len(file.Statements) == 0 {
		// An empty conftest.py is the usual way to have pytest put its folder on the path.
		return ours
	}
	known := slices.Clone(pathWords)
	var kept []string
	extendsPath := false
	for _, s := range file.Statements {
		isAllowed := func(t syntax.Token) bool {
			isFormatted := t.Kind == syntax.String && strings.ContainsAny(t.Text[:1], "fFrR") && strings.Contains(t.Text, "{")
			return !isFormatted && (t.Kind != syntax.Word || t.Text == s.Name || slices.Contains(known, t.Text))
		}
		if s.Is(syntax.Function) || s.Is(syntax.Ambient) || !lists.All(file.Of(s), isAllowed) {
			continue
		}
		text := file.Text(s)
		tokens := syntax.Joined(file.Of(s))
		addsFolder := strings.Contains(tokens, "sys . path . insert ( ") || strings.Contains(tokens, "sys . path . append ( ")
		switch {
		case addsFolder && !bytes.Contains(theirs, []byte(text)):
			extendsPath = true
			kept = append(kept, appending(file, s))
		case s.Is(syntax.Import) || s.Name != "":
			known = append(known, s.Name)
			kept = append(kept, text)
		}
	}
	if !extendsPath {
		return theirs
	}
	original := grammar.Parse(string(theirs))
	at := endOfPreamble(original)
	return []byte(original.Source[:at] + unlinted + strings.Join(kept, "\n") + "\n" + original.Source[at:])
}

// endOfPreamble returns the offset after a file's docstring and its imports from __future__, which must stay first.
func endOfPreamble(file *syntax.File) (at int) {
	for _, s := range file.Statements {
		if file.Tokens[s.Start].Kind != syntax.String && !strings.HasPrefix(file.Text(s), "from __future__") {
			break
		}
		at = file.Tokens[s.End-1].End
	}
	return at
}

// unlinted keeps the linters off a file that Pawl has put together, whose layout is nobody's fault.
const unlinted = "\n# ruff: noqa\n# fmt: off\n# mypy: ignore-errors\n"

// appending returns a statement with "append(" in place of the "insert(0," that it may have.
func appending(file *syntax.File, s *syntax.Statement) string {
	// The tokens are the name, the bracket, the index and the comma.
	const length = 4
	for at := s.Start; at+length < s.End; at++ {
		if file.Tokens[at].Text == "insert" && file.Tokens[at+length-1].Text == "," {
			return file.Between(s.Start, at) + "append(" + file.Between(at+length, s.End)
		}
	}
	return file.Text(s)
}

// These keys tell a checker where the code is, and which Python it is for. New code may need them, and they turn off no rule.
var (
	mypyLayout    = []string{"mypy_path", "python_version", "namespace_packages", "explicit_package_bases"}
	ruffLayout    = []string{"src", "target-version", "namespace-packages", "lint.isort.known-*", "isort.known-*"}
	pyrightLayout = []string{"extraPaths", "pythonVersion"}
)

// keepKeys returns a grafted document with some keys as our version has them.
func keepKeys(codec language.Codec, grafted, ours []byte, keys []string) []byte {
	if ours == nil {
		return grafted
	}
	kept := codec.Graft(grafted, ours, keys...)
	// Ours is returned as it is written if it differs in nothing else.
	if kept != nil && !bytes.Equal(kept, grafted) && bytes.Equal(codec.Graft(ours, kept, "*"), ours) {
		return ours
	}
	return kept
}

func graftPyproject(ours, theirs []byte) []byte {
	grafted := language.TOML.Graft(ours, theirs, "tool.pytest", "tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright")
	var keys []string
	for tool, layout := range map[string][]string{"mypy": mypyLayout, "ruff": ruffLayout, "*pyright": pyrightLayout} {
		for _, key := range layout {
			keys = append(keys, "tool."+tool+"."+key)
		}
	}
	if gainsDependency(ours, theirs) {
		keys = append(keys, "tool.mypy.plugins")
		if onlyAdmitsUntypedImports(ours, theirs) {
			keys = append(keys, "tool.mypy.overrides")
		}
	}
	return keepKeys(language.TOML, grafted, ours, keys)
}

func gainsDependency(ours, theirs []byte) bool {
	had := dependencies("pyproject.toml", theirs)
	return slices.ContainsFunc(sortedKeys(dependencies("pyproject.toml", ours)), func(name string) bool {
		_, wasThere := had[name]
		return !wasThere
	})
}

// onlyAdmitsUntypedImports reports whether mypy's overrides differ only in the named packages that may lack types.
func onlyAdmitsUntypedImports(ours, theirs []byte) bool {
	others := func(content []byte) string {
		var document language.Table
		// A file that does not parse has no overrides.
		_ = language.TOML.Decode(string(content), &document)
		return string(contracts.JSONOf(those(asList(lookUp(document, "tool", "mypy", "overrides")), func(override any) bool {
			rest := maps.Clone(asTable(override))
			delete(rest, "module")
			delete(rest, "ignore_missing_imports")
			delete(rest, "follow_untyped_imports")
			return len(rest) > 0 || slices.Contains(texts(lookUp(override, "module")), "*")
		})))
	}
	return others(ours) == others(theirs)
}

// keepMypyLayout is keepKeys for the section of mypy in an INI file.
func keepMypyLayout(grafted, ours []byte) []byte {
	has := parseINI(string(grafted))["mypy"]
	wants := parseINI(string(ours))["mypy"]
	changed := those(mypyLayout, func(key string) bool { return wants[key] != "" && wants[key] != has[key] })
	if has == nil || len(changed) == 0 {
		return grafted
	}
	var text strings.Builder
	var isInSection, isReplaced bool
	for line := range strings.Lines(string(grafted)) {
		if !strings.ContainsAny(line[:1], " \t") {
			key, _, _ := strings.Cut(strings.ReplaceAll(line, ":", "="), "=")
			isReplaced = isInSection && slices.Contains(changed, strings.TrimSpace(key))
		}
		if line[0] == '[' {
			isInSection = strings.HasPrefix(line, "[mypy]")
		}
		switch {
		case line[0] == '[' && isInSection:
			text.WriteString("[mypy]\n")
			for _, key := range changed {
				text.WriteString(key + " = " + strings.ReplaceAll(wants[key], "\n", "\n  ") + "\n")
			}
		case !isReplaced:
			text.WriteString(line)
		}
	}
	return []byte(text.String())
}
