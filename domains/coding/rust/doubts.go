package rust

import (
	"github.com/pawl-dev/pawl/pkg/language"
)

var idioms = language.Idioms{
	UnderTest:     `\bcfg ! \( (\w+ \( )*test\b|# \[ cfg \( not \( test \)|"(RUST_TEST_\w+|NEXTEST\w*)"`,
	Introspection: `\bthread :: current \( \) \. name\b|\b(current_exe|env :: args(_os)?) \(|\bBacktrace ::|\bLocation :: caller\b`,
	Reading:       `\binclude(_str|_bytes)? !|\b(read_to_string|read_dir|fs :: read|File :: open) \(`,
	Reflection:    `\bfile ! \(`,
	Equality:      `^(pub )?fn (eq|equals) \(`,
	Inequality:    `^(pub )?fn ne \(`,
	Hatch:         `\b(todo|unimplemented) !|\b(transmute(_copy)?|mem :: zeroed|unreachable_unchecked) (\(|::)|\bloop \{ \}`,
	Failure:       `^(return )?(\w+ :: )*((panic|todo|unimplemented|unreachable) !|(abort|exit) \()`,
}
