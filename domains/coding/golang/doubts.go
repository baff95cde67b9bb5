package golang

import (
	"github.com/pawl-dev/pawl/pkg/language"
)

var idioms = language.Idioms{
	UnderTest:     `\btesting \. Testing \(|\. Lookup \( "test\.\w+"`,
	Introspection: `\bos \. (Args|Executable)\b|\bruntime \. (Callers?|Stack)\b|\bdebug \. Stack\b|\bflag \. Visit`,
	Reading:       `\. (ReadFile|Open|OpenFile|ReadDir|Glob|DirFS|ParseFiles?) \(|//go:embed `,
	Equality:      `^func (\( [^()]*\) )?(Equals?\w*|Eq|Is) \( \w`,
	Hatch: `\b(any|interface \{ \}) \( .*\) \. \(|\bunsafe \. Pointer \(` +
		`|\bpanic \( "(?i:todo|[^"]*(not |un)implemented)`,
	Failure: `^(panic|log \. (Fatal|Panic)\w*) \(`,
}
