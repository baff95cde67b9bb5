package cmake

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var grammar = &syntax.Grammar{
	Literal: dialect.Literal.String(),
	Ending:  syntax.AtBrace,
	Name: `^(?:TYPED_)?TEST\w* \( \w+ , (\w+) \)|^(?:TEST_CASE|SCENARIO) \( "([^"]*)"` +
		`|^(?:# define|struct|class|enum|namespace) (\w+) (?:[^*\w]|\w+$)` +
		`|^return\b|^\w[^=(]* (\w+) (?:\(|=|\[)`,
	Control: `^(if|for|while|switch|case|try|do)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import:    `^(# include|using namespace) `,
		syntax.Function:  `^\w[^=(]* \w+ \(.*\{ \}$`,
		syntax.Group:     `^(namespace|class|extern "C") [^(]*\{ \}`,
		syntax.Test:      `^((TYPED_)?TEST\w*|SCENARIO) \(.*\{ \}$`,
		syntax.Ambient:   `^# |\b(main|SetUp|TearDown|setUp|tearDown) \(.*\{ \}$`,
		syntax.Assertion: `^(?i:\w*(assert|expect|check|require)\w*) \(`,
	},
	Remark: `^(f?printf|puts|TEST_CASE|SECTION|SCENARIO)$`,
	Trap:   `if (1) __builtin_trap();`,
}
