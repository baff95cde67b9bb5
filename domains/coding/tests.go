package coding

import (
	"errors"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/usage"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// belongsToTests reports whether all of a source or data file is the tests'. Package usage has the rules.
//
// The first tree that has the file decides. Give the base first, so that a candidate cannot free a file by mentioning it.
// Each call takes a look at every path of the trees, so a loop over many files does better with testFiles.
func (ls languages) belongsToTests(name string, trees ...domain.Files) bool {
	return ls.testFiles(trees...).has(name)
}

// withoutTests returns a source file without the tests in it. It returns nil for a file of the tests, and for one that is not source code.
// With no trees, it can only go by the file's own path and content.
func (ls languages) withoutTests(name string, content []byte, trees ...domain.Files) []byte {
	return ls.testFiles(trees...).withoutTests(name, content)
}

// testFiles knows which files of some trees belong to the tests.
type testFiles struct {
	languages languages
	trees     []*usage.Tree
}

func (ls languages) testFiles(trees ...domain.Files) testFiles {
	files := testFiles{languages: ls}
	for _, tree := range trees {
		files.trees = append(files.trees, usage.Of(ls, tree))
	}
	return files
}

// has is belongsToTests.
func (f testFiles) has(name string) bool {
	having := f.having(name)
	if len(having) == 0 {
		l, isSource := f.languages.ofSource(name)
		return isSource && usage.SeemsTests(l, name, nil)
	}
	return f.isTestsIn(having[0], name)
}

// inAnyTree reports whether a file is the tests' in any tree that has it. A graft goes
// from the base or to it, and either way what the base's tests own must move with them.
func (f testFiles) inAnyTree(name string) bool {
	return slices.ContainsFunc(f.having(name), func(tree *usage.Tree) bool { return f.isTestsIn(tree, name) })
}

func (f testFiles) having(name string) []*usage.Tree {
	return lists.Only(f.trees, func(tree *usage.Tree) bool { return tree.Has(name) })
}

func (f testFiles) isTestsIn(tree *usage.Tree, name string) bool {
	if !f.languages.isSource(name) && len(f.having(name)) < len(f.trees) {
		return tree.IsFoundByTests(name)
	}
	return tree.IsTests(name)
}

func (f testFiles) withoutTests(name string, content []byte) []byte {
	l, isSource := f.languages.ofSource(name)
	switch {
	case !isSource || content == nil:
		return nil
	case len(f.trees) == 0 && usage.SeemsTests(l, name, content), len(f.trees) > 0 && f.has(name):
		return nil
	case l.InlineTests == nil:
		return content
	default:
		return l.InlineTests(content, nil)
	}
}

// withPartsOfFirst returns a version of a file of production code with the tolerances and assertions that the first tree has in it.
func (f testFiles) withPartsOfFirst(name string, content []byte) []byte {
	return f.trees[0].GraftParts(name, content)
}

// err says whether any tree could not be read.
func (f testFiles) err() (err error) {
	for _, tree := range f.trees {
		err = errors.Join(err, tree.Err())
	}
	return err
}
