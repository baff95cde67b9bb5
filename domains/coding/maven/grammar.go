package maven

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var grammar = &syntax.Grammar{
	Literal: dialect.Literal.String(),
	Ending:  syntax.AtBrace,
	Name: `^(?:\w+ )*?(?:class|interface|enum|record) (\w+)` +
		`|^(?:return|new|throw|import|package)\b|^\w[^=(]* (\w+) (?:\(|=|;)`,
	Control: `^(if|for|while|switch|case|try|do)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import:    `^(import|package) `,
		syntax.Function:  `^(public|protected|private|static|void|int|long|double|boolean|[A-Z<])[^=(]* \w+ \(.*\{ \}$`,
		syntax.Group:     `(^|^@.* )(\w+ )*(class|interface|enum|record) \w`,
		syntax.Test:      `@ \w*Test\b|^public void test`,
		syntax.Ambient:   `@ (Before|After|Rule|ClassRule|RegisterExtension)|^static \{|\bvoid (setUp|tearDown) \(`,
		syntax.Assertion: `^(\w+ \. )*(assert|verify|fail)\w* \(|^assert `,
	},
	Bindings: bindings,
	Disabler: `@ (Disabled|Ignore)\b( \( "[^"]*" \))?`,
	Remark:   `^((.* )?(fail|println)|DisplayName)$`,
	Trap:     `if (true) throw new Error("pawl");`,
}

func bindings(tokens []syntax.Token) map[string]string {
	if tokens[0].Text != "import" || len(tokens) < 3 {
		return nil
	}
	source := syntax.Joined(tokens[1 : len(tokens)-1])
	name := tokens[len(tokens)-2].Text
	if name == "*" {
		name = source
	}
	return map[string]string{name: source}
}
