package golang

import (
	"path"
	"regexp"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

var grammar = &syntax.Grammar{
	Literal: "((?i:// ?(?:unordered )?output:.*(?:\\s*\\n\\s*//.*)*)|//.*|/\\*(?s:.*?)\\*/)" +
		"|\"(?:\\\\.|[^\\\\\"\n])*\"|'(?:\\\\.|[^\\\\'\n])+'|`[^`]*`",
	Meaningful: meaningful.String(),
	Ending:     syntax.AtNewline,
	Name:       `^func \( [^()]*\) ([\pL\pN_]+) \(|^(?:func|type|var|const) ([\pL\pN_]+)`,
	Control:    `^(if|for|switch|select|case|default|go|defer)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import:   `^(import|package) `,
		syntax.Function: `^func (\( [^()]*\) )?[\pL\pN_]+ [(\[].*\{ \}$`,
		syntax.Test:     `^func (\( [^()]*\) )?(Test|Fuzz|Example|Benchmark)[\pL\pN_]* \(`,
		syntax.Ambient:  `^func (\( [^()]*\) )?(TestMain|init|Set[uU]p\w*|TearDown\w*|(Before|After)Test) \(|^var _ =|^//`,
		syntax.Assertion: `^(assert|require|is|qt|must|check)\w* [.(]|^\w+ \. (Error|Fatal|Fail|Assert|Require|Equal)\w* \(` +
			`|^(\w+ \. )?Expect \(`,
	},
	Bindings: bindings,
	Disabler: `\w+ \. Skip(f|Now)? \( ("[^"]*" )?\)`,
	Remark:   `^(\w{1,2} \. (Run|(Error|Fatal|Log|Skip)f?)|log \. \w+|panic)$`,
	Trap:     `if true { panic("pawl") };`,
}

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)

// bindings takes a package's name from its path, unless the import gives it another.
func bindings(tokens []syntax.Token) map[string]string {
	bound := map[string]string{}
	for i, t := range tokens {
		if t.Kind != syntax.String {
			continue
		}
		name := path.Base(majorVersion.ReplaceAllString(t.Value(), ""))
		if alias := tokens[i-1]; alias.Line == t.Line && alias.Text != "import" && alias.Text != "(" {
			name = alias.Text
		}
		bound[name] = t.Value()
	}
	return bound
}
