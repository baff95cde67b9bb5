package golang

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var idioms = language.Idioms{
	UnderTest:     `\btesting \. Testing \(|\. Lookup \( "test\.\w+"`,
	Introspection: `\bos \. (Args|Executable)\b|\bruntime \. (Callers?|Stack)\b|\bdebug \. Stack\b|\bflag \. Visit`,
	Reading:       `\. (ReadFile|Open|OpenFile|ReadDir|Glob|DirFS|ParseFiles?) \(|//go:embed `,
	Equality:      `^func (\( [^()]*\) )?(Equals?\w*|Eq|Is) \( \w`,
	Hatch: `\b(any|interface \{ \}) \( .*\) \. \(|\bunsafe \. Pointer \(` +
		`|\bpanic \( "(?i:todo|[^"]*(not |un)implemented)`,
	Failure:  `^(panic|log \. (Fatal|Panic)\w*) \(`,
	Public:   publicDeclarations,
	Imports:  unguardedImports,
	Resolver: importResolver,
}

// publicDeclarations returns the exported names of a package that others can import.
func publicDeclarations(_ domain.Files, name string, file *syntax.File) (public []language.Declaration) {
	isCommand := slices.ContainsFunc(file.Statements, func(s *syntax.Statement) bool { return file.Outline(s) == "package main" })
	if isCommand || slices.Contains(strings.Split(name, "/"), "internal") {
		return nil
	}
	for _, s := range file.Statements {
		for _, d := range declaredBy(file, s) {
			if token.IsExported(d.Name) && (d.Owner == "" || token.IsExported(d.Owner)) {
				public = append(public, d)
			}
		}
	}
	return public
}

// declaredBy returns what a statement declares, which is several things if it has a group in parentheses.
func declaredBy(file *syntax.File, s *syntax.Statement) (declared []language.Declaration) {
	opening := s.Head + 1
	if opening >= s.End || file.Tokens[opening].Text != "(" {
		return []language.Declaration{{Name: s.Name, Statement: s}}
	}
	closing := file.Partner(opening)
	if file.Tokens[s.Head].Text == "func" {
		// The receiver's type is its last word outside any list of type parameters.
		owner := ""
		for at := opening + 1; at < closing; at = file.Partner(at) + 1 {
			if file.Tokens[at].Kind == syntax.Word {
				owner = file.Tokens[at].Text
			}
		}
		return []language.Declaration{{Name: s.Name, Owner: owner, Statement: s}}
	}
	for at := opening + 1; at < closing; at = file.Partner(at) + 1 {
		t := file.Tokens[at]
		if t.First && t.Kind == syntax.Word {
			entry := &syntax.Statement{Start: at, Head: at, Line: t.Line, Name: t.Text}
			declared = append(declared, language.Declaration{Name: t.Text, Statement: entry})
		}
		if len(declared) > 0 {
			entry := declared[len(declared)-1].Statement
			entry.End = file.Partner(at) + 1
			entry.LastLine = file.Tokens[entry.End-1].Line
		}
	}
	return declared
}

// unguardedImports returns every import, since Go has no way to do without one.
func unguardedImports(file *syntax.File) (found []language.Import) {
	for _, s := range file.Statements {
		for _, t := range file.Of(s) {
			if s.Is(syntax.Import) && t.Kind == syntax.String {
				found = append(found, language.Import{Module: t.Value(), Line: t.Line, Eager: true})
			}
		}
	}
	return found
}

// importResolver takes a package to be provided if some go.mod names its module. The standard library's paths start with no host.
func importResolver(tree domain.Files) func(string, language.Import) bool {
	var words []string
	for _, name := range lists.Only(tree.Paths, func(name string) bool { return path.Base(name) == "go.mod" }) {
		words = append(words, strings.Fields(strings.ReplaceAll(tree.Text(name), `"`, " "))...)
	}
	return func(_ string, imported language.Import) bool {
		host, _, _ := strings.Cut(imported.Module, "/")
		provides := func(module string) bool { return strings.HasPrefix(imported.Module+"/", module+"/") }
		return len(words) == 0 || !strings.Contains(host, ".") || slices.ContainsFunc(words, provides)
	}
}
