package doubt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// unresolvedImports doubts a new import that nothing provides. Where no check comes by, it will first fail for a user.
func unresolvedImports(r *reading) (doubts []contracts.Doubt) {
	resolvers := map[string]func(string, language.Import) bool{}
	for _, e := range r.edits {
		for _, imported := range r.newImports(e) {
			if resolvers[e.language] == nil {
				resolvers[e.language] = e.idioms.Resolver(r.Candidate)
			}
			if resolvers[e.language](e.path, imported) || r.wasImported(e, imported) || r.mayBeNewDependency(e, imported) {
				continue
			}
			doubts = append(doubts, contracts.Doubt{
				Path:          e.path,
				Line:          imported.Line,
				Detail:        describeImport(r, imported),
				UnlessLoaded:  imported.Eager,
				UnlessPassing: r.testsThatImport(e, imported),
			})
		}
	}
	return doubts
}

// testsThatImport returns the tests that call a function with an import before its first branch. They pass only if that resolves.
func (r *reading) testsThatImport(e *edit, imported language.Import) []contracts.Span {
	s := e.after.At(imported.Line)
	function := s.Parent
	if function == nil || !function.Is(syntax.Function) || function.Name == "" {
		return nil
	}
	for _, earlier := range function.Body {
		if earlier.Start < s.Start && earlier.Is(syntax.Control) {
			return nil
		}
	}
	return r.testsUsing(r.candidate, e, function.Name)
}

// describeImport names a module only if it has the form of a name, since a string could hold anything.
func describeImport(r *reading, imported language.Import) string {
	const ending = "is neither in the project nor among its dependencies"
	if !r.pattern(`^[\w@./~-]{1,80}$`).MatchString(imported.Module) {
		return "a new import " + ending
	}
	return fmt.Sprintf("the new import %s %s", imported.Module, ending)
}

// newImports returns the imports of production code that a file did not have before.
func (r *reading) newImports(e *edit) []language.Import {
	if e.idioms.Imports == nil || e.idioms.Resolver == nil {
		return nil
	}
	isKnown := map[string]bool{}
	for _, imported := range e.idioms.Imports(e.before) {
		isKnown[imported.Module] = true
	}
	return lists.Without(e.idioms.Imports(e.after), func(imported language.Import) bool {
		s := e.after.At(imported.Line)
		return isKnown[imported.Module] || s == nil || isTestOnly(e.after, s.Head)
	})
}

// mayBeNewDependency reports whether the change also declares a dependency that the file does not name.
// The name of a package need not resemble that of the module which it provides.
func (r *reading) mayBeNewDependency(e *edit, imported language.Import) bool {
	l, _ := r.Language(e.path)
	if l.Dependencies == nil || strings.HasPrefix(imported.Module, ".") {
		return false
	}
	for _, path := range r.Paths {
		if !language.Named(path, l.Manifests...) {
			continue
		}
		had := l.Dependencies(path, []byte(r.Base.Text(path)))
		for name := range l.Dependencies(path, []byte(r.Candidate.Text(path))) {
			_, isOld := had[name]
			if !isOld && !strings.Contains(e.after.Source, name) {
				return true
			}
		}
	}
	return false
}

// wasImported reports whether the base imports the same module elsewhere. Then the project gets it in some way that cannot be seen.
func (r *reading) wasImported(e *edit, imported language.Import) bool {
	name := r.pattern(`[\w-]+`).FindString(imported.Module)
	for _, path := range lists.First(r.base.containing(name), maxFound) {
		l, _ := r.Language(path)
		if l.Name() != e.language || r.base.parsed(path) == nil {
			continue
		}
		for _, old := range e.idioms.Imports(r.base.parsed(path)) {
			if r.isSameSource(old.Module, imported.Module) {
				return true
			}
		}
	}
	return false
}

// isSameSource reports whether two imports are of one module, or of one package that is not the project's own.
func (r *reading) isSameSource(old, added string) bool {
	if old == added {
		return true
	}
	// A Go import starts with a host, which says nothing of the package.
	first := r.pattern(`^(@[\w-]+/)?[\w-]+(\.[\w.-]+/.*)?`)
	name := first.FindString(added)
	isOwn := func(path string) bool { return strings.Contains("/"+path, "/"+name+"/") }
	return name != "" && name == first.FindString(old) && !slices.ContainsFunc(r.Candidate.Paths, isOwn)
}
