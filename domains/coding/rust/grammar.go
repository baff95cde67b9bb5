package rust

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

const modifiers = `(?:(?:pub(?: \( [^()]*\))?|async|const|unsafe|default|extern(?: "\w*")?) )*`

var grammar = &syntax.Grammar{
	Literal: dialect.Literal.String(),
	Ending:  syntax.AtBrace,
	Name:    `^` + modifiers + `(?:fn|struct|enum|trait|type|static|const|mod|macro_rules !) ([\pL\pN_]+)`,
	Control: `^(if|for|while|loop|match)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import:    `^` + modifiers + `(use |crate )`,
		syntax.Function:  `^` + modifiers + `fn .*\{ \}$`,
		syntax.Group:     `(^|^#.*\] )` + modifiers + `(mod|impl|trait) .*\{ \}$`,
		syntax.Test:      `^(#.*)?# \[ (\w+ :: )*(\w*test\w*|quickcheck|bench)\b`,
		syntax.TestOnly:  `^(#.*)?# \[ (cfg \( (all \( ([^()]* )?)?test\b|(\w+ :: )*test\b)`,
		syntax.Ambient:   `^# ! |\bmacro_rules ! (debug_)?(assert|panic)`,
		syntax.Assertion: `^(\w+ :: )*\w*assert\w* (! )?[(\[{]`,
	},
	Bindings: bindings,
	Disabler: `# \[ ignore( = "[^"]*")? \]`,
	Remark:   `^((e?println|panic|unreachable) !|(.* )?expect)$`,
	Trap:     `if true { panic!("pawl"); }`,
}

// bindings reads a use, with any groups in braces. A glob is bound under its whole path.
func bindings(tokens []syntax.Token) map[string]string {
	bound := map[string]string{}
	var path []string
	// outer holds the length of the path at each brace that is open.
	outer := []int{0}
	for i, t := range tokens[:len(tokens)-1] {
		switch {
		case t.Text == "use":
			path = nil
		case t.Text == "{":
			outer = append(outer, len(path))
		case t.Text == "}" && len(outer) > 1:
			outer = outer[:len(outer)-1]
		case t.Text == ",":
			path = path[:min(outer[len(outer)-1], len(path))]
		case t.Text == "*":
			bound[strings.Join(path, "::")+"::*"] = strings.Join(path, "::")
		case t.Kind == syntax.Word && t.Text != "as":
			if i == 0 || tokens[i-1].Text != "as" {
				path = append(path, t.Text)
			}
			if slices.Contains([]string{",", "}", ";"}, tokens[i+1].Text) {
				bound[t.Text] = strings.Join(path, "::")
			}
		}
	}
	return bound
}
