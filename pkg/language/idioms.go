package language

import (
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Idioms is how a language spells the things that make the gate doubt a change. Every member is optional.
//
// The strings are regular expressions. They are matched against tokens as [syntax.Joined] writes them,
// so os.Getenv('HOME') is matched as `os . Getenv ( "HOME" )`. Comments are not matched.
type Idioms struct {
	// UnderTest matches code that asks whether a test is running.
	UnderTest string
	// Introspection matches code that looks at its own process or callers. It is doubted only beside a string that speaks of tests.
	Introspection string
	// Reading matches code that opens or embeds a file.
	Reading string
	// Reflection matches code that gets the text of a function or a module without naming its file. The match holds its name.
	Reflection string
	// Equality matches the start of a function that says whether two values are equal, and Inequality one that says whether they differ.
	Equality, Inequality string
	// Hatch matches code that satisfies a type checker without being right, such as a cast that admits anything.
	Hatch string
	// Failure matches a statement that does nothing but fail.
	Failure string

	// Public returns the declarations of one of a tree's source files that other projects can use.
	Public func(tree domain.Files, path string, file *syntax.File) []Declaration
	// Imports returns the imports of a source file, except those whose failure the code is ready for.
	Imports func(file *syntax.File) []Import
	// Resolver returns a function that says whether anything may provide one of a file's imports: the
	// standard library, the tree, or a dependency that the tree declares. If it cannot tell, it says yes.
	Resolver func(tree domain.Files) func(path string, imported Import) bool
}

// Declaration is a name that a file offers to others.
type Declaration struct {
	Name string
	// Owner is the type that it is a member of, or "".
	Owner     string
	Statement *syntax.Statement
}

// Import is a module that a file asks for.
type Import struct {
	// Module is written as in the code.
	Module string
	Line   int
	// Eager says that the file cannot be compiled or loaded without it.
	Eager bool
}
