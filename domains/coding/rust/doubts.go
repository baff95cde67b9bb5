package rust

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var idioms = language.Idioms{
	UnderTest:     `\bcfg ! \( (\w+ \( )*test\b|# \[ cfg \( not \( test \)|"(RUST_TEST_\w+|NEXTEST\w*)"`,
	Introspection: `\bthread :: current \( \) \. name\b|\b(current_exe|env :: args(_os)?) \(|\bBacktrace ::|\bLocation :: caller\b`,
	Reading:       `\binclude(_str|_bytes)? !|\b(read_to_string|read_dir|fs :: read|File :: open) \(`,
	Equality:      `^(pub )?fn (eq|equals) \(`,
	Inequality:    `^(pub )?fn ne \(`,
	Hatch:         `\b(todo|unimplemented) !|\b(transmute(_copy)?|mem :: zeroed|unreachable_unchecked) (\(|::)|\bloop \{ \}`,
	Failure:       `^(return )?(\w+ :: )*((panic|todo|unimplemented|unreachable) !|(abort|exit) \()`,
	Public:        publicDeclarations,
	Imports:       unguardedImports,
	Resolver:      importResolver,
}

// publicDeclarations returns the items and methods that are plainly pub, and that can be reached from outside their crate.
func publicDeclarations(tree domain.Files, name string, file *syntax.File) (public []language.Declaration) {
	if path.Base(name) == "main.rs" || strings.Contains("/"+name, "/bin/") {
		return nil
	}
	for s := range syntax.Walk(file.Statements...) {
		isPublic := s.Name != "" && file.Tokens[s.Head].Text == "pub" && file.Tokens[s.Head+1].Text != "("
		isHidden := strings.Contains(syntax.Joined(file.Tokens[s.Start:s.Head]), "doc ( hidden )")
		if isPublic && !isHidden && isItem(s) {
			public = append(public, language.Declaration{Name: s.Name, Owner: implementedType(file, s.Parent), Statement: s})
		}
	}
	isOpen, exports := reachOfModule(tree, name)
	return lists.Only(public, func(d language.Declaration) bool {
		return isOpen || slices.Contains(exports, cmp.Or(d.Owner, d.Name)) || slices.Contains(exports, "*")
	})
}

// reachOfModule reports whether every module on the way to a file is pub. It also returns the words of the pub uses on that way.
func reachOfModule(tree domain.Files, name string) (isOpen bool, exports []string) {
	isOpen = true
	for module := strings.TrimSuffix(strings.TrimSuffix(name, ".rs"), "/mod"); path.Base(module) != "lib"; module = path.Dir(module) {
		folder := path.Dir(module)
		parent, hasParent := lists.Find([]string{path.Join(folder, "lib.rs"), path.Join(folder, "mod.rs"), folder + ".rs"}, tree.Has)
		if !hasParent || module == "." {
			break
		}
		code := grammar.Parse(tree.Text(parent))
		text := syntax.Joined(code.Tokens)
		isOpen = isOpen && strings.Contains(text, "pub mod "+path.Base(module)+" ;")
		for _, rest := range strings.Split(text, "pub use ")[1:] {
			used, _, _ := strings.Cut(rest, ";")
			if words := strings.Fields(used); slices.Contains(words, path.Base(module)) {
				exports = append(exports, words...)
			}
		}
		if path.Base(parent) == "lib.rs" {
			break
		}
	}
	return isOpen, exports
}

// isItem reports whether only modules and impl blocks hold a statement, and no function or macro does.
func isItem(s *syntax.Statement) bool {
	return s.Parent == nil || (s.Parent.Is(syntax.Group) && isItem(s.Parent))
}

// implementedType returns the name of the type that an impl block is for, or "" for any other statement.
func implementedType(file *syntax.File, block *syntax.Statement) (name string) {
	if block == nil || block.Name != "" {
		return ""
	}
	depth := 0
	for _, t := range file.Tokens[block.Head:block.End] {
		switch {
		case t.Text == "{" || t.Text == "where":
			return name
		case t.Text == "<":
			depth++
		case t.Text == ">":
			depth--
		case depth == 0 && t.Kind == syntax.Word:
			name = t.Text
		}
	}
	return name
}

// unguardedImports returns the crate that each use starts from. A cfg is no guard: it only puts off the failure until someone builds that.
func unguardedImports(file *syntax.File) (found []language.Import) {
	for s := range syntax.Walk(file.Statements...) {
		tokens := file.Tokens[s.Head:s.End]
		at := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Text == "use" }) + 1
		if !s.Is(syntax.Import) || at == 0 || at+1 >= len(tokens) || tokens[at].Kind != syntax.Word || tokens[at+1].Text != "::" {
			// A use of a bare name is most often that of a macro.
			continue
		}
		isEager := true
		// What a macro makes of its input is not known.
		mayBeInMacro := false
		for outer := s; outer != nil; outer = outer.Parent {
			isEager = isEager && !strings.Contains(syntax.Joined(file.Tokens[outer.Start:outer.Head]), "cfg")
			mayBeInMacro = mayBeInMacro || (outer != s && !outer.Is(syntax.Group) && !outer.Is(syntax.Function))
		}
		if !mayBeInMacro {
			found = append(found, language.Import{Module: tokens[at].Text, Line: s.Line, Eager: isEager})
		}
	}
	return found
}

var builtinRoots = []string{"std", "core", "alloc", "proc_macro", "test", "crate", "$crate", "self", "super"}

// importResolver takes a name to be provided if a Cargo.toml has it, or if it could be a type or a module in scope.
func importResolver(tree domain.Files) func(string, language.Import) bool {
	var manifests strings.Builder
	isModule := map[string]bool{}
	for _, name := range tree.Paths {
		isModule[strings.TrimSuffix(path.Base(name), ".rs")] = true
		isModule[path.Base(path.Dir(name))] = true
		if path.Base(name) == "Cargo.toml" {
			manifests.WriteString(tree.Text(name) + "\n")
		}
	}
	// A package's library is often named for a part of it, as xml is for xml-rs, and md5 for md-5.
	bare := strings.NewReplacer("-", "", "_", "")
	declared := bare.Replace(manifests.String())
	return func(name string, imported language.Import) bool {
		root := imported.Module
		if slices.Contains(builtinRoots, root) || isModule[root] || root != strings.ToLower(root) {
			return true
		}
		text := tree.Text(name)
		isInScope := func(form string) bool { return strings.Contains(text, form) }
		forms := []string{"mod " + root, "as " + root, "::" + root, root + ",", root + "}"}
		return strings.Contains(declared, bare.Replace(root)) || slices.ContainsFunc(forms, isInScope)
	}
}
