package syntax

import (
	"regexp"
	"sync"
)

// Grammar describes a language with regular expressions, which are compiled when it first parses a file.
//
// All but the first two are matched against a statement's tokens with one space between each two, with every
// string in double quotes, and with nothing inside braces. So "func (c *Cart) Total() int { return 1 }" is
// matched as "func ( c * Cart ) Total ( ) int { }". A pattern that is empty matches nothing.
type Grammar struct {
	// Literal matches a comment, in its first group, or a string.
	Literal string
	// Meaningful matches the comments that a toolchain acts on, such as a build tag. They are kept as tokens.
	Meaningful string
	// Patterns says that the language has regular expressions between slashes.
	Patterns bool
	// Ending says how a statement ends.
	Ending Ending

	// Name matches a declaration without its decorators or attributes, and has the name in a group. A test's title counts as a name.
	Name string
	// Control matches a statement that branches or loops. Such a statement has no name, and no other role.
	Control string
	// Roles has the pattern of each other role. Those of Function and Import are matched without the decorators or attributes.
	Roles map[Role]string
	// Bindings maps each name that an import statement brings in to the place that it comes from. Optional.
	Bindings func(tokens []Token) map[string]string
	// Disabler matches the tokens that skip a test, or that expect it to fail.
	Disabler string
	// Remark matches the name of a function, with its qualifiers, whose strings are only titles or messages, such as "t . Errorf".
	Remark string
	// Trap is a statement that fails whatever runs it, and that compiles before any other.
	Trap string

	once     sync.Once
	compiled compiled
}

// compiled holds a grammar's patterns. Its literal matches only at the start of a text.
type compiled struct {
	literal, meaningful, name, control, disabler, remark *regexp.Regexp
	roles                                                map[Role]*regexp.Regexp
}

func (g *Grammar) compile() {
	g.compiled = compiled{
		literal:    mustCompile(`\A(?:` + g.Literal + `)`),
		meaningful: mustCompile(g.Meaningful),
		name:       mustCompile(g.Name),
		control:    mustCompile(g.Control),
		disabler:   mustCompile(g.Disabler),
		remark:     mustCompile(g.Remark),
		roles:      map[Role]*regexp.Regexp{},
	}
	for role, pattern := range g.Roles {
		g.compiled.roles[role] = mustCompile(pattern)
	}
}

func mustCompile(pattern string) *regexp.Regexp {
	const nothing = `[^\s\S]`
	if pattern == "" {
		pattern = nothing
	}
	return regexp.MustCompile(pattern)
}

// Ending is a way to end statements.
type Ending int

// The endings. In each of them, a semicolon ends a statement too.
const (
	// AtBrace ends a statement after a block, as in C and Rust.
	AtBrace Ending = iota
	// AtNewline ends it with its line, unless it plainly goes on, as in Go and JavaScript.
	AtNewline
	// AtDedent is AtNewline with blocks made by indentation, as in Python.
	AtDedent
)

// Role is something that a statement can be. One statement may have several.
type Role int

// The roles.
const (
	Import Role = iota
	Function
	// Group holds declarations or tests, as a class, a module or a "describe" does.
	Group
	Test
	// TestOnly is code that only the tests' build has, in a file that is not all tests.
	TestOnly
	// Ambient acts on tests that do not name it, as a hook or an automatic fixture does.
	Ambient
	Assertion
	// Control is the role of what Grammar.Control matches.
	Control
)
