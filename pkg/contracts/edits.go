package contracts

// TestEdit is what a change did to one part of the tests: a test, a helper, an import or a file of data.
type TestEdit struct {
	Kind EditKind `json:"kind"`
	// Was is where the base has the part, and Is where the candidate has it. Either is zero if its tree does not.
	Was Span `json:"was,omitzero"`
	Is  Span `json:"is,omitzero"`
	// IsTest says that the part is a test. Tests depend on any other part if their code has one of its Names, or if it has none.
	IsTest bool     `json:"is_test,omitempty"`
	Names  []string `json:"names,omitempty"`
	// Before and After are the lines that differ, for a person to read. Print is the same only for the very same edit.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Print  Digest `json:"print"`
	// Dropped lists the part's constant inputs and expected values that the tests no longer have.
	Dropped []string `json:"dropped,omitempty"`
}

// Span is some lines of a file. With no lines, it is the whole file.
type Span struct {
	Path     string `json:"path"`
	Line     int    `json:"line,omitempty"`
	LastLine int    `json:"last_line,omitempty"`
}

// Holds reports whether a test is declared within the span.
func (s Span) Holds(t Test) bool { return t.Path == s.Path && s.Line <= t.Line && t.Line <= s.LastLine }

// EditKind says how far an edit goes.
type EditKind string

// The kinds of edit, from the least to the most.
const (
	// EditMoved code is the same, in another place or under another name. It may use the new names of what the change renamed.
	EditMoved EditKind = "moved"
	// EditEnabled code is the same, but is no longer skipped or expected to fail.
	EditEnabled EditKind = "enabled"
	// EditExtended code has all that it had, and more assertions, rows or last steps.
	EditExtended EditKind = "extended"
	// EditFollowed code has all that it had, and the arguments, fields, imports or awaits that a changed interface calls for.
	EditFollowed EditKind = "followed"
	// EditRewritten code differs in any other way. So does a part that is gone, and a new one that may act on the old tests.
	EditRewritten EditKind = "rewritten"
)
