// Package usage tells which files of a tree belong to its tests, from how they are used.
//
// A file is the tests' if a runner collects it, or if only tests use it and it is their data or their means of asserting.
// A name such as testutil only raises the question. So src/spec/limits.js is production code once src/index.js imports it,
// and shop/near.py is the tests' if it does nothing but assert and only tests import it.
//
//	tree := usage.Of(languages, files)
//	if tree.IsTests("shop/near.py") { ... }
package usage

import (
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// Tree answers questions about one tree. It is not safe for concurrent use, but several may be made for the same files.
type Tree struct {
	languages []language.Language
	files     domain.Files
	*memory
	err error
}

// Of returns the Tree for some files. What is learnt is kept for a while, so asking again about the same files is cheap.
func Of(languages []language.Language, files domain.Files) *Tree {
	return &Tree{languages: languages, files: files, memory: recall(languages, files)}
}

// Err returns the first fault in reading the tree. Answers that were given after it may be wrong.
func (t *Tree) Err() error { return t.err }

// Has reports whether the tree has a file.
func (t *Tree) Has(name string) bool { return t.files.Has(name) }

// IsTests reports whether all of a source or data file belongs to the tests.
func (t *Tree) IsTests(name string) bool {
	defer t.hold()()
	if t.isSource(name) {
		return t.isTestCode(name)
	}
	return !t.isManifest(name) && t.isTestData(name, true)
}

// IsFoundByTests is IsTests for a data file that the other tree lacks. That a test names such a file is not enough,
// since the file may be the very thing that the test is about. It must lie where the tests keep their data, or look for it.
func (t *Tree) IsFoundByTests(name string) bool {
	defer t.hold()()
	return !t.isManifest(name) && t.isTestData(name, false)
}

// isTestCode reports whether all of a source file belongs to the tests.
func (t *Tree) isTestCode(name string) bool {
	return remembered(t.verdicts, name, func() bool {
		if t.isCollected(name) {
			return true
		}
		return t.mayServeTests(name) && !t.servesProduction(name, map[string]bool{})
	})
}

// isCollected reports whether a runner runs a file, or only the tests' build has it.
func (t *Tree) isCollected(name string) bool {
	l, _ := t.languageOf(name)
	switch {
	case dialectOf(name) == nil || l.Grammar == nil:
		return looksLikeTests(l, name)
	case dialectOf(name).isOnlyForTests(t, name):
		return true
	default:
		return looksLikeTests(l, name) && holdsTests(t.parse(name))
	}
}

// mayServeTests reports whether a source file is the tests', provided that no production code uses it.
func (t *Tree) mayServeTests(name string) bool {
	return remembered(t.suspects, name, func() bool {
		l, _ := t.languageOf(name)
		switch {
		case dialectOf(name) == nil || l.Grammar == nil || t.isPublished(name):
			return false
		case looksLikeTests(l, name) && !t.isInSpecification(l, name):
			return true
		case dataFolder.MatchString(name) && len(t.users(name)) == 0:
			// It is an input or an expected output that happens to be code.
			return true
		default:
			return t.isAssertionHelper(name) || t.isAllTolerances(name)
		}
	})
}

// servesProduction reports whether production code uses a file, at first hand or through other files that may serve the tests.
func (t *Tree) servesProduction(name string, seen map[string]bool) bool {
	seen[name] = true
	for _, user := range t.users(name) {
		if seen[user.name] || user.isInTest || t.isBystander(user.name, name) || t.isCollected(user.name) {
			continue
		}
		if !t.mayServeTests(user.name) || t.servesProduction(user.name, seen) {
			return true
		}
	}
	return false
}

// isBystander reports whether a file's use of another says nothing of production. A runner's settings name the tests' helpers,
// and a benchmark or a script may borrow what lies among the tests.
func (t *Tree) isBystander(user, used string) bool {
	isAside := sideFolder.MatchString(user) || choreScript.MatchString(user)
	return t.isSettings(user) || (isAside && testFolder.MatchString(used))
}

// isInSpecification reports whether a file looks like a test only for lying in a folder called spec, in which there is no test.
func (t *Tree) isInSpecification(l language.Language, name string) bool {
	folder, isOnlyReason := specFolderOf(l, name)
	if !isOnlyReason {
		return false
	}
	return !remembered(t.folders, "tests in "+folder, func() bool {
		return slices.ContainsFunc(t.under(folder), func(other string) bool { return t.isSource(other) && t.isCollected(other) })
	})
}

func (t *Tree) languageOf(name string) (language.Language, bool) {
	extension := path.Ext(name)
	for _, l := range t.languages {
		if slices.Contains(l.Extensions, extension) {
			return l, true
		}
	}
	return language.Language{}, false
}

func (t *Tree) isSource(name string) bool {
	_, found := t.languageOf(name)
	return found
}

func (t *Tree) isManifest(name string) bool {
	return slices.ContainsFunc(t.languages, func(l language.Language) bool { return language.Named(name, l.Manifests...) })
}

// isSettings reports whether a source file configures a runner or a linter, as conftest.py does.
func (t *Tree) isSettings(name string) bool {
	l, _ := t.languageOf(name)
	if l.Settings == nil {
		return false
	}
	_, configures := l.Settings(name, nil, nil)
	return configures
}

// under returns the files in a folder, at any depth. The folder is not the root.
func (t *Tree) under(folder string) []string {
	start, _ := slices.BinarySearch(t.files.Paths, folder+"/")
	// The digit 0 is the character after the slash.
	end, _ := slices.BinarySearch(t.files.Paths, folder+"0")
	return t.files.Paths[start:end]
}
