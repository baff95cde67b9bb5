package usage

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// pythonUses finds the imports of a module, and the strings that name it in full, as a list of plug-ins does.
func pythonUses(t *Tree, from, name string) []int {
	file := t.parse(from)
	places := placesOf(file, func(_ int, token syntax.Token) bool {
		if token.Kind != syntax.String || !strings.Contains(token.Text, ".") || strings.ContainsAny(token.Text, " \n/") {
			return false
		}
		dotted, _, _ := strings.Cut(token.Value(), ":")
		return !strings.HasSuffix(dotted, ".py") && t.leadsTo(from, dotted, name)
	})
	for s := range syntax.Walk(file.Statements...) {
		if s.Is(syntax.Import) && slices.ContainsFunc(importedNames(file.Of(s)), func(d string) bool { return t.leadsTo(from, d, name) }) {
			places = append(places, s.Start)
		}
	}
	return places
}

// importedNames returns the dotted names that a Python import asks for. "from .a import b as c" asks for ".a.b".
func importedNames(tokens []syntax.Token) (names []string) {
	var module, current string
	for at, token := range tokens {
		isAlias := token.Text == "as" || (at > 0 && tokens[at-1].Text == "as")
		switch {
		case isAlias || token.Text == "from" || token.Opens() || token.Closes():
		case token.Text == "import":
			module = current
			if module != "" && !strings.HasSuffix(module, ".") {
				module += "."
			}
			current = ""
		case token.Text == ",":
			names = append(names, module+current)
			current = ""
		default:
			current += token.Text
		}
	}
	return append(names, module+current)
}

// leadsTo reports whether importing a dotted name from one file loads another.
func (t *Tree) leadsTo(from, dotted, name string) bool {
	module := moduleOf(name)
	absolute := strings.TrimLeft(dotted, ".")
	wanted := strings.ReplaceAll(absolute, ".", "/")
	if dots := len(dotted) - len(absolute); dots > 0 {
		return language.Within(path.Join(path.Dir(from), strings.Repeat("../", dots-1), wanted), module)
	}
	// Any folder that is not a package may be on the path, though one of tests is there only for its own files.
	for root := path.Dir(module); ; root = path.Dir(root) {
		isOnPath := !t.Has(path.Join(root, "__init__.py")) && (language.Within(from, root) || !testFolder.MatchString(root+"/"))
		if (isOnPath || root == ".") && language.Within(path.Join(root, wanted), module) {
			return true
		}
		if root == "." {
			return false
		}
	}
}

// isPythonEntryPoint reports whether a file is a script's module, or a part of a plug-in for pytest.
func (t *Tree) isPythonEntryPoint(name string) bool {
	manifests := []string{"pyproject.toml", "setup.cfg", "setup.py"}
	root := t.nearest(name, manifests...)
	module := strings.TrimPrefix(language.Relative(moduleOf(name), root), "src/")
	if testFolder.MatchString(module + "/") {
		return false
	}
	l, _ := t.languageOf(name)
	return slices.ContainsFunc(manifests, func(manifest string) bool {
		text := t.text(path.Join(root, manifest))
		isPlugin := strings.Contains(text, "pytest11") && !looksLikeTests(l, name)
		return isPlugin || pythonScript(text, strings.ReplaceAll(module, "/", "."))
	})
}

// pythonScript reports whether a manifest has an entry point such as `name = "module:function"`.
func pythonScript(manifest, module string) bool {
	return slices.ContainsFunc([]string{`= "`, `= '`, `= `, `=`}, func(before string) bool {
		return strings.Contains(manifest, before+module+":")
	})
}

func scriptWords(t *Tree, name string) []string {
	return append(moduleWords(t, name), stemOf(name))
}

// scriptUses finds the strings that are a path to a JavaScript or TypeScript file, whether relative or through an alias such as "@/".
func scriptUses(t *Tree, from, name string) []int {
	module := moduleOf(name)
	return placesOf(t.parse(from), func(_ int, token syntax.Token) bool {
		if token.Kind != syntax.String || !strings.Contains(token.Text, "/") || strings.ContainsAny(token.Text, " \n") {
			return false
		}
		wanted := token.Value()
		if dialectOf(wanted) == nil {
			wanted += ".js"
		}
		if strings.HasPrefix(wanted, ".") {
			return moduleOf(path.Join(path.Dir(from), wanted)) == module
		}
		alias, rest, _ := strings.Cut(moduleOf(wanted), "/")
		if slices.Contains([]string{"@", "~", "#", "$lib"}, alias) {
			return strings.HasSuffix("/"+module, "/src/"+rest) || strings.HasSuffix(module, "/lib/"+rest) || module == rest
		}
		return rest != "" && strings.HasSuffix("/"+module, "/"+strings.TrimLeft(alias, "@~#")+"/"+rest)
	})
}

// isScriptEntryPoint reports whether a package offers a file to its users.
func (t *Tree) isScriptEntryPoint(name string) bool {
	root := t.nearest(name, "package.json")
	if testFolder.MatchString(root+"/") || dataFolder.MatchString(root+"/") || helperPath.MatchString(root) {
		return false
	}
	inside := language.Relative(name, root)
	if slices.Contains([]string{".", "src", "lib"}, moduleOf(inside)) {
		return true
	}
	var offered struct{ Main, Module, Bin, Exports json.RawMessage }
	if json.Unmarshal([]byte(t.text(path.Join(root, "package.json"))), &offered) != nil {
		return false
	}
	paths := string(slices.Concat(offered.Main, offered.Module, offered.Bin, offered.Exports))
	// What is offered is often the compiled copy, in another folder and with another extension.
	stem := strings.TrimSuffix(strings.TrimPrefix(inside, "src/"), path.Ext(name))
	return strings.Contains(paths, "/"+stem+".") || strings.Contains(paths, `"`+stem+".")
}
