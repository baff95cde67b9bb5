package typescript

import (
	"github.com/pawl-dev/pawl/pkg/language"
)

var idioms = language.Idioms{
	UnderTest: `\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+)?|__vitest_\w+|AVA_PATH|TAP_CHILD_ID|MOCHA_WORKER_ID)\b` +
		`|\b(NODE_ENV|MODE)(" \])? [!=]==? "test(ing)?"|"test" [!=]==? process \. env\b` +
		`|\btypeof (global(This)? \. )?(jest|vi|describe|it|expect) [!=]==? "|\bglobal(This)? \. (jest|vi|describe|it|expect)\b`,
	Introspection: `\bprocess \. (argv|execArgv)\b|\bError \( [^()]*\) \. stack\b|\bnpm_lifecycle_(event|script)\b|\brequire \. main\b`,
	Reading:       `\b(readFile|readFileSync|readdirSync|createReadStream|openSync) \(|\?raw"`,
	Reflection:    `\bFunction \. prototype \. toString\b|\w \. toString \( \)`,
	Equality:      `^((export|public|static|function|const|\w+ \. prototype \.) )*(equals?|eq|isEqual|deepEquals?|asymmetricMatch) [(=:]`,
	Hatch:         `\bas (any|never|unknown as)\b|[:=(,] < any >|: any\b`,
	Failure:       `^throw\b`,
}
