package python

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

var grammar = &syntax.Grammar{
	Literal: dialect.Literal.String(),
	Ending:  syntax.AtDedent,
	Name:    `^(?:async )?(?:def|class) ([\pL\pN_]+)|^([\pL\pN_]+) (?:: [^=]*)?= `,
	Control: `^(if|(async )?for|while|try)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import:   `^(from .* )?import `,
		syntax.Function: `^(async )?def `,
		syntax.Group:    `(^|^@.* )class [\pL\pN_]+ [(:\[]`,
		syntax.Test:     `(^|^@.* )(async )?def test[\pL\pN_]* \(`,
		syntax.Ambient: `^@.*\bautouse\b|^(pytestmark|pytest_\w+|collect_ignore\w*|__test__) =` +
			`|\bdef (pytest_\w+|(?i:(async)?(set_?up|tear_?down))\w*|load_tests|run|fail|assert[A-Z]\w*) \(`,
		syntax.Assertion: `^assert\b|^(\w+ \. )*(assert|fail)\w* \(|^(async )?with (\w+ \. )*(raises|warns|assert\w+) \(`,
	},
	Bindings: bindings,
	Disabler: `@ (\w+ \. )*(xfail|skip|skipif|skipIf|expectedFailure)\b( \( ([^()"]|"[^"]*"|\([^()]*\))*\))?` +
		`|pytest \. (xfail|skip) \( ("[^"]*" )?\)`,
	Remark: `^(print|pytest \. (fail|skip)|self \. (fail|skipTest|subTest)|pytest \. mark \. (skip|skipif|xfail))$`,
	// Unlike an Exception, this gets past most handlers.
	Trap: `raise BaseException("pawl")`,
}

// bindings reads "import a.b as c" and "from a import b, c as d".
func bindings(tokens []syntax.Token) map[string]string {
	text := strings.NewReplacer(" . ", ".", "(", "", ")", "").Replace(syntax.Joined(tokens))
	module, names, _ := strings.Cut(strings.TrimPrefix(text, "from "), "import ")
	bound := map[string]string{}
	for entry := range strings.SplitSeq(names, ",") {
		name, alias, hasAlias := strings.Cut(strings.TrimSpace(entry), " as ")
		source := strings.TrimSpace(strings.TrimSpace(module) + " " + name)
		if !hasAlias {
			alias, _, _ = strings.Cut(name, ".")
		}
		if alias != "" {
			bound[alias] = source
		}
	}
	return bound
}
