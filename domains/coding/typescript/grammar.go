package typescript

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

const (
	modifiers = `(?:(?:export|default|declare|abstract|async|public|private|protected|static|readonly|override|get|set|\*|#) )*`
	name      = `([\pL\pN_$]+)`
	// variants are what may follow the word that declares a test, as in "test.each([1, 2])".
	variants = `(?: \. \w+(?: \( .* \)| "[^"]*")??)*`
	// method matches what follows the name of a method.
	method = `(?:<[^()]*> )?\( .*\)(?: : [^=]*)? \{ \}$`
)

var grammar = &syntax.Grammar{
	Literal:    dialect.Literal.String(),
	Meaningful: `@(jest|vitest)-environment`,
	Patterns:   true,
	Ending:     syntax.AtNewline,
	Name: `^(?:await )?(?:\w+ \. )?[xf]?(?:it|test|describe|suite|context|specify)` + variants + ` \( "([^"]*)"` +
		`|^` + modifiers + `(?:function(?: \*)?|class|interface|enum|namespace|const|let|var|type) ` + name +
		`|^(?:module \. )?exports \. ` + name + ` =|^\w+ \. prototype \. ` + name + ` =` +
		`|^function\b|^` + modifiers + name + ` ` + method,
	Control: `^(if|for|while|switch|case|try|do)\b`,
	Roles: map[syntax.Role]string{
		syntax.Import: `^import [^(.]|^(const|let|var) [^=]*= require \( "[^"]*" \)( \. \w+)*( ;)?$`,
		syntax.Function: `^` + modifiers + `(function\b|(const|let|var) [^=]*= (async )?(function\b|[(<\w].* =>))` +
			`|^[\w. ]+ = (async )?(function\b|[(\w].* =>)|^` + modifiers + name + ` ` + method,
		syntax.Group: `^(\w+ \. )?[xf]?(describe|suite|context)\b[^=]* \(|(^|^@.* )` + modifiers + `(class|namespace) `,
		syntax.Test:  `^(await )?(\w+ \. )?[xf]?(it|test|specify)\b[^=]* \( `,
		syntax.Ambient: `^(\w+ \. )?(before|after)(Each|All)? [(.]|^(vi|jest|expect) \. ` +
			`|^(\w+ \. )?(it|test|describe)( \. \w+)* \. only\b`,
		syntax.Assertion: `^(await |return )?(expect\w* [(<]|assert\w* [.(]|t \. \w+ \(|(strict|deep)\w*Equal \()|\. should \.`,
	},
	Bindings: bindings,
	Disabler: `\. (skip|todo|fails|failing)\b`,
	Remark:   `^((\w+ \. )?[xf]?(it|test|describe|suite|context|specify)( \. \w+)*|console \. \w+|t \. (log|comment|fail))$`,
	Trap:     `if (Date.now()) throw new Error("pawl");`,
}

// bindings reads an import or a require.
func bindings(tokens []syntax.Token) map[string]string {
	source := ""
	for _, t := range tokens {
		if t.Kind == syntax.String && source == "" {
			source = t.Value()
		}
	}
	bound := map[string]string{}
	for i, t := range tokens[:len(tokens)-1] {
		next := tokens[i+1].Text
		isBound := next == "," || next == "}" || next == "from" || next == "="
		if t.Kind != syntax.Word || !isBound {
			continue
		}
		bound[t.Text] = source
		if i > 1 && tokens[i-2].Kind == syntax.Word && (tokens[i-1].Text == "as" || tokens[i-1].Text == ":") {
			bound[t.Text] += " " + tokens[i-2].Text
		}
	}
	if len(bound) == 0 {
		// The module is loaded for what it does.
		bound["_"] = source
	}
	return bound
}
