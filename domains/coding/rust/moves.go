package rust

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// childModule matches the declaration of a module that has a file of its own. Its first group matches if an attribute comes before it.
var childModule = regexp.MustCompile(`(?m)(\]\s*)?^(?:pub\S* )?mod (\w+);`)

// followMoves returns the imports with which another version's tests find what has since moved into the file's own modules.
func followMoves(ours *language.Source, into, from []byte) (imports string) {
	kept := dialect.Declarations(into)
	isKept := func(name string) bool { return slices.Contains(kept, name) }
	if lists.All(dialect.Declarations(from), isKept) {
		return ""
	}
	for _, module := range childModule.FindAllStringSubmatch(ours.Bare, -1) {
		// A module with an attribute may not be compiled, and then an import from it would fail.
		hasAttribute := module[1] != ""
		if !hasAttribute {
			imports += "\n#[cfg(test)]\n#[allow(unused_imports)]\nuse self::" + module[2] + "::*;\n"
		}
	}
	return imports
}
