package edit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// binding is where an import takes a name from.
type binding struct {
	source string
	// line is the import as a person is shown it.
	line string
}

// bindingsOf returns the names that the imports around a piece bring in. An import that may
// act on any piece, such as one of all of a module's names, is listed under its source with a * before it.
func bindingsOf(p *codebase.Piece) map[string]binding {
	bound := map[string]binding{}
	if p.File.Grammar.Bindings == nil {
		return bound
	}
	around := p.File.Statements
	for group := p.Parent; group != nil; group = group.Parent {
		around = slices.Concat(around, group.Body)
	}
	if !p.IsGroup {
		around = slices.Concat(around, slices.Collect(syntax.Walk(p.Children...)))
	}
	for _, s := range lists.Only(around, func(s *syntax.Statement) bool { return s.Is(syntax.Import) }) {
		for name, source := range p.File.Grammar.Bindings(p.File.Tokens[s.Head:s.End]) {
			line := "import " + name + " from " + source + "\n"
			source = resolved(source, p.Path)
			if name == "_" || name == "." || strings.HasSuffix(name, "*") {
				name = "*" + source
			}
			bound[name] = binding{source: source, line: line}
		}
	}
	return bound
}

var (
	relative = regexp.MustCompile(`^\.\.?(/|$)`)
	// implied matches the end of a module's path that an import may leave out.
	implied = regexp.MustCompile(`((^|/)index)?(\.[cm]?[jt]sx?)?$`)
)

// resolved returns a source that is a relative path as one from the top of the tree, however it was spelt.
func resolved(source, importer string) string {
	if !relative.MatchString(source) {
		return source
	}
	return path.Clean(implied.ReplaceAllString(path.Join(path.Dir(importer), source), ""))
}

// imports compares where two pieces get their names from. It also returns the imports that differ, for a person to read.
func (c comparison) imports() (kind contracts.EditKind, before, after string) {
	was := bindingsOf(c.old)
	is := bindingsOf(c.now)
	for _, name := range slices.Sorted(maps.Keys(is)) {
		actsOnAll := strings.HasPrefix(name, "*")
		isUsed := actsOnAll || (c.old.Words[name] && c.now.Words[name])
		if !isUsed || was[name].source == is[name].source {
			continue
		}
		old := was[name]
		if actsOnAll {
			old = formerGlob(was, is)
		}
		before += old.line
		after += is[name].line
		if c.explains(name, old.source, is[name].source) {
			kind = further(kind, contracts.EditFollowed)
		} else {
			kind = contracts.EditRewritten
		}
	}
	return kind, before, after
}

// formerGlob returns the first import of all of a module's names that only the old piece has, if there is one.
func formerGlob(was, is map[string]binding) binding {
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if strings.HasPrefix(name, "*") && is[name].source == "" {
			return was[name]
		}
	}
	return binding{}
}

// explains reports whether the change to the code is why a name must now come from another source.
func (in Interface) explains(name, oldSource, newSource string) bool {
	oldWords := word.FindAllString(oldSource, -1)
	gained := lists.Without(word.FindAllString(newSource, -1), func(w string) bool { return w == name || slices.Contains(oldWords, w) })
	isRepublished := len(gained) > 0 && lists.All(gained, func(w string) bool { return in.Published[w] })
	hasLeft := in.Moved[name] || slices.ContainsFunc(oldWords, func(w string) bool { return in.Gone[w] })
	return isRepublished || in.renamed(oldSource) == newSource || (hasLeft && lists.All(gained, in.isPlace))
}
