package python

import (
	"github.com/pawl-dev/pawl/pkg/language"
)

var idioms = language.Idioms{
	UnderTest: `"PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)"|"(_?pytest|unittest|nose2?)" (not )?in (\w+ \. )?modules\b` +
		`|\bmodules (\. get \(|\[) "(_?pytest|unittest)"|\b_called_from_test\b`,
	Introspection: `\bsys \. (argv|orig_argv|modules|_getframe)\b|\binspect \. (stack|currentframe)\b` +
		`|\btraceback \. \w+_stack\b|\bin os \. environ\b`,
	Reading:    `\b(open|read_text|read_bytes|read_csv|loadtxt|glob|listdir) \(`,
	Reflection: `\bgetsource(lines)? \(|\w \. __file__\b`,
	Equality:   `^(def __eq__ \(|(\w+ \. )*__eq__ = lambda\b)`,
	Inequality: `^(def __ne__ \(|(\w+ \. )*__ne__ = lambda\b)`,
	Hatch:      `(^|[^.] |\b(typing|t) \. )cast \(|(:|->) (\w+ \. )?Any\b`,
	Failure:    `^(raise\b|assert False\b)`,
}
