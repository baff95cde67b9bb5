package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// user is a source file that uses another.
type user struct {
	name string
	// isInTest says that it does so only in the tests that it holds beside its code.
	isInTest bool
}

// dialect is how the files of one language come to use each other.
type dialect struct {
	// words returns some texts, of which a file that uses the named one must have at least one.
	words func(t *Tree, name string) []string
	// uses returns the indexes of the tokens by which one file uses another.
	uses func(t *Tree, from, name string) []int
	// isOnlyForTests reports whether the toolchain keeps a file out of all but the tests' build.
	isOnlyForTests func(t *Tree, name string) bool
	// framework matches the tokens of an import of a test framework.
	framework pattern
}

var (
	goFramework     = lazily(`"(testing|[^"]*/(testify|gomega|quicktest|gotest\.tools|matryer/is)\b[^"]*|gotest\.tools[^"]*)"`)
	pythonFramework = lazily(`^(from|import) (pytest|hypothesis|(numpy|pandas|torch) \. testing|django \. test)\b` +
		`|^import unittest$|^from unittest import .*TestCase`)
	rustFramework   = lazily(`\buse (pretty_assertions|proptest|quickcheck|insta|rstest|assert_cmd|googletest)\b`)
	scriptFramework = lazily(`"(vitest|chai|ava|tap|tape|uvu|expect|should|mocha|node:test|bun:test|@jest/globals|@playwright/test)(/\w+)?"`)
)

// dialectOf returns nil for a language whose imports are not followed. There a file's path decides.
func dialectOf(name string) *dialect {
	never := func(*Tree, string) bool { return false }
	switch path.Ext(name) {
	case ".go":
		isTestFile := func(_ *Tree, name string) bool { return strings.HasSuffix(name, "_test.go") }
		return &dialect{words: goWords, uses: goUses, isOnlyForTests: isTestFile, framework: goFramework}
	case ".py", ".pyi":
		return &dialect{words: moduleWords, uses: pythonUses, isOnlyForTests: never, framework: pythonFramework}
	case ".rs":
		return &dialect{words: rustWords, uses: rustUses, isOnlyForTests: isRustTestModule, framework: rustFramework}
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return &dialect{words: scriptWords, uses: scriptUses, isOnlyForTests: never, framework: scriptFramework}
	default:
		return nil
	}
}

// users returns the source files that use one.
func (t *Tree) users(name string) []user {
	return remembered(t.uses, name, func() (users []user) {
		d := dialectOf(name)
		l, _ := t.languageOf(name)
		var candidates []string
		for _, word := range d.words(t, name) {
			candidates = append(candidates, t.containing(word)...)
		}
		for _, from := range lists.SortedSet(candidates) {
			if from == name || !slices.Contains(l.Extensions, path.Ext(from)) {
				continue
			}
			places := d.uses(t, from, name)
			if len(places) > 0 {
				users = append(users, user{name: from, isInTest: areInTests(t.parse(from), places)})
			}
		}
		return users
	})
}

// areInTests reports whether all of some tokens are in code that only the tests' build has.
func areInTests(file *syntax.File, places []int) bool {
	return lists.All(places, func(at int) bool { return file.Holding(at).Within(syntax.TestOnly) != nil })
}

// importsFramework reports whether a file imports a test framework, outside any tests that it holds.
func importsFramework(name string, file *syntax.File) bool {
	d := dialectOf(name)
	return d != nil && slices.ContainsFunc(file.Statements, func(s *syntax.Statement) bool {
		return s.Is(syntax.Import) && !s.Is(syntax.TestOnly) && d.framework.MatchString(syntax.Joined(file.Of(s)))
	})
}

// moduleOf returns the path by which a file is imported: without its extension, and that of its folder if it stands for the folder.
func moduleOf(name string) string {
	if slices.Contains([]string{"__init__.py", "mod.rs"}, path.Base(name)) || (stemOf(name) == "index" && path.Ext(name) != ".py") {
		return path.Dir(name)
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

func moduleWords(_ *Tree, name string) []string { return []string{path.Base(moduleOf(name))} }

// placesOf returns the indexes of the tokens that meet a condition.
func placesOf(file *syntax.File, meets func(at int, token syntax.Token) bool) (places []int) {
	for at, token := range file.Tokens {
		if meets(at, token) {
			places = append(places, at)
		}
	}
	return places
}

// isPublished reports whether a file is a way into its project, so that its users are in other projects.
func (t *Tree) isPublished(name string) bool {
	switch path.Ext(name) {
	case ".go":
		return false
	case ".rs":
		return slices.Contains([]string{"lib.rs", "main.rs"}, path.Base(name)) && !helperPath.MatchString(name)
	case ".py", ".pyi":
		return t.isPythonEntryPoint(name)
	default:
		return t.isScriptEntryPoint(name)
	}
}

// nearest returns the innermost folder around a file that has one of some manifests, or else the root.
func (t *Tree) nearest(name string, manifests ...string) string {
	folder := path.Dir(name)
	for folder != "." && !slices.ContainsFunc(manifests, func(manifest string) bool { return t.Has(path.Join(folder, manifest)) }) {
		folder = path.Dir(folder)
	}
	return folder
}
