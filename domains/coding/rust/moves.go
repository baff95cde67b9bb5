package rust

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/language"
)

// A module with an attribute may not be compiled.
var childModule = regexp.MustCompile(`(?m)(\]\s*)?^(?:pub\S* )?mod (\w+);`)

// followMoves lets the tests of another version find what has since moved into the file's own modules.
func followMoves(ours *language.Source, into, from []byte) (imports string) {
	kept := dialect.Declarations(into)
	if !slices.ContainsFunc(dialect.Declarations(from), func(name string) bool { return !slices.Contains(kept, name) }) {
		return ""
	}
	for _, module := range childModule.FindAllStringSubmatch(ours.Bare, -1) {
		if module[1] == "" {
			imports += "\n#[cfg(test)]\n#[allow(unused_imports)]\nuse self::" + module[2] + "::*;\n"
		}
	}
	return imports
}
