package typescript

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var idioms = language.Idioms{
	UnderTest: `\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+)?|__vitest_\w+|AVA_PATH|TAP_CHILD_ID|MOCHA_WORKER_ID)\b` +
		`|\b(NODE_ENV|MODE)(" \])? [!=]==? "test(ing)?"|"test" [!=]==? process \. env\b` +
		`|\btypeof (global(This)? \. )?(jest|vi|describe|it|expect) [!=]==? "|\bglobal(This)? \. (jest|vi|describe|it|expect)\b`,
	Introspection: `\bprocess \. (argv|execArgv)\b|\bError \( [^()]*\) \. stack\b|\bnpm_lifecycle_(event|script)\b|\brequire \. main\b`,
	Reading:       `\b(readFile|readFileSync|readdirSync|createReadStream|openSync) \(|\?raw"`,
	Reflection:    `\bString \( \w+ \)|\w+ \. toString \( \)`,
	Equality:      `^((export|public|static|function|const|\w+ \. prototype \.) )*(equals?|eq|isEqual|deepEquals?|asymmetricMatch) [(=:]`,
	Hatch:         `\bas (any|never|unknown as)\b|[:=(,] < any >|: any\b`,
	Failure:       `^throw\b`,
	Public:        publicDeclarations,
	Imports:       unguardedImports,
	Resolver:      importResolver,
}

// publicDeclarations returns what a module exports, and the methods of the classes that it exports.
func publicDeclarations(_ domain.Files, _ string, file *syntax.File) (public []language.Declaration) {
	listed := listedExports(file)
	for _, s := range file.Statements {
		first := file.Tokens[s.Head].Text
		isExported := first == "export" || first == "exports" || first == "module" || listed[s.Name]
		if s.Name == "" || !isExported || s.Is(syntax.Import) {
			continue
		}
		public = append(public, language.Declaration{Name: s.Name, Statement: s})
		for _, member := range s.Body {
			isPrivate := slices.Contains([]string{"private", "protected", "#", "constructor"}, file.Tokens[member.Head].Text)
			if s.Is(syntax.Group) && member.Is(syntax.Function) && member.Name != "" && member.Name[0] != '_' && !isPrivate {
				public = append(public, language.Declaration{Name: member.Name, Owner: s.Name, Statement: member})
			}
		}
	}
	return public
}

// listedExports returns the names that are exported apart from their declarations, as in "export { a }" or "module.exports = { a }".
func listedExports(file *syntax.File) map[string]bool {
	listed := map[string]bool{}
	for _, s := range file.Statements {
		outline := strings.TrimSuffix(file.Outline(s), " ;")
		isList := outline == "export { }" || outline == "export default { }" || outline == "module . exports = { }"
		isOne := s.End-s.Head <= 8 && (strings.HasPrefix(outline, "export default ") || strings.Contains(outline, "exports "))
		if !isList && !isOne {
			continue
		}
		for at := s.Head; at < s.End; at++ {
			if holder := file.Holding(at); holder == s || holder.Parent == s {
				listed[file.Tokens[at].Text] = true
			}
		}
	}
	return listed
}

// unguardedImports returns the modules that a file imports, requires or exports from.
func unguardedImports(file *syntax.File) (found []language.Import) {
	for i, t := range file.Tokens {
		if i == 0 || t.Kind != syntax.String || strings.Contains(t.Text, "${") {
			continue
		}
		s := file.Holding(i)
		if s == nil {
			continue
		}
		head := file.Tokens[s.Head].Text
		before := file.Tokens[i-1].Text
		isStatic := (head == "import" || head == "export") && s.Parent == nil && (before == "from" || before == "import")
		if isStatic || (isLoaded(file, i) && !isGuardedImport(file, s)) {
			isEager := s.Parent == nil && (isStatic || s.Is(syntax.Import))
			found = append(found, language.Import{Module: t.Value(), Line: t.Line, Eager: isEager})
		}
	}
	return found
}

// isLoaded reports whether a string is all that require or import is called with.
func isLoaded(file *syntax.File, index int) bool {
	if file.Partner(index-1) != index+1 {
		return false
	}
	callee := syntax.Joined(file.Callee(index - 1))
	return callee == "require" || callee == "import"
}

func isGuardedImport(file *syntax.File, s *syntax.Statement) bool {
	if strings.Contains(file.Outline(s), ". catch (") {
		return true
	}
	for ; s != nil; s = s.Parent {
		outline := file.Outline(s)
		asksForHost := s.Is(syntax.Control) && (strings.Contains(outline, "typeof ") || strings.Contains(outline, "process . "))
		if file.Tokens[s.Head].Text == "try" || asksForHost {
			return true
		}
	}
	return false
}
